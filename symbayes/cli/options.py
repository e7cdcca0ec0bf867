"""The options that commands share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from symbayes.render.formats import FORMATS


def seconds(text: str) -> float:
    if not 0 < (value := float(text)) < float("inf"):
        raise ArgumentTypeError(f"{text} is not a positive number of seconds")
    return value


SHARED: dict[str, dict[str, Any]] = {
    "assume": {
        "action": "append",
        "default": [],
        "metavar": "FACTS",
        "help": 'such as "a > 0, n in Z"; may be repeated',
    },
    "timeout": {"type": seconds, "default": 10.0, "metavar": "SECONDS", "help": "for each question (default: 10)"},
    "certificate": {"type": Path, "metavar": "FILE", "help": "save the proof, for `symbayes recheck`"},
    "plot": {"type": Path, "metavar": "FILE", "help": "draw a picture (.png, .pdf or .svg); needs matplotlib"},
    "detail": {"action": "store_true", "help": "show more of each proof's steps"},
}


def add_options(parser: ArgumentParser, names: Iterable[str]) -> None:
    parser.set_defaults(certificate=None, plot=None, detail=False)
    for name in names:
        parser.add_argument(f"--{name}", **SHARED[name])
    parser.add_argument("--format", type=str.lower, choices=FORMATS, help="default: the output file's ending, or text")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write a whole document to FILE")
    parser.add_argument("--ascii", action="store_true", help="print text's formulas in the claim language")
    parser.add_argument("--color", choices=("auto", "always", "never"), default="auto", help="default: on a terminal")


def suggestion(word: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), list(names), n=1)
    return f" (did you mean {close[0]}?)" if close else ""
