"""Render the page."""

import shutil
from pathlib import Path

from lsqlab.job import Job, run
from lsqlab.records import COPIES, REPORT, RESULTS
from lsqlab.report.page import render


def main(job: Job) -> None:
    stories = {study: Path(path) for study, path in job.places["stories"].items()}
    render(Path(job.places["sources"]), RESULTS, stories, job.settings["rules"], job.output(REPORT))
    for study, story in stories.items():
        shutil.copyfile(story, job.output(COPIES / f"{study}.qmd"))


if __name__ == "__main__":
    run(main)
