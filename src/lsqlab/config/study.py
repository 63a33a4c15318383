"""What both kinds of study have in common."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from lsqlab.errors import nearest
from lsqlab.settings import Settings

MAX_LEARNERS = 50
STORIES = {"portfolio": "table", "playground": "simulation"}  # each with the kind of study that it tells of


class Study(Settings):
    name: str = Field(description="Names the study's folder under `results/`. No result depends on it.")
    kind: str
    title: str | None = Field(None, max_length=200, description="Heads the study's section of the page.")
    question: str | None = Field(None, max_length=2000, description="What the study asks, under its title.")
    story: str | None = Field(
        None,
        description="A narrative: `portfolio`, `playground`, or your own `.qmd`, relative to the config.",
    )

    @field_validator("name")
    @classmethod
    def _can_name_a_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w([\w -]{0,58}\w)?", name):
            raise ValueError(
                f"{name!r} cannot name a folder. Use up to 60 letters, digits, spaces, hyphens and "
                "underscores, and start and end with a letter or digit."
            )
        return name

    @model_validator(mode="after")
    def _has_a_story_of_its_kind(self) -> Self:
        if self.story in STORIES and STORIES[self.story] != self.kind:
            raise ValueError(f"`story: {self.story}` needs `kind: {STORIES[self.story]}`.")
        if self.story is not None and self.story not in STORIES and not self.story.endswith(".qmd"):
            raise ValueError(f"the story {self.story!r} is not a .qmd file. {nearest(self.story, STORIES)}")
        return self
