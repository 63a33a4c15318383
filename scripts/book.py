"""Recompute the book's tables."""

from lsqlab.job import Job, run
from lsqlab.prepared import Prepared
from lsqlab.tables.book import book_tables


def main(job: Job) -> None:
    job.write(book_tables(Prepared.load(job.prepared / "published")))


if __name__ == "__main__":
    run(main)
