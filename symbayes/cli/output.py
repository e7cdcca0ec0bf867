"""Writing a report, its certificate and its plot."""

from __future__ import annotations

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from symbayes.cli.report import Report
from symbayes.kernel.errors import InputError
from symbayes.questions.verdict import Verdict
from symbayes.render.formats import ENDINGS, Style, write


def check_destinations(args: Namespace, command: str) -> None:
    """Settle the format, and refuse a file that cannot be written, before any long work."""
    files = [file for file in (args.output, args.certificate, args.plot) if file]
    for file in files:
        if file.is_dir():
            raise InputError(f"{file} is a folder, not a file")
        if not file.parent.is_dir():
            raise InputError(f"cannot write {file}: there is no folder {file.parent}")
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("the output, the certificate and the plot each need a file of their own")
    values = [item for value in vars(args).values() for item in (value if isinstance(value, list) else [value])]
    inputs = [value for value in values if isinstance(value, str | Path) and all(value is not f for f in files)]
    for file in filter(Path.is_file, files):
        read = [*inputs, *(_documents(args.paths, file) if command == "check" else ())]
        if any(os.path.isfile(name) and file.samefile(name) for name in read):
            raise InputError(f"{file} is an input of this command, and would be overwritten")
    if args.output and not args.format:
        args.format = ENDINGS.get(args.output.suffix.lower())
        if not args.format:
            raise InputError(f"the ending of {args.output} names no format: use {', '.join(ENDINGS)}, or give --format")
    if args.plot:
        from symbayes.render.plots import picture_format

        picture_format(args.plot)


def _documents(paths: Sequence[Path], file: Path) -> Iterator[Path]:
    """What `check` reads without its being named: the file if a folder holds it, and whatever a document inputs."""
    from symbayes.notes import SUFFIXES
    from symbayes.notes.sources import Source

    for path in paths if file.suffix.lower() in SUFFIXES else ():
        if path.is_dir() and file.resolve().is_relative_to(path.resolve()):
            yield file
        elif path.suffix.lower() == file.suffix.lower() == ".tex":
            with suppress(InputError):  # which `check` itself reports
                yield from map(Path, dict.fromkeys(token.place.file for token in Source(path).tokens()))


def deliver(report: Report, args: Namespace) -> None:
    """Everything is made before anything is written, so that a failure leaves every file as it was."""
    on_screen = args.output is None
    wanted = on_screen and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    style = Style(
        whole=not on_screen or args.format == "html",
        detail=args.detail,
        color=args.color == "always" or (args.color == "auto" and wanted),
        width=shutil.get_terminal_size((100, 24)).columns if on_screen else 100,
        unicode=not args.ascii and (not on_screen or (sys.stdout.encoding or "").lower().startswith("utf")),
    )
    if args.format == "json":
        from symbayes.render.json import dumps

        text = dumps(report.data, args.detail)
    else:
        text = write(report.blocks, args.format or "text", style, report.title)
    files = {} if on_screen else {args.output: text.encode(errors="replace")}
    verdicts = [report.certified] if isinstance(report.certified, Verdict) else report.certified or ()
    if args.certificate and verdicts and all(verdict.status != "undecided" for verdict in verdicts):
        import json

        proofs = [verdict.certificate() for verdict in verdicts]
        files[args.certificate] = (
            json.dumps(proofs if proofs[1:] else proofs[0], separators=(",", ":")).encode() + b"\n"
        )
    if args.plot and report.plot:
        from symbayes.render.plots import picture

        files[args.plot] = picture(report.plot(), args.plot)
    for file, content in files.items():
        save(file, content)
    if on_screen:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)
    elif sys.stderr.isatty():  # or a refutation would pass unseen
        ending = {1: ", which holds a refutation", 3: ", which holds something undecided"}.get(report.status, "")
        print(f"wrote {args.output}{ending}", file=sys.stderr)
    for file, lacking in ((args.certificate, "proof to certify"), (args.plot, "picture for this answer")):
        if file and file not in files:
            print(f"symbayes: {file} was not written: there is no {lacking}", file=sys.stderr)


def save(file: Path, content: bytes) -> None:
    """Replace a file in one step, so that it is never seen half written."""
    if file.exists() and not file.is_file():  # a pipe or a device
        file.write_bytes(content)
        return
    target = file.resolve()
    draft = target.with_name(f".symbayes-{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
