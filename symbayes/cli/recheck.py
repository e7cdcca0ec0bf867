"""Replay a certificate: the kernel checks each step again, and nothing is searched for.

examples:
  symbayes prove "gamma(a+1) = a*gamma(a)" --assume "a > 0" --certificate proof.json
  symbayes recheck proof.json
"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

import symbayes
from symbayes.cli.report import EXIT, Report
from symbayes.kernel.errors import InputError

OPTIONS = ("timeout", "detail")
MAX_BYTES = 50_000_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="saved with --certificate")


def run(args: Namespace) -> Report:
    with args.file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{args.file} is over {MAX_BYTES // 10**6} MB, the limit for a certificate")
    try:
        saved = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{args.file} is not a certificate, which is JSON: {error}") from error
    several = isinstance(saved, list) and saved  # an exercise saves one for each of its verdicts
    try:
        verdicts = [symbayes.recheck(each, timeout=args.timeout) for each in (saved if several else [saved])]
    except InputError as error:
        raise InputError(f"{args.file}: {error}") from error
    if not several:
        return Report.of(verdicts[0])
    statuses = {verdict.status for verdict in verdicts}
    return Report(
        next(EXIT[s] for s in ("refuted", "undecided", "proved") if s in statuses), verdicts, {"verdicts": verdicts}
    )
