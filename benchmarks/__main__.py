"""Time symbayes beside SymPy and Maxima, and print the results as Markdown."""

import argparse
import os
import platform
import re
import shutil
import subprocess
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing import Row

SUITES = ("claims", "startup", "trials", "bayes", "documents")
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def cells(row: Row) -> list[str]:
    def peer(seconds: float | None) -> str:
        if not (seconds and row.ours):
            return duration(seconds)
        ratio = seconds / row.ours
        return f"{duration(seconds)} ({ratio:,.{0 if ratio >= 10 else 1 if ratio >= 1 else 2}f}x)"

    return [row.work, duration(row.ours), peer(row.sympy), peer(row.maxima), row.note]


def machine() -> str:
    software = [
        f"Python {platform.python_version()}",
        *(f"{name} {version(name)}" for name in ("sympy", "python-flint")),
    ]
    if shutil.which("maxima"):
        software.append(subprocess.run(["maxima", "--version"], capture_output=True, text=True).stdout.strip())
    about = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    return f"Measured on {model[1] if model else platform.machine()}, {os.cpu_count()} cores: {', '.join(software)}."


def section(name: str, quick: bool) -> tuple[str, str]:
    """A suite's heading and its whole section. Each row is printed as it is measured."""
    suite = import_module(f"benchmarks.{name}")
    lines = [f"## {suite.TITLE}", "", (suite.__doc__ or "").strip(), ""]
    lines += ["| Work | symbayes | SymPy | Maxima | Note |", "|---|--:|--:|--:|---|"]
    print(*lines, sep="\n", flush=True)
    for row in suite.run(quick):
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells(row)) + " |")
        print(lines[-1], flush=True)
    print()
    return lines[0], "\n".join([*lines, "", f"`python -m benchmarks {name}`. {machine()}"])


def store(heading: str, text: str) -> None:
    """Put a section into the page, in place of the one with its heading."""
    sections = {part.partition("\n")[0]: part.strip() for part in re.split(r"(?m)^(?=## )", PAGE.read_text())}
    PAGE.write_text("\n\n".join({**sections, heading: text}.values()) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)} (default: all)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="small samples, and short limits for the peers")
    mode.add_argument("--write", action="store_true", help="also rewrite the suites' sections of docs/performance.md")
    args = parser.parse_args()
    if unknown := sorted(set(args.suites) - set(SUITES)):
        parser.error(f"there is no suite named {unknown[0]}")
    for name in args.suites or SUITES:
        heading, text = section(name, args.quick)
        if args.write:
            store(heading, text)


if __name__ == "__main__":
    main()
