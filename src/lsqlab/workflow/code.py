"""The code that a job depends on: whole subpackages and the libraries they use, found from their imports."""

import hashlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path

from lsqlab.workflow import PACKAGE

IMPORT = re.compile(rb"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.*)|import (.*))", re.MULTILINE)
DISTRIBUTIONS = {"yaml": "pyyaml", "mpl_toolkits": "matplotlib"}  # where the name is not the module's


@dataclass(frozen=True)
class Code:
    parts: dict[str, str]
    """The digest of each subpackage or module."""
    libraries: dict[str, str]
    """The version of each library."""


def files_of(part: Path) -> list[Path]:
    """A file, or a folder's files, without caches, editors' backups and hidden files."""
    if not part.is_dir():
        return [part]
    found = (path for path in part.rglob("[!.#]*[!~]") if "__pycache__" not in path.parts and path.is_file())
    return sorted(found)


@cache
def digest_of(part: Path) -> str:
    digest = hashlib.sha256()
    for path in files_of(part):
        digest.update(path.relative_to(part.parent).as_posix().encode())
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


@cache
def imports_of(part: Path) -> frozenset[str]:
    """What a part imports, at any depth: `numpy` for a library, `lsqlab.linear` for a part of ours."""
    names = set()
    for path in files_of(part):
        for home, members, modules in IMPORT.findall(path.read_bytes()) if path.suffix == ".py" else []:
            for name in re.findall(r"(?:^|[(,])\s*([\w.]+)", (members or modules).decode(errors="replace")):
                steps = (f"{home.decode()}.{name}" if home else name).split(".")
                names.add(".".join(steps[: 2 if steps[0] == "lsqlab" else 1]))
    return frozenset(names - {""} - sys.stdlib_module_names)


@cache
def version_of(module: str) -> str:
    try:
        return metadata.version(DISTRIBUTIONS.get(module, module))
    except metadata.PackageNotFoundError:
        return " ".join(sorted(map(metadata.version, metadata.packages_distributions().get(module, []))))


@cache
def quarto_version() -> str:
    """Empty where Quarto is missing or does not start."""
    if not shutil.which("quarto"):
        return ""
    return subprocess.run(["quarto", "--version"], capture_output=True, text=True).stdout.strip()


@cache
def source_of(name: str, beside: Path | None) -> Path | None:
    """The file or folder of a part of ours or of the user's own module; None for an installed library."""
    if name.startswith("lsqlab."):
        path = PACKAGE / name.removeprefix("lsqlab.")
        return next((found for found in (path, path.with_suffix(".py")) if found.exists()), None)
    spec = PathFinder.find_spec(name, [*sys.path, str(beside)]) if beside else None
    if spec is None:
        return None
    path = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    return None if {"site-packages", "dist-packages"} & set(path.parts) else path


def forget_stale_bytecode(part: Path) -> None:
    """Python misses an edit that keeps a file's size and time to the second, and would run the old code."""
    for source in files_of(part):
        with suppress(OSError):
            compiled = Path(cache_from_source(str(source)))
            if source.suffix == ".py" and source.stat().st_ctime_ns >= compiled.stat().st_ctime_ns:
                compiled.unlink()


def code_of(names: Iterable[str], beside: Path | None = None) -> Code:
    """All that the named modules import, directly or not. A user's own modules are looked for `beside`."""
    parts = {"lsqlab": digest_of(PACKAGE / "__init__.py")}
    libraries: dict[str, str] = {}
    waiting = set(names)
    while waiting:
        name = waiting.pop()
        if source := source_of(name, beside):
            parts[name] = digest_of(source)
            waiting |= imports_of(source) - parts.keys() - libraries.keys()
        elif name.partition(".")[0] == "lsqlab":  # the package itself, or a name that it hands on
            waiting |= imports_of(PACKAGE / "__init__.py") - parts.keys()
        else:
            libraries[name] = version_of(name)
    return Code(dict(sorted(parts.items())), dict(sorted(libraries.items())))
