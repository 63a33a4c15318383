"""Values as Markdown. Whatever a template prints is escaped, so that users' text stays text."""

import ast
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from lsqlab.report.numbers import decimals, number
from lsqlab.results import Row

PACKAGE = Path(__file__).parents[1]
MAX_TABLE_ROWS = 200


def text(value: Any) -> Markup:
    """Character references mean the same to Markdown and HTML, and nothing to Quarto's shortcodes."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, bool):
        value = "yes" if value else "no"
    plain = re.sub(
        r"\s+", " ", number(value) if value is None or isinstance(value, int | float) else str(value)
    )
    return Markup(re.sub(r"[!-/:-@\[-`{-~]", lambda found: f"&#{ord(found[0])};", plain))


def name(value: Any) -> Markup:
    """A column's, term's or learner's name, set off from the prose."""
    return Markup('<span class="name">{}</span>').format(text(str(value)))


def shorten(value: Any) -> str:
    return textwrap.shorten(str(value), 120, placeholder=" …")


def listing(values: Iterable[Any], most: int = 8) -> Markup:
    """a, b and c"""
    items = [text(value) for value in values]
    if len(items) > most:
        items[most - 1 :] = [Markup(f"{len(items) - most + 1:,} others")]
    return Markup(" and ").join(filter(None, [Markup(", ").join(items[:-1]), *items[-1:]]))


def names(values: Iterable[Any], most: int = 8) -> Markup:
    return listing(map(name, values), most)


def table(
    rows: Sequence[Row],
    headings: Mapping[str, str],
    digits: int = 3,
    places: int | str | None = None,
    **formats: Any,
) -> Markup:
    """An HTML table of the columns in `headings` that hold anything.

    Numbers get `digits` significant digits or `places` decimals, unless `formats` has a function for their
    column. `places` may name a column that holds each row's own.
    """
    if not rows:
        return Markup()
    shown = rows[:MAX_TABLE_ROWS]
    columns = [column for column in headings if any(row.get(column) is not None for row in shown)]
    kinds = {
        column: ' class="number"' * any(type(row.get(column)) in (int, float) for row in shown)
        for column in columns
    }

    def cell(row: Row, column: str) -> str:
        value = row.get(column)
        if value is not None and column in formats:
            value = formats[column](value)
        if isinstance(value, float):
            value = (
                number(value, digits)
                if places is None
                else decimals(value, row[places] if isinstance(places, str) else places)
            )
        value = "" if value is None else value
        return f"<td{kinds[column]}>{text(value)}</td>"

    head = "".join(f'<th scope="col"{kinds[column]}>{text(headings[column])}</th>' for column in columns)
    body = "\n".join(f"<tr>{''.join(cell(row, column) for column in columns)}</tr>" for row in shown)
    rest = f"<p>The first {len(shown)} of {len(rows):,} rows. The results have all.</p>" * (
        len(rows) > len(shown)
    )
    return raw(
        f'<div class="table" tabindex="0"><table><thead><tr>{head}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>{rest}"
    )


def raw(html: str) -> Markup:
    return Markup(f"\n```{{=html}}\n{html}\n```\n")


def source(file: str, function: str) -> Markup:
    """A function of the package, straight from its file."""
    code = (PACKAGE / file).read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.FunctionDef) and node.name == function:
            lines = textwrap.dedent("\n".join(code.splitlines()[node.lineno - 1 : node.end_lineno]))
            return Markup(f"\n[{text('src/lsqlab/' + file)}]{{.filename}}\n\n```python\n{lines}\n```\n")
    raise LookupError(f"the page quotes {function} from {file}, which does not define it")
