"""Taking charge of the output folder: one run at a time, and no trust in a file that has changed."""

import fcntl
import json
import os
import shutil
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TextIO

from lsqlab import records
from lsqlab.errors import InputError
from lsqlab.job import say
from lsqlab.records import COPIES, MANIFEST, REPORT, RESULTS, SCRATCH, STATE, Record
from lsqlab.workflow.code import forget_stale_bytecode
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


def take_charge(plan: Plan) -> None:
    """Lock the folder, and make the stamps tell the scheduler just which jobs are done."""
    lock(Path.cwd())
    with records.exclusively():
        _disown_earlier_jobs()
        if not records.recorded_jobs() and (inherited := _listed_in_manifest()):
            records.write_record("inherited", Record(None, dict.fromkeys(inherited, "")))
        recorded = {name: records.read_record(name) for name in records.recorded_jobs()}
        done = set()
        for name, record in recorded.items():
            if name in plan.jobs and record.fingerprint == plan.jobs[name].fingerprint:
                if _is_intact(record):
                    done.add(name)
                else:
                    records.write_record(name, Record(None, record.files))
        if recorded.keys() - done:
            done.discard("manifest")  # Its job clears away what is outdated and not asked for.
        for name in plan.jobs:
            if name not in done:
                records.stamp(name).unlink(missing_ok=True)
            elif not records.stamp(name).exists():
                records.mark_done(name, recorded[name])


def preview(plan: Plan) -> None:
    """For a dry run, which may look on while another run is at work. The next run puts stamps back."""
    with suppress(InputError):
        take_charge(plan)


def begin(plan: Plan, outputs: Iterable[str]) -> None:
    """Hand the plan to the jobs. Snakemake is about to delete any of `outputs` that it builds."""
    records.refuse_to_overwrite(outputs)
    for source in plan.sources:
        forget_stale_bytecode(source)
    os.environ["LSQLAB_RUN"] = os.urandom(8).hex()
    records.write_whole(records.plan_file(), json.dumps({name: vars(job) for name, job in plan.jobs.items()}))


def _is_intact(record: Record) -> bool:
    for file, digest in record.files.items():
        if (found := records.file_digest(Path(file))) != digest:
            say(f"{file} {'was changed after it was written' if found else 'is missing'}, so its job is due.")
            return False
    return True


def _disown_earlier_jobs() -> None:
    """Jobs can outlive a killed run. Without their plan, they may not move files into place."""
    for plan in SCRATCH.glob("plan-*.json"):
        # Snakemake makes a job's folders beforehand, and a job that failed leaves them empty.
        for study in {job["study"] for job in json.loads(plan.read_bytes()).values()} - {""}:
            with suppress(OSError):
                (RESULTS / study).rmdir()
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(exist_ok=True)


def _listed_in_manifest() -> list[str]:
    """Results that were copied or committed come without records. The manifest and the page name them."""
    try:
        manifest = json.loads(MANIFEST.read_bytes())
        studies = [study["name"] for study in manifest["config"]["studies"]]
        files = [MANIFEST, *(RESULTS / table for table in manifest["tables"]), *COPIES.glob("modules/**/*")]
        files += [COPIES / f"{study}.{suffix}" for study in studies for suffix in ("data", "new", "qmd")]
    except (OSError, ValueError, KeyError, TypeError):
        return []
    if REPORT.is_file() and b"lsqlab verify" in (page := REPORT.read_bytes()):
        files += [
            REPORT,
            *(one for one in RESULTS.glob("*/figures/*.svg") if b64encode(one.read_bytes()) in page),
        ]
    return sorted(str(file) for file in files if file.is_file())
