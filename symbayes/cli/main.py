"""The entry point: choose a command, run it, and turn every ending into an exit status."""

from __future__ import annotations

import gc
import os
import re
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from symbayes.cli import COMMANDS
from symbayes.cli.options import add_options, suggestion
from symbayes.cli.output import check_destinations, deliver
from symbayes.cli.progress import progress
from symbayes.cli.report import BAD_INPUT, Report
from symbayes.kernel.errors import InputError

CRASHED, INTERRUPTED, PIPE_CLOSED = 70, 130, 141
USAGE = """\
usage: symbayes COMMAND [options]

Exact proofs and counterexamples for exchangeability, de Finetti's theorem and Bayesian models.

commands:
{commands}

examples:
  symbayes verify
  symbayes derive polya-joint -o polya.tex
  symbayes prove "Sum(k, (k,1,n)) = n*(n+1)/2" --assume "n in Z, n >= 0"

`symbayes COMMAND --help` says more. Exit status: 0 proved, 1 refuted, 2 bad input, 3 undecided."""


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def dispatch(words: Sequence[str]) -> int:
    if not words or list(words) in (["help"], ["-h"], ["--help"]):
        print(USAGE.format(commands="\n".join(f"  {name:14}{job}" for name, job in COMMANDS.items())))
        return 0 if words else BAD_INPUT
    if words[0] == "--version":
        from importlib.metadata import version

        print("symbayes", version("symbayes"))
        return 0
    name, *rest = (words[1], "--help") if words[0] == "help" else words
    if name not in COMMANDS:
        raise InputError(f"there is no command {name!r}{suggestion(name, COMMANDS)}; see `symbayes --help`")
    command = import_module(f"symbayes.cli.{name}")
    about, heading, examples = (command.__doc__ or "").partition("examples:")
    parser = Parser(f"symbayes {name}", None, about, heading + examples, formatter_class=RawDescriptionHelpFormatter)
    command.configure(parser)
    add_options(parser, command.OPTIONS)
    args = parsed(parser, rest)
    check_destinations(args, name)
    with progress() as show:
        show("working (Ctrl-C stops)")
        report: Report = command.run(args)
    deliver(report, args)
    return report.status


def parsed(parser: Parser, words: Sequence[str]) -> Namespace:
    """A formula may begin with a minus sign. A space before it keeps argparse from taking it for an option."""
    hidden = {f" {word}": word for word in words if is_formula(word)}

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(restored, value))
        return type(value)(hidden[str(value)]) if str(value) in hidden else value

    args, extra = parser.parse_known_intermixed_args([f" {word}" if is_formula(word) else word for word in words])
    if extra:
        word, options = restored(extra[0]), re.findall(r"--\w[\w-]*", parser.format_help())
        hint = suggestion(word, options) if re.match("--?[A-Za-z]", word) else " (put a formula in quotes)"
        parser.error(f"unexpected {word!r}{hint}")
    return Namespace(**{name: restored(value) for name, value in vars(args).items()})


def is_formula(word: str) -> bool:
    """Whether a word that starts with a minus sign is mathematics, and not an option such as `-q` or `-oa/b.tex`."""
    option = re.fullmatch(r"-[hq]|-[jn]\d*|-o(=.*|.*\.[A-Za-z]+)?|--.*", word, re.DOTALL)
    return word.startswith("-") and not option


def script() -> int:
    """The whole process. Most of a short run is imports, whose objects the collector need not look through."""
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    return status


def main(words: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    try:
        return dispatch(sys.argv[1:] if words is None else words)
    except KeyboardInterrupt:
        message, status = "interrupted", INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return PIPE_CLOSED
    except InputError as error:
        message, status = str(error), BAD_INPUT
    except OSError as error:
        message, status = f"{error.filename}: {error.strerror}" if error.filename else str(error), BAD_INPUT
    except Exception as error:  # Python's own status for a crash is 1, which would read as "refuted"
        if os.environ.get("SYMBAYES_DEBUG"):
            raise
        message, status = f"internal error: {error!r:.300} (SYMBAYES_DEBUG=1 shows the traceback)", CRASHED
    print(f"symbayes: {message}", file=sys.stderr)
    return status
