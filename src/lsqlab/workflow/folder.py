"""Taking charge of the output folder: one run at a time, and no trust in a file that has changed."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TextIO

from lsqlab import records
from lsqlab.errors import InputError
from lsqlab.job import say
from lsqlab.records import MANIFEST, PLAN, REPORT, SCRATCH, STATE, Record
from lsqlab.workflow.plan import Plan


@cache  # which also keeps the file open, and so the lock held, until the process ends
def lock(folder: Path) -> TextIO:
    """The operating system releases this lock however the run ends, so nobody unlocks by hand."""
    (folder / STATE).mkdir(exist_ok=True)
    file = (folder / STATE / "run.lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another run is at work in {folder}. Wait for it to end, or stop it.") from None
    return file


def audit(plan: Plan, dry_run: bool) -> None:
    """Mark as not done each job whose files were deleted or edited, or that has a new fingerprint."""
    for name, job in plan.jobs.items():
        stamp = records.stamp(name)
        if not stamp.exists():
            continue
        record = records.read_record(name)
        if record.fingerprint != job.fingerprint:
            # A dry run learns this from the rule's params, and must not cost the next run any work.
            if not dry_run:
                stamp.unlink()
            continue
        for file, digest in record.files.items():
            if (found := records.file_digest(Path(file))) != digest:
                say(
                    f"{file} {'was changed after it was written' if found else 'is missing'}: building it again."
                )
                stamp.unlink(missing_ok=True)
    # The manifest's job clears away what is outdated, such as the files of a job that a failed run added.
    if not dry_run and set(records.recorded_jobs()) - plan.jobs.keys():
        records.stamp("manifest").unlink(missing_ok=True)


def begin(plan: Plan, outputs: Iterable[str]) -> None:
    """Hand the plan to the jobs. Any job of an earlier run that is still alive loses its right to write."""
    _refuse_to_overwrite(outputs)
    with records.exclusively():
        shutil.rmtree(SCRATCH, ignore_errors=True)
        SCRATCH.mkdir(exist_ok=True)
        jobs = {name: asdict(job) for name, job in plan.jobs.items()}
        records.write_whole(PLAN, json.dumps({"run": os.urandom(8).hex(), "jobs": jobs}))


def _refuse_to_overwrite(outputs: Iterable[str]) -> None:
    known = {file for job in records.recorded_jobs() for file in records.read_record(job).files}
    strangers = [file for file in outputs if file not in known and Path(file).exists()]
    if not strangers:
        return
    # Results that were copied or committed come without records, but their manifest names them.
    listed = _listed_in_manifest()
    for file in strangers:
        if file not in listed:
            raise InputError(
                f"{file} exists, and lsqlab did not write it. Move it, or choose another folder."
            )
    SCRATCH.mkdir(exist_ok=True)
    records.write_record("inherited", Record(None, dict.fromkeys(sorted(listed - known), "")))


def _listed_in_manifest() -> set[str]:
    try:
        tables = json.loads(MANIFEST.read_bytes())["tables"]
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    return {str(MANIFEST), str(REPORT), *(f"results/{table}" for table in tables)}
