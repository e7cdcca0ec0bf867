"""The command line: statuses, messages and files."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from symbayes.cli import COMMANDS

MEAN = ("beta(a+1,b)/beta(a,b) = a/(a+b)", "--assume", "a > 0", "--assume", "b > 0")
HEAD = "import symbayes as sb\n"


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (("prove", *MEAN), 0, "proved:"),
        (("prove", "-x^2 <= 0"), 0, "proved:"),
        (("prove", "-omega^2 <= 0", "--assume", "-h<0"), 0, "proved:"),
        (("evaluate", "-pi"), 0, "value: -pi"),
        (("prove", "--assume", "-1<x", "-x<1"), 0, "proved:"),
        (("prove", "sqrt(x^2) = x"), 1, "at x = -1, the left side is 1 and the right side is -1"),
        (("prove", *MEAN, "--timeout", "1e-9"), 3, "undecided:"),
        (("evaluate", "Sum(2^k, (k,0,3))"), 0, "value: 15"),
        (("evaluate", "Integral(1/x, (x,0,1))"), 1, "diverges"),
    ],
)
def test_the_status_follows_the_verdict(cli, words, status, said):
    run = cli(*words)
    assert (run.status, run.err) == (status, "")
    assert said in run.out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("prove", "x +* 2 = 1"), "column 4"),
        (("prove", "-x +* 2 = 1"), "column 5"),
        (("prove", "x = x", "--assume", "x > 1, x < 0"), "contradict"),
        (("prove",), "required: claim"),
        (("prove", "x", "=", "x"), "in quotes"),
        (("prove", "x = x", "--asume", "x > 0"), "did you mean --assume?"),
        (("prove", "x = x", "--timeout", "nan"), "positive number"),
        (("prove", "x = x", "-o", "proof.pdf"), "names no format"),
        (("prove", "x = x", "-o", "missing/proof.tex"), "no folder"),
        (("prove", "x = x", "-o", "."), "is a folder"),
        (("prove", "x = x", "-o", "a.json", "--certificate", "a.json"), "of their own"),
        (("exchangeable", "1/2", "--plot", "plot.bmp"), "no picture format"),
        (("proove", "x = x"), "did you mean prove?"),
        (("derive", "beta-mixtrue"), "did you mean beta-mixture?"),
        (("verify", "missing.py"), "no such file"),
        (("verify", "."), "no function marked"),
        (("recheck", "missing.json"), "No such file"),
    ],
)
def test_bad_input_gets_one_message(cli, words, said):
    run = cli(*words)
    assert (run.status, run.out) == (2, "")
    assert run.err.startswith("symbayes: ") and said in run.err


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(cli, capsys, name):
    assert name in cli("--help").out
    with pytest.raises(SystemExit, match="0"):
        cli("help", name)
    assert f"  symbayes {name} " in capsys.readouterr().out


def test_a_file_is_a_whole_document_in_the_format_of_its_ending(cli):
    starts = {"a.TEX": r"\documentclass", "a.html": "<!DOCTYPE", "a.md": "**Claim", "a.json": "{", "a.txt": "Claim"}
    for name, start in starts.items():
        assert cli("prove", *MEAN, "-o", name) == (0, "", "")
        assert Path(name).read_text("utf-8").startswith(start)
    assert cli("prove", *MEAN, "--format", "latex").out.startswith(r"\textbf{Claim.}")


def test_a_failed_run_leaves_the_file_whole(cli, monkeypatch):
    Path("old.tex").write_text("my notes")
    assert cli("prove", "x +", "-o", "old.tex").status == 2

    def full_disk(file, content):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    assert "No space left" in cli("prove", "x = x", "-o", "old.tex").err
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"old.tex": "my notes"}


def test_an_input_is_not_overwritten(cli):
    Path("notes.md").write_text("$$x + x = 2x$$")
    assert "would be overwritten" in cli("check", "notes.md", "-o", "./notes.md").err
    assert Path("notes.md").read_text() == "$$x + x = 2x$$"


def test_a_document_that_is_reached_indirectly_is_not_overwritten(cli):
    Path("paper").mkdir()
    Path("paper/main.tex").write_text(r"\input{part}")
    Path("paper/part.tex").write_text("$$x + x = 2x$$")
    for source in ("paper", "paper/main.tex"):
        assert "would be overwritten" in cli("check", source, "-o", "paper/part.tex").err
    assert Path("paper/part.tex").read_text() == "$$x + x = 2x$$"
    assert [cli("check", "paper", "-o", "paper/report.html").status for _ in range(2)] == [0, 0]


def test_text_that_the_output_cannot_encode_is_escaped(tmp_path):
    (tmp_path / "sheet.py").write_text(f'{HEAD}@sb.exercise("Pólya")\ndef one(): return sb.prove("1 = 1")', "utf-8")
    command = [sys.executable, "-m", "symbayes", "verify", tmp_path]
    assert rb"P\xf3lya" in subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "ascii"})


def test_colour_only_where_wanted(cli):
    assert "\x1b" not in cli("prove", "x = x").out
    assert "\x1b[1;32mproved" in cli("prove", "x = x", "--color", "always").out
    assert cli("prove", *MEAN, "--ascii").out.isascii()


def test_certificates_replay(cli):
    for words, status in ((("prove", *MEAN), 0), (("prove", "x^2 = x"), 1), (("derive", "one-trial"), 0)):
        assert cli(*words, "--certificate", "proof.json").status == status
        assert cli("recheck", "proof.json").status == status
    assert "not written" in cli("prove", *MEAN, "--timeout", "1e-9", "--certificate", "none.json").err
    assert not Path("none.json").exists()


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"{}", b"3", b"[[]]", b"\xff\xfe\x00", b"[" * 100_000])
def test_what_is_not_a_certificate_is_refused(cli, content):
    Path("proof.json").write_bytes(content)
    assert cli("recheck", "proof.json").status == 2


def test_json_gives_exact_values(cli):
    data = json.loads(cli("prove", "Sum(x[i], (i,1,2)) = 2*x[1]", "--format=json").out)
    assert data["status"] == "refuted" and data["witness"]["x"][0] != data["witness"]["x"][1]
    data = json.loads(cli("evaluate", "Integral(x^2, (x,0,1))", "--format=json").out)
    assert data["value"] == "1/3" == data["derivation"][0][-1]["right"]


def test_json_says_which_case_a_display_holds_in(cli):
    claim = "Integral(exp(-Abs(x) - Abs(z - x)), (x,-oo,oo)) = (1 + Abs(z))*exp(-Abs(z))"
    displays = json.loads(cli("prove", claim, "--format=json").out)["derivation"]
    assert [display[0]["intro"] for display in displays] == ["If z > 0, then", "If z <= 0, then"]


@pytest.mark.parametrize(
    ("marking", "body", "status", "said"),
    [
        ("", 'return sb.prove("x = x")', 0, "1 of 1"),
        ("", 'return sb.prove("x = 1")', 1, "should be proved, but is refuted"),
        (', expect="refuted"', 'return sb.prove("x = 1")', 0, "1 with a counterexample"),
        (', expect="refuted"', 'return sb.prove("x = x")', 1, "should be refuted, but is proved"),
        (', expect="refuted"', 'return sb.prove("x + x = 2*x", timeout=1e-9)', 3, "undecided"),
        ("", 'yield sb.prove("x = x"); yield sb.prove("x = 1")', 1, "0 of 1"),
        (', expect=("proved", "refuted")', 'yield sb.prove("x = x")', 2, "expects 2 verdicts but gave 1"),
        (', expect="true"', "pass", 2, "sheet.py:2: an exercise expects"),
        ("", "return True", 2, "gave True"),
        ("", 'yield "Obviously."', 2, "gave no verdict"),
        ("", "return 1/0", 2, "sheet.py:4: ZeroDivisionError"),
        ("", "raise SystemExit(0)", 2, "sheet.py:4: SystemExit"),
        ("", "return (", 2, "sheet.py:4: SyntaxError"),
        ("", 'return sb.prove("x +")', 2, "sheet.py:4: "),
    ],
)
def test_verify_judges_an_exercise(cli, marking, body, status, said):
    Path("sheet.py").write_text(f'{HEAD}@sb.exercise("Title"{marking})\ndef first_one():\n    {body}\n')
    run = cli("verify", "sheet.py")
    assert run.status == status and said in run.out + run.err


def test_verify_takes_a_folder_in_order_and_runs_nothing_else(cli):
    for name in ("week10", "week2"):
        Path(f"{name}.py").write_text(
            f'{HEAD}print("noise")\n@sb.exercise("T")\ndef {name}(): return sb.prove("1 = 1")'
        )
    Path("script.py").write_text("raise RuntimeError")
    data = json.loads(cli("verify", ".", "week2.py", "--format=json").out)
    assert [exercise["name"] for exercise in data["exercises"]] == ["week2", "week10"]


def test_each_folder_gets_its_own_neighbours(cli):
    for folder, claim in (("first", "x + x = 2*x"), ("second", "x + x = 3*x")):
        Path(folder).mkdir()
        Path(folder, "answers.py").write_text(f"CLAIM = {claim!r}")
        Path(folder, "sheet.py").write_text(
            f'{HEAD}import answers\n@sb.exercise("T")\ndef one(): return sb.prove(answers.CLAIM)'
        )
    data = json.loads(cli("verify", ".", "--format=json").out)
    assert [exercise["status"] for exercise in data["exercises"]] == ["proved", "refuted"]


def test_no_exercise_goes_unrun_in_silence(cli):
    false, true = (f'@sb.exercise("T")\ndef one(): return sb.prove("1 = {k}")\n' for k in (2, 1))
    Path("twice.py").write_text(HEAD + false + true)
    Path("good.py").write_text(HEAD + true)
    Path("unmarked.py").write_text(HEAD + false.partition("\n")[2])
    assert "two exercises are named one" in cli("verify", "twice.py").err
    assert "no function marked @sb.exercise in unmarked.py" in cli("verify", "good.py", "unmarked.py").err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_is_clean(tmp_path):
    (tmp_path / "slow.py").write_text('import time\nprint("started", flush=True)\ntime.sleep(60)')
    (tmp_path / "old.tex").write_text("my notes")
    with subprocess.Popen(
        [sys.executable, "-m", "symbayes", "verify", "slow.py", "-o", "old.tex"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would ignore it
    ) as process:
        assert process.stderr.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("symbayes: interrupted\n", 130)
    assert (tmp_path / "old.tex").read_text() == "my notes"


def test_prove_imports_nothing_heavy():
    code = "import sys; from symbayes.cli.main import main; main(['prove', 'x + x = 2*x']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"sympy", "numpy", "matplotlib", "latex2mathml", "pytest"}.isdisjoint(loaded)
