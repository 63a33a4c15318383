"""The jobs that a config asks for. A job's fingerprint covers all that its results may depend on."""

import hashlib
import json
import platform
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from lsqlab.config.load import Config
from lsqlab.config.simulation import SimulationStudy
from lsqlab.config.study import STORIES, Study
from lsqlab.config.table import TableStudy
from lsqlab.errors import InputError
from lsqlab.job import Job
from lsqlab.learners.spec import METHODS
from lsqlab.records import file_digest
from lsqlab.workflow import HOME, PACKAGE
from lsqlab.workflow.code import (
    code_of,
    digest_of,
    files_of,
    imports_of,
    quarto_version,
    source_of,
    version_of,
)

MANIFEST_FORMAT = 1
PUBLISHED_FORMULA = "lpsa ~ lcavol + lweight + age + lbph + svi + lcp + gleason + pgg45"
PROSE = {"name", "title", "question", "story", "plot"}  # settings that no statistic depends on
PRESENTATION = ("figures", "report")  # the rules that the target `numbers` leaves out


class Plan:
    """`base` is the config's folder. With `copies`, an earlier run's copies stand in for every file named."""

    def __init__(self, config: Config, base: Path, copies: Path | None = None) -> None:
        self.config, self.base, self.copies = config, base, copies
        self.modules = copies / "modules" if copies else base
        self.jobs: dict[str, Job] = {}
        self.sources = {PACKAGE}  # the files and folders of code that can be edited
        self._code: dict[str, str] = {}
        self._versions = {"python": platform.python_version()}
        self._own_modules: dict[str, str] = {}

        for study in config.studies:
            if isinstance(study, TableStudy):
                self._add_table(study)
            else:
                self._add_simulation(study)
        statistics = list(self.jobs.values())
        colours = _colours(config)
        figures = [
            self._add(
                "figures",
                study.name,
                {
                    "study": _public(study),
                    "colours": {one.name: colours.get(one.name) for one in study.learners or []},
                },
                [job for job in statistics if job.study == study.name and job.rule not in ("fetch", "cell")],
            )
            for study in config.studies
        ]
        self._add_page([job for job in statistics if job.rule not in ("fetch", "cell")], figures)

    def _add_table(self, study: TableStudy) -> None:
        name, settings = study.name, study.model_dump(mode="json", exclude=PROSE)
        sources, predict = settings.pop("sources"), settings.pop("predict")
        resampling = {"seed": self.config.seed, **{key: settings.pop(key) for key in ("folds", "repeats")}}
        learners = settings.pop("learners")

        wanted = {"data": sources, "new": [{"path": predict}] if predict else []}
        files = {
            suffix: [self._pinned(source) for source in self._or_copy(listed, f"{name}.{suffix}")]
            for suffix, listed in wanted.items()
            if listed
        }
        digests = {suffix: [source["found"] for source in listed] for suffix, listed in files.items()}
        fetch = self._add("fetch", name, {"digests": digests}, files=files, base=str(self.base))
        portfolio = study.story == "portfolio"
        prepare = self._add(
            "prepare",
            name,
            {
                "study": settings,
                "predict": bool(predict),
                "published": PUBLISHED_FORMULA if portfolio else None,
            },
            [fetch],
        )
        self._add("fit", name, {}, [prepare])
        self._add("cross_validate", name, resampling | {"holdout": study.holdout}, [prepare])
        self._add("drop_features", name, resampling, [prepare])
        self._add("compare_learners", name, resampling | {"learners": learners}, [prepare], study=study)
        if predict:
            self._add("predict", name, {}, [prepare])
        if portfolio:
            self._add("best_subsets", name, {}, [prepare])
            self._add("book", name, {}, [prepare])
            self._add("claims", name, {"seed": self.config.seed}, [prepare])

    def _add_simulation(self, study: SimulationStudy) -> None:
        settings = study.model_dump(mode="json", exclude=PROSE | {"job_per_cell"})
        seed = self.config.seed
        cells = []
        for cell in study.cells() if study.job_per_cell else []:
            narrowed = settings | {"grid": {key: [value] for key, value in cell.items()}}
            cells.append(
                self._add(
                    "cell",
                    study.name,
                    {"seed": seed, "study": narrowed},
                    study=study,
                    part=_hash(cell)[:12],
                    minutes=_minutes(study, cell),
                )
            )
        self._add("simulate", study.name, {"seed": seed, "study": settings}, cells, study=study)
        if study.story == "playground":
            self._add("illustrate", study.name, {"seed": seed, "study": settings | {"grid": {}}})

    def _add_page(self, statistics: list[Job], figures: list[Job]) -> None:
        self._note_code("report")
        self._code["report"] = digest_of(HOME / "report")
        self._versions |= {"snakemake": version_of("snakemake"), "quarto": quarto_version()}
        studies = [_public(study) for study in self.config.studies]
        described = {
            "format": MANIFEST_FORMAT,
            "lsqlab": version_of("lsqlab"),
            "config": self.config.model_dump(mode="json") | {"studies": studies},
            "code": dict(sorted(self._code.items())),
            "versions": dict(sorted(self._versions.items())),
        }
        manifest = self._add("manifest", "", described, statistics, own_modules=self._own_modules)

        stories = {}
        for study in self.config.studies:
            if study.story and study.story not in STORIES:
                story = self.copies / f"{study.name}.qmd" if self.copies else self.base / study.story
                if not (self.copies or story.is_file()):
                    raise InputError(f"studies[{study.name}].story: there is no file {story}.")
                stories[study.name] = story
        edges = {(self.jobs[need].rule, job.rule) for job in self.jobs.values() for need in job.needs}
        self._add(
            "report",
            "",
            {
                "stories": {name: file_digest(story) for name, story in stories.items()},
                "rules": sorted(edges | {(rule, "report") for rule in ("figures", "manifest")}),
                "quoted": digest_of(PACKAGE / "linear"),
            },
            [manifest, *figures],
            stories={name: str(story) for name, story in stories.items()},
            sources=str(HOME / "report"),
        )

    def _add(
        self,
        rule: str,
        of: str,
        settings: dict[str, Any],
        needs: list[Job] | None = None,
        *,
        part: str = "",
        study: TableStudy | SimulationStudy | None = None,
        **places: Any,
    ) -> Job:
        """Plan a job of `rule` for the study named `of`. Pass `study` if the job runs its learners."""
        code = self._note_code(rule)
        if study and (classes := self._note_classes(study)):
            code, places = code | classes, places | {"modules": str(self.modules)}
        name = "/".join(filter(None, [rule, of, part])) if rule != "claims" else rule  # one ledger per config
        fingerprint = _hash([name, of, settings, code, [job.fingerprint for job in needs or []]])
        self.jobs[name] = Job(name, of, settings, places, fingerprint, [job.name for job in needs or []])
        return self.jobs[name]

    def _note_code(self, rule: str) -> dict[str, str]:
        script = HOME / "scripts" / f"{rule}.py"
        # A digest settles what `fetch` writes, so new code is no reason to download again.
        code = code_of(imports_of(script) if rule != "fetch" else [])
        parts = {f"scripts/{rule}": digest_of(script), **code.parts}
        self._code |= parts
        self._versions |= code.libraries
        return parts | code.libraries | {"python": self._versions["python"]}

    def _note_classes(self, study: TableStudy | SimulationStudy) -> dict[str, str]:
        """The code behind the learners that the study names by their class."""
        modules = set()
        for learner in study.learners or []:
            if learner.method not in METHODS:
                modules.add(module := learner.method.partition(".")[0])
                if not (source_of(module, self.modules) or version_of(module)):
                    raise InputError(
                        f"studies[{study.name}].learners[{learner.name}].method: there is no module "
                        f"{module!r}. Install it, or put {module}.py beside the config."
                    )
        if not modules:
            return {}
        code = code_of(modules, self.modules)
        self._code |= code.parts
        self._versions |= code.libraries
        for name in code.parts:
            if name.partition(".")[0] != "lsqlab" and (source := source_of(name, self.modules)):
                self.sources |= set() if self.copies else {source}
                for file in files_of(source):
                    self._own_modules[file.relative_to(source.parent).as_posix()] = str(file)
        return code.parts | code.libraries

    def _or_copy(self, sources: list[dict[str, Any]], copy: str) -> list[dict[str, Any]]:
        return [{"path": str(self.copies / copy)}] if self.copies else sources

    def _pinned(self, source: dict[str, Any]) -> dict[str, Any]:
        """The source with the digest that it has now, which it must still have when it is copied."""
        expected = source.get("sha256")
        found = expected if source.get("url") else file_digest(self.base / Path(source["path"]).expanduser())
        return source | {"sha256": expected or found, "found": [expected, found, source.get("url")]}


