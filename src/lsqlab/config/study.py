"""What both kinds of study have in common."""

import re

from pydantic import Field, field_validator

from lsqlab.settings import Settings

MAX_LEARNERS = 50


class Study(Settings):
    name: str
    title: str | None = Field(None, max_length=200)
    question: str | None = Field(None, max_length=2000)
    story: str | None = None

    @field_validator("name")
    @classmethod
    def _can_name_a_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w([\w -]{0,58}\w)?", name):
            raise ValueError(
                f"{name!r} cannot name a folder. Use up to 60 letters, digits, spaces, hyphens and "
                "underscores, and start and end with a letter or digit."
            )
        return name
