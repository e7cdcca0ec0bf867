"""Every example in the README and the docs runs, and prints what the page shows.

A page's blocks run in order, in one empty folder. A block with `title=NAME` is saved there as that file. A `python`
block is a doctest. In a `console` block each `$` line is run: what the page shows under it must match, and if it shows
nothing the command must end with a verdict. The README's `sh` block installs the project, and `.ci/run` runs it.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(block, names, page):
    test = doctest.DocTestParser().get_doctest(block.content, names, page.name, str(page), block.map[0] + 1)
    assert test.examples, f"{page.name}:{block.map[0] + 1} is neither a doctest nor a file with a title"
    report = []
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False).failed, report
    names.update(test.globs)


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "COLUMNS": "100", "PYTHONUTF8": "1"}
    for example in re.split(r"^\$ ", block.content.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        run = subprocess.run(command, shell=True, env=environment, capture_output=True, encoding="utf-8")
        printed = run.stdout + run.stderr
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"$ {command}\n{printed}"
        else:
            assert run.returncode in (0, 1, 3) and "Traceback" not in printed, f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in MarkdownIt().parse(page.read_text("utf-8")):
        if block.type != "fence":
            continue
        if title := re.search(r"title=(\S+)", block.info):
            Path(title[1]).write_text(block.content, "utf-8")
        elif block.info == "python":
            run_python(block, names, page)
        elif block.info == "console":
            run_console(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r'(?:\]\(|src=")(?!https?:|#)([\w./-]+\.\w+|[\w./-]+/\w+|LICENSE)[)#"]', page.read_text("utf-8")
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_example_notebook_shows_mathematics_and_plots(tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        shown = cell.outputs[-1].data
        assert "image/png" in shown if "plot_" in cell.source else "$" in shown["text/markdown"], cell.source
