"""The base of every typed piece of a config, and its errors in plain words."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from lsqlab.errors import InputError, nearest


class Settings(BaseModel):
    """A frozen mapping of known keys. A validator raises ValueError with the cause and the fix."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and cls.model_config["extra"] == "forbid":
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key {key!r}. {nearest(str(key), cls.model_fields)}")
        return given

    @classmethod
    def parse(cls, given: Any) -> Self:
        """Validate `given`, or raise an InputError that names each bad key."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problems = dict.fromkeys(_describe(problem, given) for problem in error.errors())
            raise InputError("\n".join(list(problems)[:5])) from None


def _describe(problem: Mapping[str, Any], given: Any) -> str:
    where = _locate(problem["loc"], given, missing=problem["type"] == "missing")
    if problem["type"] == "value_error":
        what = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        what = "this key is required. Add it."
    else:
        what = f"{problem['msg'].replace('Input should', 'should')}, not {problem['input']!r:.60}."
    return f"{where}: {what}" if where else what


def _locate(steps: tuple[Any, ...], given: Any, missing: bool) -> str:
    """The path to a key as the user wrote it, with list items by name and without pydantic's own steps."""
    path = ""
    for depth, step in enumerate(steps, 1):
        if isinstance(given, Mapping) and (step in given or (missing and depth == len(steps))):
            path, given = f"{path}.{step}", given.get(step)
        elif isinstance(given, list | tuple) and isinstance(step, int):
            given = given[step]
            path += f"[{given.get('name', step + 1) if isinstance(given, Mapping) else step + 1}]"
    return path.lstrip(".")
