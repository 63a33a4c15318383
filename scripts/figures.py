"""Draw a study's figures."""

from lsqlab.job import Job, run
from lsqlab.records import RESULTS
from lsqlab.report.figures import figures_of, save
from lsqlab.report.study import StudyResults


def main(job: Job) -> None:
    study = StudyResults(job.settings["study"], RESULTS)
    for name, figure in figures_of(study, job.settings["colours"]):
        save(figure, job.output(study.folder / "figures" / f"{name}.svg"))


if __name__ == "__main__":
    run(main)
