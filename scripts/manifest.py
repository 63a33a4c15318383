"""Record what the results came from, and clear away what other configs left."""

import json
import shutil
from pathlib import Path

from lsqlab import records
from lsqlab.job import Job, run
from lsqlab.records import COPIES, MANIFEST, RESULTS
from lsqlab.results import read_table


def main(job: Job) -> None:
    planned = json.loads(records.plan_file().read_bytes())
    records.sweep({name: other["fingerprint"] for name, other in planned.items()})

    files = {
        Path(file): digest for need in job.needs for file, digest in records.read_record(need).files.items()
    }
    tables = {
        file.relative_to(RESULTS).as_posix(): files[file] for file in sorted(files) if RESULTS in file.parents
    }
    data = {
        study["name"]: read_table(RESULTS / study["name"] / "fit.csv")[0]["digest"]
        for study in job.settings["config"]["studies"]
        if study["kind"] == "table"
    }
    manifest = job.settings | {"data": data, "tables": tables}
    job.output(MANIFEST).write_text(
        json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", encoding="utf-8"
    )
    for name, module in job.places["own_modules"].items():
        shutil.copyfile(module, job.output(COPIES / "modules" / name))


if __name__ == "__main__":
    run(main)
