"""Snakemake's own options. Every call here also uses --configfile."""

import re

from projects import contents, differing, simulation_study, table_study

from lsqlab.config.load import Config, read_config
from lsqlab.workflow.plan import Plan


def test_a_dry_run_lists_the_jobs_of_a_change_and_touches_no_result(built):
    before = contents(built.results)
    built.write(table_study(), simulation_study(trials=31))
    outcome = built.lsqlab("run", "config.yaml", "--no-report", "--", "--dry-run")
    assert set(re.findall(r"rule (\w+):", outcome.out)) == {"simulate", "manifest", "numbers"}
    assert differing(contents(built.results), before) == []
    assert built.write(table_study(), simulation_study()).run().ran == set()


def test_the_linter_finds_nothing(empty):
    outcome = empty.write(simulation_study()).snakemake("--lint")
    assert outcome.status == 0, outcome.out + outcome.err


def test_the_page_s_graph_is_snakemake_s_own(empty):
    portfolio = table_study(story="portfolio", predict="houses.csv")
    empty.write(portfolio, simulation_study(story="playground", job_per_cell=True))
    dot = empty.lsqlab("run", "config.yaml", "--", "--rulegraph").out
    assert dot.strip().endswith("}")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[before], names[after]) for before, after in re.findall(r"(\d+) -> (\d+)", dot)}
    drawn = Plan(Config.parse(read_config(empty.config)), empty.folder).jobs["report"].settings["rules"]
    assert set(drawn) == {edge for edge in edges if edge[1] != "all"}
    scripts = {script.stem for script in (empty.checkout / "scripts").glob("*.py")}
    assert set(names.values()) == scripts | {"all"}


def test_snakemake_s_report_is_written(paged):
    outcome = paged.snakemake("--report", "jobs.zip")
    assert outcome.status == 0, outcome.err
    assert (paged.folder / "jobs.zip").stat().st_size > 10_000


def test_one_file_can_be_asked_for_with_another_seed_in_another_directory(empty):
    table = "results/toy/decomposition.csv"
    empty.write(simulation_study(), simulation_study("other"))
    outcome = empty.snakemake(table, "--directory", "out", "--config", "seed=2")
    assert outcome.status == 0, outcome.err
    assert [path.name for path in (empty.folder / "out" / "results").iterdir()] == ["toy"]
    empty.write(simulation_study(), simulation_study("other"), seed=2)
    assert empty.run("--", table).ran == {"simulate/toy"}
    assert (empty.folder / table).read_bytes() == (empty.folder / "out" / table).read_bytes()
