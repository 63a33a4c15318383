"""Fill the Quarto sources with the results, and render them to one file."""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import extract_tb
from typing import Any
from urllib.parse import quote

from jinja2 import ChoiceLoader, DictLoader, FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from lsqlab.errors import NO_QUARTO, InputError
from lsqlab.report import markup, numbers
from lsqlab.report.answer import answer
from lsqlab.report.findings import Findings, describe, word
from lsqlab.report.graph import rule_graph
from lsqlab.report.study import StudyResults, distinct, having, one, where

MAX_STORY_BYTES = 1_000_000


def render(
    sources: Path, results: Path, stories: Mapping[str, Path], rules: Sequence[Sequence[str]], page: Path
) -> None:
    """`stories` holds users' own narratives by study, and `rules` the edges of the workflow's graph."""
    if not shutil.which("quarto"):
        raise InputError(NO_QUARTO)
    document = fill(sources, results, stories, rules)
    with TemporaryDirectory(prefix="lsqlab-page-") as name:  # Quarto writes beside its source
        folder = Path(name)
        (folder / "page.qmd").write_text(document, encoding="utf-8")
        shutil.copyfile(sources / "theme.css", folder / "theme.css")
        (folder / "results").symlink_to(results.resolve())
        ran = subprocess.run(["quarto", "render", "page.qmd"], cwd=folder, capture_output=True, text=True)
        said = re.sub(r"\x1b\[[\d;]*m", "", ran.stdout + ran.stderr)
        # Quarto only warns of a missing picture, variable or reference, and leaves a hole in the page.
        problems = re.findall(
            r"^.*(?:ERROR|Could not fetch|Unknown (?:var|meta)|Unable to resolve).*$", said, re.M
        )
        if ran.returncode or problems:
            raise InputError(
                "\n".join(["Quarto could not render the page:", *(problems or said.splitlines()[-8:])])
            )
        if missing := re.search(r">\?(var|meta):([^<]*)</strong>", (folder / "page.html").read_text("utf-8")):
            raise InputError(f"the page uses the Quarto variable {missing[2]!r}, which does not exist.")
        shutil.copyfile(folder / "page.html", page)


def fill(sources: Path, results: Path, stories: Mapping[str, Path], rules: Sequence[Sequence[str]]) -> str:
    manifest = json.loads((results / "manifest.json").read_bytes())
    own = {f"the story of {study}": _read_story(path) for study, path in stories.items()}
    # Jinja's usual braces would collide with LaTeX, and with Quarto's attributes and shortcodes.
    templates = SandboxedEnvironment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        loader=ChoiceLoader([DictLoader(own), FileSystemLoader(sources)]),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=markup.text,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    functions: list[Any] = [numbers.number, numbers.decimals, numbers.percent, numbers.setting, numbers.rough]
    functions += [numbers.p_value, markup.shorten, describe, word, quote]
    functions += [markup.name, markup.names, markup.listing, markup.table, markup.source]
    functions += [where, having, one, distinct, answer, Findings, rule_graph, zip]
    for scope in templates.filters, templates.globals:
        scope.update({function.__name__: function for function in functions})
    studies = [StudyResults(settings, results) for settings in manifest["config"]["studies"]]
    by_story = {study.settings["story"]: study for study in studies}
    try:
        templates.globals["figure"] = templates.get_template("figure.jinja").module.figure  # type: ignore[attr-defined]
        return templates.get_template("page.qmd").render(
            manifest=manifest, studies=studies, by_story=by_story, rules=rules
        )
    except TemplateError as error:
        raise InputError(
            f"the page's sources could not be filled in{_place(error)}: {error.message}"
        ) from None


def _read_story(path: Path) -> str:
    if path.stat().st_size > MAX_STORY_BYTES:
        raise InputError(f"the story {path.name} is over {MAX_STORY_BYTES:,} bytes. Shorten it.")
    try:
        story = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"the story {path.name} is not UTF-8 text. Save it as UTF-8.") from None
    # The page has its own front matter, which a story's would override.
    return re.sub(r"\A---\n.*?\n---\n", lambda found: "\n" * found[0].count("\n"), story, flags=re.S)


def _place(error: TemplateError) -> str:
    """The template and the line, from the last of the frames that Jinja adds to the traceback."""
    frames = [frame for frame in extract_tb(error.__traceback__) if not frame.filename.endswith(".py")]
    if not frames:
        return ""
    file = Path(frames[-1].filename).name
    return f" ({'your story' if file.startswith('<') else file}, line {frames[-1].lineno})"
