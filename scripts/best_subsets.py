"""Find the best subset of each size."""

from lsqlab.job import Job, run
from lsqlab.prepared import Prepared
from lsqlab.tables.subsets import subset_tables


def main(job: Job) -> None:
    job.write(subset_tables(Prepared.load(job.prepared / "published")))


if __name__ == "__main__":
    run(main)