def _colours(config: Config) -> dict[str, int]:
    """A place in the palette for each learner's name: the same in every study, and its own within each."""
    together = [
        [one.name for one in study.learners or []] for study in config.studies if study.kind != "table"
    ]
    colours: dict[str, int] = {}
    for name in (name for names in together for name in names):
        taken = {colours.get(other) for names in together if name in names for other in names}
        colours.setdefault(name, next(place for place in count() if place not in taken))
    return colours


def _public(study: Study) -> dict[str, Any]:
    """The study's settings with files by name alone, as results must not depend on where things are."""
    settings = study.model_dump(mode="json")
    for holder in (settings, *settings.get("sources", [])):
        for key in ("path", "predict", "story"):
            if holder.get(key):
                holder[key] = PurePath(holder[key]).name
    return settings


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _minutes(study: SimulationStudy, cell: dict[str, Any]) -> int:
    """A generous allowance of time for one cell, from a count of its operations."""
    world = study.world_of(cell)
    per_row = 0
    for learner in study.learners:
        terms = world.inputs * learner.top_degree
        by_point = learner.method not in METHODS or not learner.implementation.linear
        per_row += len(learner.variants()) * terms * (study.test_size if by_point else terms)
    return 10 + study.trials * world.train_size * per_row * (study.cross_validation or 1) // 10**9
