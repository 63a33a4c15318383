"""Estimate the error without each feature in turn."""

from lsqlab.job import Job, run
from lsqlab.prepared import Prepared
from lsqlab.tables.errors import drop_features
from lsqlab.tables.resampling import Resampling


def main(job: Job) -> None:
    job.write(drop_features(Prepared.load(job.prepared), Resampling(**job.settings)))


if __name__ == "__main__":
    run(main)
