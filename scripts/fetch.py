"""Copy a study's data, and its file of new rows, into data/fetched/."""

from pathlib import Path

from lsqlab.job import Job, run
from lsqlab.reading.fetch import fetch
from lsqlab.records import COPIES


def main(job: Job) -> None:
    for suffix, sources in job.places["files"].items():
        fetch(sources, Path(job.places["base"]), job.output(COPIES / f"{job.study}.{suffix}"), job.say)


if __name__ == "__main__":
    run(main)
