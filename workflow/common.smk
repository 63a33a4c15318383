"""Load the config, plan its jobs, and give the rules what they share.

lsqlab.workflow.plan says which jobs there are and which others each needs. A rule says what its job writes.
Each job also writes a stamp, which is taken away below if its fingerprint or its files have changed. That
replaces params, which Snakemake compares only by importing pandas, and only while it has its metadata.
"""

import os
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from snakemake.io import apply_wildcards

from lsqlab.config.load import Config, read_config
from lsqlab.errors import InputError
from lsqlab.job import marked
from lsqlab.records import stamp
from lsqlab.workflow import folder
from lsqlab.workflow.plan import PRESENTATION, Plan

HOME = Path(workflow.basedir)
ENVIRONMENT = str(HOME / "environment.yml")


@contextmanager
def plain_errors():
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(marked(f"error: {error}"))


def load_plan():
    """A config given with --configfile replaces the default one, and inherits nothing from it."""
    given, base = {}, HOME
    for path in workflow.overwrite_configfiles or [HOME / "config.yaml"]:
        content = read_config(path)
        given |= content
        base = path.parent if "studies" in content else base
    given |= workflow.config_settings.config or {}
    copies = os.environ.get("LSQLAB_COPIES")
    return Plan(Config.parse(given), base, Path(copies) if copies else None)


with plain_errors():
    plan = load_plan()
    if workflow.is_main_process:
        (folder.preview if workflow.output_settings.dryrun else folder.take_charge)(plan)

# The rules' commands name these rather than paths, so that a moved installation reruns nothing.
os.environ.update(LSQLAB_PYTHON=sys.executable, LSQLAB_SCRIPTS=str(HOME / "scripts"))
# One thread fixes the order of every sum, and so the bytes, whatever --cores is.
VARIABLES = (
    "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 BLIS_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 "
    "PYTHONUTF8=1 PYTHONHASHSEED=0"
)


wildcard_constraints:
    study="[^/]+",
    cell="[0-9a-f]+",


def planned(rule, wildcards):
    return plan.jobs["/".join([rule, *wildcards])]


def needs(rule):
    return lambda wildcards: [str(stamp(name)) for name in planned(rule, wildcards).needs]


def command(script_name):
    """The script knows its job by the name of its log."""
    return f'{VARIABLES} exec "$LSQLAB_PYTHON" -P "$LSQLAB_SCRIPTS/{script_name}.py" ' + "{log:q}"


def done(name):
    return str(stamp(name))


def outputs_of(found):
    wildcards = dict(zip(["study", "cell"], found.name.split("/")[1:]))
    return [apply_wildcards(str(file), wildcards) for file in workflow.get_rule(found.rule).output]


def everything(but=()):
    return [file for found in plan.jobs.values() if found.rule not in but for file in outputs_of(found)]


def begin():
    with plain_errors():
        folder.begin(plan, [file for file in everything() if file.startswith("results")])


def end():
    """The scheduler leaves a timer behind, which would delay the exit by a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
