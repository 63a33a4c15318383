"""Time each feature beside its fastest peer, and print a Markdown table: python -m benchmarks [PART…]"""

import argparse
import os
from importlib import import_module

PARTS = ["tables", "learners", "simulations", "workflows"]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("-k", default="", metavar="TEXT", help="only the rows whose name contains TEXT")
    arguments = parser.parse_args()
    os.environ["LSQLAB_OFFLINE"] = "1"
    # Set before NumPy loads, so that lsqlab and its peers all get one thread.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    from benchmarks.timing import measure

    for part in arguments.parts or PARTS:
        print(f"\n### {part.capitalize()}\n")
        print("| Work | lsqlab | Peak MB | Fastest peer | Peer ÷ lsqlab | Target |\n" + "|---" * 6 + "|")
        for case in import_module(f"benchmarks.{part}").cases():
            if arguments.k not in case.name:
                continue
            timing = measure(case)
            peer = min(timing.peers, key=timing.peers.__getitem__, default=None)
            bounds = {
                "≥ {:.3g}": case.target,
                "< {:g} s": case.max_seconds,
                "< {:.0f} MB": case.max_megabytes,
            }
            target = ", ".join(form.format(bound) for form, bound in bounds.items() if bound)
            cells = [
                case.name,
                duration(timing.seconds),
                f"{timing.megabytes:.1f}",
                f"{peer}, {duration(timing.peers[peer])}" if peer else "",
                f"{timing.ratio:.3g}" if peer else "",
                target and f"{target}: {'met' if timing.met else '**missed**'}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
