"""The pytest plugin, from a wheel installed into another project."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from xml.etree import ElementTree

import pytest

FILES = {
    "test_library.py": """
import symbayes as sb
from scipy.special import beta, comb
from scipy.stats import betabinom
from sheet import holds

LAW = sb.BetaBinomial("n", "a", "b")

def test_scipy():
    sb.assert_matches(betabinom.pmf, LAW, arguments="k n a b")

def test_off_by_one():
    sb.assert_matches(lambda k, n, a, b: comb(n, k) * beta(k + a, n - k + b + 1) / beta(a, b), LAW)

def test_false_claim():
    assert sb.prove("Sum(k, (k,1,n)) = n*(n-1)/2", assume="n in Z, n >= 0")

def test_undecided_is_not_false():
    assert not sb.prove("x + x = 2*x", timeout=1e-9)

def test_bad_input():
    assert sb.prove("x +* 2 = 1")
""",
    "sheet.py": """
import symbayes as sb

@sb.exercise("True")
def holds():
    return sb.prove("x + x = 2*x")

@sb.exercise("False")
def slips():
    return sb.prove("x + x = x^2")
""",
    "script.py": "raise RuntimeError('not an exercise file')",
    "good.md": "$$(a + 1)^2 = a^2 + 2a + 1$$\n",
    "paper.tex": "\\begin{align*}\n(a + 1)^2 - 1 &= a^2 + 2a + 1 - 1 \\\\\n&= a(a + 1).\n\\end{align*}\n",
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A Python that has symbayes from a fresh wheel, and borrows only its dependencies from this one."""
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, Path(__file__).parents[2]]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(folder / "env", symlinks=os.name == "posix")
    places = sysconfig.get_paths("venv", {"base": folder / "env", "platbase": folder / "env"})
    program = Path(places["scripts"], "python")
    install = [sys.executable, "-m", "pip", "--python", program, "install", "--no-deps", "--no-index"]
    subprocess.run([*install, *folder.glob("*.whl")], check=True, capture_output=True)
    Path(places["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return program


def run_pytest(python, project, *options):
    """Each test's name, with its failure's text or None."""
    for name, text in FILES.items():
        (project / name).write_text(text)
    run = subprocess.run(
        [python, "-m", "pytest", "--junitxml=out.xml", *options], cwd=project, capture_output=True, text=True
    )
    assert run.returncode == 1, run.stdout + run.stderr
    cases = list(ElementTree.parse(project / "out.xml").iter("testcase"))
    results = {f"{case.get('classname')}:{case.get('name')}": case.findtext("failure") for case in cases}
    assert len(results) == len(cases)
    return results


@pytest.mark.parametrize("workers", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_a_project_s_tests_exercises_and_documents(python, tmp_path, workers):
    results = run_pytest(python, tmp_path, "--symbayes-documents", *workers)
    said = {
        "test_library:test_off_by_one": "the worst is k=",
        "test_library:test_false_claim": "refuted: at n = 1, the left side is 1 and the right side is 0",
        "test_library:test_undecided_is_not_false": "undecided",
        "test_library:test_bad_input": "column 4",
        "sheet:slips": "expected proved, but it is refuted",
        "paper.tex:steps": "paper.tex:3: refuted",
    }
    assert results.keys() - said.keys() == {"test_library:test_scipy", "sheet:holds", "good.md:steps"}
    for name, failure in results.items():
        assert (said[name] in failure and "symbayes/" not in failure) if name in said else failure is None, failure


def test_documents_are_collected_only_on_request_and_a_named_file_only_once(python, tmp_path):
    assert sorted(run_pytest(python, tmp_path, "-k", "not test_")) == ["sheet:holds", "sheet:slips"]
    assert sorted(run_pytest(python, tmp_path, "sheet.py")) == ["sheet:holds", "sheet:slips"]


def test_the_plugin_loads_nothing_heavy(python, tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test():\n    assert 'symbayes.pytest_plugin' in sys.modules\n"
        "    assert {'flint', 'sympy', 'symbayes.kernel'}.isdisjoint(sys.modules)"
    )
    subprocess.run([python, "-m", "pytest"], cwd=tmp_path, check=True, capture_output=True)


def test_the_wheel_holds_the_exercises_and_the_font(python, cli, tmp_path):
    where = subprocess.check_output([python, "-c", "import symbayes.discovery as d; print(d.bundled())"], text=True)
    assert Path(where.strip()).is_relative_to(python.parents[1])
    cli("verify", "-o", "here.html")
    subprocess.run([python.with_name("symbayes"), "verify", "-o", "there.html"], check=True)
    assert (tmp_path / "there.html").read_bytes() == (tmp_path / "here.html").read_bytes()
