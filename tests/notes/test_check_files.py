"""Files as people save them, and the command line."""

import json

import pytest

import symbayes as sb
from symbayes.cli.main import main

RIGHT, WRONG = "w = (a+b)^2 = a^2 + 2ab + b^2", "w = (a+b)^2 = a^2 + b^2"


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def decided(report):
    return [(step.line, step.status) for step in report.steps if step.status in ("proved", "refuted")]


@pytest.mark.parametrize(
    ("name", "opener", "closer"),
    [
        ("a.tex", r"\[", r"\]"),
        ("a.TEX", r"\begin{equation}\label{eq:1}", r"\tag{3}\end{equation}"),
        ("a.tex", r"\begin{alignat*}{2}", r"\end{alignat*}"),
        ("a.tex", r"\newenvironment{work}{\begin{align}}{\end{align}}\begin{work}", r"\end{work}"),
        ("a.tex", "Thus $", "$."),
        ("a.md", "> $$\n> ", "\n> $$"),
        ("a.qmd", "$$", "$$ {#eq-square}"),
        ("a.Rmd", "```math\n", "\n```"),
    ],
)
def test_displays(tmp_path, name, opener, closer):
    report = sb.check(write(tmp_path, name, f"Words.\n\n{opener}{WRONG}{closer}\n"))
    assert decided(report) == [(3 + opener.count("\n"), "refuted")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", rf"% \[ {WRONG} \]"),
        ("a.tex", rf"\iffalse \[ {WRONG} \] \fi"),
        ("a.tex", rf"\verb|$${WRONG}$$|"),
        ("a.tex", f"% symbayes: skip\n\\[ {WRONG} \\]"),
        ("a.md", f"<!-- $${WRONG}$$ -->"),
        ("a.md", f"`$${WRONG}$$`"),
        ("a.md", f"    $${WRONG}$$"),
        ("a.md", f"```{{r}}\n$${WRONG}$$\n```"),
        ("a.md", "It costs $5 or $10, which is 50% off."),
        ("a.md", r"$$ \frac{1}{ = \unknown $$"),
        ("a.tex", r"\begin{align} x = "),
    ],
)
def test_comments_code_and_damage_do_not_stop_the_rest(tmp_path, name, text):
    assert decided(sb.check(write(tmp_path, name, f"{text}\n\n$${RIGHT}$$\n"))) == [(3 + text.count("\n"), "proved")]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark(tmp_path, newline):
    (tmp_path / "a.md").write_text(f"# One\n\n$$\n{WRONG}\n$$\n", encoding="utf-8-sig", newline=newline)
    assert decided(sb.check(tmp_path / "a.md")) == [(4, "refuted")]


def test_a_notebook_gives_the_cell_and_the_line_of_the_file(tmp_path):
    cells = [
        {"cell_type": "code", "source": [f"'$${WRONG}$$'"]},
        {"cell_type": "markdown", "source": ["Words\n", "$$\n", f"{WRONG}\n", "$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (step,) = sb.check(write(tmp_path, "a.ipynb", text)).refuted
    assert (step.cell, text.splitlines()[step.line - 1].strip()) == (2, f'"{WRONG}\\n",')


def test_an_input_is_checked_once_with_the_commands_of_its_reader(tmp_path):
    write(tmp_path, "main.tex", "\\def\\sq#1{(#1)^2}\n\\input{part}\n\\input{absent}")
    write(tmp_path, "part.tex", "\n\\[ w = \\sq{a+b} = a^2 + b^2 \\]")
    report = sb.check(tmp_path)
    assert [(step.file, step.line) for step in report.refuted] == [(str(tmp_path / "part.tex"), 2)]
    assert "absent was not found" in report.warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tex", "\\newcommand{\\x}{\\x y}\n$\\x$", r"a.tex:2: \\x expands for ever"),
        ("a.tex", "\\def\\x{\\y}\\def\\y{\\x}\\x", "expands for ever"),
        ("a.tex", "\\def\\x#1{\\x{#1#1}}\\x a", "expands for ever"),
        ("a.tex", "\\input{a}", "cycle: a.tex -> a.tex"),
        ("a.tex", "\n% symbayes: assume a >", "a.tex:2"),
        ("a.md", "<!-- symbayes: suppose a > 0 -->", "suppose"),
        ("a.ipynb", "[1]", "not a Jupyter notebook"),
        ("a.md", "a\0b", "UTF-8"),
        ("a.pdf", "", "only .tex"),
    ],
)
def test_bad_input(tmp_path, name, text, cause):
    with pytest.raises(sb.InputError, match=cause):
        sb.check(write(tmp_path, name, text))


def test_a_bad_file_does_not_stop_the_others(tmp_path):
    write(tmp_path, "a.tex", "\\input{a}")
    write(tmp_path, "b.md", f"$${RIGHT}$$")
    report = sb.check(tmp_path)
    assert (len(report.errors), report.counts["proved"], report.exit_status()) == (1, 1, 2)


def test_processes_give_the_same_steps(tmp_path):
    for name, formula in (("a.md", RIGHT), ("b.md", WRONG)):
        write(tmp_path, name, "Words. " * 3000 + f"$${formula}$$")
    assert sb.check(tmp_path, jobs=2).steps == sb.check(tmp_path).steps


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (f"$${RIGHT}$$", [], 0),
        (f"$${WRONG}$$", [], 1),
        ("No mathematics.", [], 3),
        (f"$${RIGHT} = c + d$$", [], 0),
        (f"$${RIGHT} = c + d$$", ["--strict"], 3),
    ],
)
def test_exit_status(tmp_path, text, options, status):
    assert main(["check", str(write(tmp_path, "a.md", text)), *options]) == status


def test_reports(tmp_path, capsys):
    path = write(tmp_path, "a.md", f"A <b>bold</b> start.\n\n$${RIGHT}$$\n\n$${WRONG}$$")
    main(["check", str(path), "--format", "json"])
    step = json.loads(capsys.readouterr().out)["steps"][-1]
    assert (step["line"], step["status"], step["right"]) == (5, "refuted", "a^2 + b^2")
    main(["check", str(path)])
    assert f"{path}:5: refuted" in capsys.readouterr().out
    main(["check", str(path), "--format", "html"])
    page = capsys.readouterr().out
    assert page.index("&lt;b&gt;bold") < page.index("line 3") < page.index("line 5")
