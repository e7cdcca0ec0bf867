"""The command line. Each command is one module, imported only when it is run.

To add a command, list it in `COMMANDS`, and write `symbayes/cli/NAME.py` with:

- a docstring, which is its `--help`: what it does, then a few lines under `examples:`;
- `OPTIONS`, the shared options that it takes (see `options.py`): `assume`, `timeout`, `certificate`, `plot`, `detail`.
  Every command takes `--format`, `-o`, `--ascii` and `--color`;
- `configure(parser)`, which adds its own arguments;
- `run(args) -> Report`, which prints nothing. For bad input it raises `InputError` or `OSError`.

    OPTIONS = ("assume", "timeout", "certificate", "detail")

    def configure(parser: ArgumentParser) -> None:
        parser.add_argument("claim")

    def run(args: Namespace) -> Report:
        return Report.of(prove(args.claim, assume=args.assume, timeout=args.timeout))

`args.assume` is a list of strings. `main` writes the report, its certificate and its plot, and sets the exit status.
For long work, `with progress() as show:` (from `progress.py`) gives a status line that only a terminal sees.
"""

COMMANDS = {
    "verify": "run exercises: the bundled ones, or your own files",
    "derive": "print the derivation of a bundled exercise",
    "prove": "prove or refute a claim",
    "evaluate": "find and prove a closed form",
    "exchangeable": "decide whether a predictive rule or a table is exchangeable",
    "law": "derive a posterior or predictive law",
    "check": "check the steps in LaTeX and Markdown documents",
    "recheck": "replay a certificate, with no search",
}
