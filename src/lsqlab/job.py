"""A running job: its settings, a private folder to write in, and the move of its files into place."""

import gc
import json
import os
import shutil
import sys
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsqlab import records
from lsqlab.errors import InputError
from lsqlab.records import LOGS, RESULTS, SCRATCH, STATE, Record
from lsqlab.results import write_table

PREFIX = "lsqlab: "  # marks the lines that are for the user, among the scheduler's own


def printable(line: str) -> str:
    """The line without characters that would steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def marked(message: str) -> str:
    return "\n".join(PREFIX + printable(line) for line in message.splitlines())


def say(message: str) -> None:
    os.write(2, f"{marked(message)}\n".encode())


@dataclass(frozen=True)
class Job:
    name: str
    study: str
    settings: dict[str, Any]
    """Everything that the job's results may depend on, besides its code and the jobs it needs."""
    places: dict[str, Any]
    """Where things are on this machine. Results never depend on these."""
    fingerprint: str
    needs: list[str]

    @property
    def rule(self) -> str:
        return self.name.partition("/")[0]

    @property
    def folder(self) -> Path:
        return SCRATCH / f"{self.name.replace('/', '.')}.{os.uname().nodename}.{os.getpid()}"

    @property
    def prepared(self) -> Path:
        """The folder of the study's design matrix."""
        return STATE / "prepared" / self.study

    def output(self, path: Path) -> Path:
        """Where to write the file that will become `path` once the job has succeeded."""
        draft = self.folder / path
        draft.parent.mkdir(parents=True, exist_ok=True)
        return draft

    def write(self, tables: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
        """Write the study's tables that have rows."""
        for name, rows in tables.items():
            if rows:
                write_table(self.output(RESULTS / self.study / f"{name}.csv"), rows)

    def say(self, message: str) -> None:
        """Tell the terminal and the log."""
        message = f"{self.study}: {message}" if self.study else message
        say(message)
        self.log(message)

    def log(self, message: str) -> None:
        with (LOGS / f"{self.name}.log").open("a", encoding="utf-8") as log:
            print(message, file=log)


def run(work: Callable[[Job], None]) -> None:
    """Do the planned job whose log the command line names. Its files appear only if it succeeds."""
    _stop_if_disowned()
    name = Path(sys.argv[1]).relative_to(LOGS).as_posix().removesuffix(".log")
    job = Job(**json.loads(records.plan_file().read_bytes())[name])
    if "modules" in job.places:  # for a learner in a file beside the config
        sys.path.append(job.places["modules"])
        sys.dont_write_bytecode = True
    start = time.perf_counter()
    try:
        work(job)
        _commit(job)
        job.log(f"Done in {time.perf_counter() - start:.2f} s.")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        _stop_if_disowned()
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        message = f"error: {job.study or job.name}: {cause}"
        say(message)
        try:
            job.log(
                marked(message)
                if isinstance(error, InputError)
                else f"{traceback.format_exc()}{marked(message)}"
            )
        finally:
            shutil.rmtree(job.folder, ignore_errors=True)
            os._exit(1)  # A download's thread may still be waiting.
    shutil.rmtree(job.folder, ignore_errors=True)
    gc.freeze()  # Collecting at the exit would take a tenth of a small job's time.


def _stop_if_disowned() -> None:
    if not records.plan_file().exists():
        sys.exit("This job's run is over, or was started with --no-hooks.")


def _commit(job: Job) -> None:
    drafts = sorted(path for path in job.folder.rglob("*") if path.is_file())
    files = {draft.relative_to(job.folder).as_posix(): records.file_digest(draft) or "" for draft in drafts}
    with records.exclusively():
        _stop_if_disowned()
        earlier = records.read_record(job.name).files
        records.refuse_to_overwrite(
            file for file in files.keys() - earlier.keys() if records.file_digest(Path(file)) != files[file]
        )
        # Claim the files first, so that no interruption leaves one that is not on record.
        records.write_record(job.name, Record(None, earlier | files))
        for draft, file in zip(drafts, files, strict=True):
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, file)
        records.remove(earlier.keys() - files.keys())
        records.write_record(job.name, Record(job.fingerprint, files))
        records.mark_done(job.name, Record(job.fingerprint, files))
