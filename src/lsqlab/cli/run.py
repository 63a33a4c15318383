"""lsqlab run: drive Snakemake, with its chatter in the log and only what matters on the terminal."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from lsqlab.config.load import Config, read_config
from lsqlab.errors import NO_QUARTO, InputError
from lsqlab.job import PREFIX, printable, say
from lsqlab.records import LOGS, REPORT, RESULTS
from lsqlab.report.summary import summarise
from lsqlab.workflow import HOME
from lsqlab.workflow.code import quarto_version
from lsqlab.workflow.folder import lock

LOG = LOGS / "snakemake.log"


@dataclass(frozen=True)
class Options:
    cores: str | None = None
    report: bool = True
    slurm: bool = False
    snakemake: Sequence[str] = ()

    def check(self) -> None:
        # The extra `quarto` puts Quarto beside the interpreter, whether or not that folder is on PATH.
        os.environ["PATH"] = os.pathsep.join(
            [os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)]
        )
        if self.report and not quarto_version():
            raise InputError(NO_QUARTO)


def run(config: Path, out: Path, options: Options) -> int:
    studies = Config.parse(read_config(config)).studies
    status = build(config, out, options)
    page = out / (REPORT if options.report else RESULTS)
    if status == 0 and page.exists():
        if not options.snakemake:
            lines = summarise([study.model_dump(mode="json") for study in studies], out / RESULTS)
            print("\n".join(map(printable, lines)))
        if not {"-n", "--dry-run", "--dryrun", "--dag", "--rulegraph"} & set(options.snakemake):
            print(page)
    return status


def build(config: Path, out: Path, options: Options, quiet: bool = False) -> int:
    """Run the workflow in this process, so that nothing is left to hold the lock if it is killed."""
    config, out, start = config.absolute(), out.resolve(), Path.cwd()
    (out / LOGS).mkdir(parents=True, exist_ok=True)
    lock(out)
    words = ["all" if options.report else "numbers", "--snakefile", HOME / "Snakefile", "--directory", out]
    words += ["--configfile", config, "--workflow-profile", HOME / "profiles" / "default", "--nocolor"]
    words += ["--profile", HOME / "profiles" / "slurm"] if options.slurm else []
    words += ["--cores", options.cores or "all"] if options.cores or not options.slurm else []

    terminal, (reading, writing) = os.dup(2), os.pipe()
    relay = _Relay(reading, terminal, out / LOG, quiet)
    relay.start()
    os.dup2(writing, 2)
    os.close(writing)
    status: object = 0
    try:
        from snakemake.cli import main

        main([*map(str, words), *options.snakemake])
    except SystemExit as end:
        status = end.code
    finally:
        sys.stderr.flush()
        os.dup2(terminal, 2)
        relay.join(timeout=2)  # a job that is still alive holds the pipe open
        os.chdir(start)
    if isinstance(status, str):
        raise InputError(status.replace(PREFIX, "").removeprefix("error: "))
    if status and relay.interrupted:
        raise KeyboardInterrupt
    if status and not relay.explained:
        say("\n".join(["error: Snakemake stopped:", *relay.last_words(), f"Its whole log is {out / LOG}."]))
    return 1 if status else 0


class _Relay(Thread):
    """Copy Snakemake's lines to the log, and pass on to the terminal the jobs' messages and the progress."""

    def __init__(self, reading: int, terminal: int, log: Path, quiet: bool) -> None:
        super().__init__(daemon=True)
        self.reading, self.terminal, self.log, self.quiet = (
            reading,
            terminal,
            log.open("wb", buffering=0),
            quiet,
        )
        self.chatter: list[str] = []
        self.causes: set[str] = set()
        self.explained = self.interrupted = False

    def run(self) -> None:
        clear = "\r\x1b[K" if os.isatty(self.terminal) else ""
        rule = ""
        with os.fdopen(self.reading, "rb") as lines:
            for raw in lines:
                with suppress(OSError):  # on a full disk, the terminal must still hear the cause
                    self.log.write(raw)
                line = raw.decode(errors="replace").rstrip()
                if line.startswith(PREFIX):
                    self.explained |= line.startswith(f"{PREFIX}error")
                    if line not in self.causes and (self.explained or not self.quiet):
                        self.show(f"{clear}{line}\n")
                    self.causes.add(line)
                elif finished := re.match(r"Finished jobid: \d+ \(Rule: (\w+)", line):
                    rule = finished[1].replace("_", " ")
                elif steps := re.match(r"(\d+) of (\d+) steps", line):
                    if steps[1] != steps[2] and (clear or not self.quiet):
                        self.show(f"{clear}[{steps[1]}/{int(steps[2]) - 1}] {rule}" + ("" if clear else "\n"))
                elif line.strip():
                    self.interrupted |= "Terminating processes on user request" in line
                    self.chatter.append(line)
        self.show(clear)

    def show(self, text: str) -> None:
        with suppress(OSError):
            os.write(self.terminal, text.encode())

    def last_words(self) -> list[str]:
        """The end of the chatter, without the frames of a traceback."""
        return [line for line in self.chatter[-40:] if not re.match(r"  File |    |Traceback", line)][-8:]
