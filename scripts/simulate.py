"""Run a simulation study, or gather its cells if each was a job of its own."""

import json
import sys
from contextlib import redirect_stderr

from lsqlab.config.simulation import SimulationStudy
from lsqlab.job import Job, run
from lsqlab.records import STATE
from lsqlab.simulation import run_study


def main(job: Job) -> None:
    if job.needs:
        cells = [json.loads((STATE / f"{cell}.json").read_bytes()) for cell in job.needs]
        job.write({table: [row for cell in cells for row in cell[table]] for table in cells[0]})
        return
    study = SimulationStudy.parse(job.settings["study"] | {"name": job.study})
    # `lsqlab run` sends standard error to the log, where a progress bar is of no use.
    with redirect_stderr(sys.stdout if sys.stdout.isatty() else sys.stderr):
        job.write(run_study(study, job.settings["seed"]))


if __name__ == "__main__":
    run(main)
