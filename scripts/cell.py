"""Run one cell of a simulation's grid, for `simulate` to gather."""

import json

from lsqlab.config.simulation import SimulationStudy
from lsqlab.job import Job, run
from lsqlab.records import STATE
from lsqlab.simulation import run_study


def main(job: Job) -> None:
    study = SimulationStudy.parse(job.settings["study"] | {"name": job.study})
    tables = run_study(study, job.settings["seed"])
    job.output(STATE / f"{job.name}.json").write_text(json.dumps(tables), encoding="utf-8")


if __name__ == "__main__":
    run(main)
