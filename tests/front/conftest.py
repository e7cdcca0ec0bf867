"""Ways to run the product as a user does."""

import shutil
import subprocess
from typing import NamedTuple

import pytest

from symbayes.cli.main import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("SYMBAYES_DEBUG", "1")

    def run(*words):
        status = main(list(map(str, words)))
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def pdflatex(tmp_path):
    """Compile a document, fail on any error or overfull line, and give the text of its pages."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")

    def compiled(source):
        (tmp_path / "page.tex").write_text(source)
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "page.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0, run.stdout[-2000:]
        assert [line for line in run.stdout.splitlines() if line.startswith(r"Overfull \hbox")] == []
        return subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=tmp_path, text=True)

    return compiled
