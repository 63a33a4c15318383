"""Which jobs a config asks for, what each depends on, and which of them are out of date."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The folder of the Snakefile, the scripts and the report: inside a wheel, or the top of a checkout.
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
