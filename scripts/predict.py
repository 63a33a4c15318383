"""Predict a file of new rows."""

from lsqlab.job import Job, run
from lsqlab.prepared import Prepared
from lsqlab.tables.model import predict


def main(job: Job) -> None:
    job.write(predict(Prepared.load(job.prepared)))


if __name__ == "__main__":
    run(main)
