"""What each job wrote. A run trusts, replaces and deletes files only through these records.

Paths are relative to the output folder, which is every job's working directory.
"""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from lsqlab.errors import InputError

STATE = Path(".lsqlab")
RECORDS = STATE / "records"
SCRATCH = STATE / "scratch"
RESULTS = Path("results")
COPIES = Path("data/fetched")
LOGS = Path("logs")
MANIFEST = RESULTS / "manifest.json"
REPORT = RESULTS / "report.html"


@dataclass(frozen=True)
class Record:
    """The job's fingerprint, which is None until all its files are in place, and each file's digest."""

    fingerprint: str | None
    files: dict[str, str]


def file_digest(path: Path) -> str | None:
    """The SHA-256 of a file's content, or None where there is no file to read."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(job: str) -> Path:
    """The file whose presence tells the scheduler that the job is done."""
    return STATE / "done" / job


def plan_file() -> Path:
    """The plan of the run that this process belongs to. A later run deletes it, and so disowns its jobs."""
    return SCRATCH / f"plan-{os.environ.get('LSQLAB_RUN')}.json"


def mark_done(job: str, record: Record) -> None:
    """Date the stamp as the record, so that one that is put back does not look like new work."""
    write_whole(stamp(job), json.dumps(asdict(record)))
    written = (RECORDS / f"{job}.json").stat().st_mtime_ns
    os.utime(stamp(job), ns=(written, written))


def read_record(job: str) -> Record:
    path = RECORDS / f"{job}.json"
    return Record(**json.loads(path.read_bytes())) if path.exists() else Record(None, {})


def write_record(job: str, record: Record) -> None:
    write_whole(RECORDS / f"{job}.json", json.dumps(asdict(record)))


def recorded_jobs() -> list[str]:
    return sorted(path.relative_to(RECORDS).as_posix()[: -len(".json")] for path in RECORDS.rglob("*.json"))


def refuse_to_overwrite(files: Iterable[str]) -> None:
    """Stop if any of the files exists and no job has it on record."""
    if present := {file for file in files if os.path.lexists(file)}:
        for file in sorted(present.difference(*(read_record(job).files for job in recorded_jobs()))):
            raise InputError(
                f"{file} exists, and lsqlab did not write it. Move it, or choose another folder."
            )


def write_whole(path: Path, text: str) -> None:
    """Write a file whole or not at all."""
    draft = SCRATCH / f"draft-{os.urandom(8).hex()}"
    draft.write_text(text, encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)


def remove(paths: Iterable[str | Path]) -> None:
    """Delete files in lsqlab's own folders, and the folders that this empties."""
    for path in map(Path, paths):
        if ".." not in path.parts and any(top in path.parents for top in (RESULTS, COPIES, STATE)):
            path.unlink(missing_ok=True)
            with suppress(OSError):
                for folder in path.parents[:-2]:
                    folder.rmdir()


def sweep(fingerprints: dict[str, str]) -> None:
    """Delete what jobs wrote that are not planned, or that were last run with another fingerprint."""
    with exclusively():
        records = {job: read_record(job) for job in recorded_jobs()}
        outdated = [job for job, record in records.items() if record.fingerprint != fingerprints.get(job, "")]
        wanted = {file for job, record in records.items() if job not in outdated for file in record.files}
        for job in outdated:
            remove([stamp(job), *(records[job].files.keys() - wanted)])
            if job not in fingerprints:
                (LOGS / f"{job}.log").unlink(missing_ok=True)
            remove([RECORDS / f"{job}.json"])


@contextmanager
def exclusively() -> Iterator[None]:
    """Keep other jobs from moving files in or out meanwhile."""
    with (STATE / "records.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
