"""Bad models are refused with the place named; tables are read as people save them; the command reports both."""

import json
from fractions import Fraction as F

import pytest

import symbayes as sb
from symbayes.cli.main import main

URN = sb.PolyaUrn(1, 1)


def decide(rule, **options):
    return sb.exchangeable(sb.PredictiveRule(rule), **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.PolyaUrn(0, 1), "needs 0 > 0|needs 0 < 0"),
        (lambda: sb.PolyaUrn(1, "-1/2"), "an urn needs"),
        (lambda: sb.PolyaUrn("3/2", 1, reinforcement=-1), "in Z"),
        (lambda: sb.PolyaUrn(1, 1, reinforcement=-2), "reinforcement"),
        (lambda: sb.PolyaUrn("a[1]", 1), "plain name"),
        (lambda: sb.Urn([1]), "two or more"),
        (lambda: sb.PitmanYor(1, 1), "needs"),
        (lambda: sb.ChineseRestaurant(0), "needs"),
        (lambda: sb.exchangeable(sb.PolyaUrn("a", "b"), assume="a < 0"), "cannot hold"),
        (lambda: sb.exchangeable(sb.PolyaUrn("a", "b"), assume="a > 2, a < 1"), "contradict"),
        (lambda: sb.exchangeable(sb.PolyaUrn(2, 1, reinforcement=-1), 4), "only 3 trials"),
        (lambda: sb.exchangeable(URN, 0), "at least 1"),
        (lambda: sb.exchangeable(URN, 2.5), "whole number"),
        (lambda: sb.exchangeable("(s+1)/(n+2)"), "a model of trials"),
        (lambda: sb.exchangeable(URN, 3, groups="AB"), "2 labels"),
        (lambda: decide("s/n"), "undefined at n = 0, s = 0"),
        (lambda: decide("(s+1)/3"), r"gives 4/3, outside \[0, 1\], at n = 3, s = 3"),
        (lambda: decide("1/2 + n/1000"), "at n = 501"),
        (lambda: decide("(s+1)/(n+2)*(n-7)/(n-7)"), "undefined at n = 7"),
        (lambda: decide("(5-s)/(10-n)"), "undefined at n = 10, s = 5"),
        (lambda: decide("(a+s)/(a+b+n)"), "at n = 0, s = 0 when a = .*assumption"),
        (lambda: decide("(a+s)/(2+n)", assume="a > 0"), r"outside \[0, 1\], at n = 0, s = 0 when a ="),
        (lambda: decide("1/(n+2)", assume="n >= 5"), "cannot be assumed"),
        (lambda: decide(lambda n, s: s / n, n=2), "fails at n = 0, s = 0"),
        (lambda: decide(lambda n, s: n + 0.5, n=3), "gives 3/2"),
        (lambda: decide(lambda n, s: 0.1 * 3, n=2), "rounded float"),
        (lambda: decide(lambda n, s: 0.25 if n == 10 and s / n == 0.1 else 0.5, n=11), "n = 10, s = 1: it gave 0.25"),
        (lambda: decide(lambda history: 0.5, n=2), "fails at n = 0, s = 0.*argument"),
        (lambda: decide(lambda n, s: [0.5][n], n=2), "fails at n = 1, s = 0"),
        (lambda: decide({"R": "1/2", "G": "1/3"}), "sum to 1"),
        (lambda: sb.JointTable({"01": "1/2", "10": "1/3"}), "sum to 5/6, not 1"),
        (lambda: sb.JointTable({"0": 0.333, "1": 0.666}), "read exactly"),
        (lambda: sb.JointTable({"01": "3/2", "10": "-1/2"}), "row 10 has the negative"),
        (lambda: sb.JointTable([("01", "1/2"), ((0, 1), "1/2")]), "row 01 is given twice"),
        (lambda: sb.JointTable({"01": "1/2", "1": "1/2"}), "row 1 has length 1"),
        (lambda: sb.JointTable({"01": "1/0"}), "row 01.*undefined"),
        (lambda: sb.JointTable({}), "no rows"),
        (lambda: sb.exchangeable(sb.JointTable({"01": "p", "10": "p"})), "sum to 2\\*p"),
        (lambda: sb.exchangeable(sb.JointTable({"01": "1+p", "10": "-p"}), assume="p > 0"), "row 10 has the negative"),
        (lambda: sb.exchangeable(sb.JointTable({"01": "sqrt(2)", "10": "1-sqrt(2)"})), "row 10 has the negative"),
        (lambda: sb.JointTable.from_counts([1]), "at least two"),
        (lambda: URN.table(3).permute((0, 0, 1)), "each of 0 to 2 once"),
        (lambda: URN.table(30), "at most"),
        (lambda: URN.joint("012"), "2 is not an outcome"),
        (lambda: sb.JointTable({"01": 1}).predictive("1"), "probability 0"),
        (lambda: sb.Mixture(sb.Normal(0, 1)), "prior for a chance"),
        (lambda: sb.Mixture(sb.Atoms([(2, 1)])), "needs"),
        (lambda: sb.same_law(URN, sb.Mixture(sb.Density("z"))), "integral"),
        (lambda: sb.same_law(URN, sb.Mixture(sb.Density("6*z - 2"))), "negative"),
        (lambda: sb.exchangeable(sb.Mixture(sb.Moments("2^k"))), "negative chance"),
        (lambda: sb.same_law(URN, sb.Urn({"H": 1, "T": 1})), "different outcomes"),
        (lambda: sb.max_extension(URN), "give n"),
        (lambda: sb.distance_from_iid(URN.table(2), 3), "only 2 trials"),
        (lambda: sb.probability(URN, "s = 1"), "give n"),
        (lambda: sb.probability(URN, "t[0] = 1"), "numbered 1, 2, 3"),
        (lambda: sb.probability(URN, "t[1] = 1", given="t[2] = 2"), "probability 0"),
        (lambda: sb.expectation(URN, "1/t[1]"), "undefined"),
        (lambda: sb.covariance(URN, 1, 2), r"t\[1\]"),
        (lambda: sb.expectation(sb.Urn({"H": 1, "T": 1}), "t[1]"), "words"),
        (lambda: sb.covariance(URN, "Integral(t[1]*z, (z, 0, 1))", "t[1]", equals=0), "not inside Integral"),
        (lambda: sb.expectation(URN, "Sum(Limit(t[i] + 1/k, k, oo), (i, 1, 2))"), "not inside Limit"),
        (lambda: sb.expectation(URN, "Derivative(x*t[1], x)"), "not inside Derivative"),
        (lambda: sb.probability(URN, "t[2] = 1", assume="t[1] = 1"), "given= takes an event"),
        (lambda: sb.exchangeable(URN, assume="t[1] = 1"), "about the trials"),
        (lambda: sb.probability(URN, "t[2] = 1", n=3, assume="s = 3"), "s is a count"),
        (lambda: sb.expectation(URN, "t[2]", given="s = 1", n=2, equals="s/n"), "depends on the trials"),
        (lambda: sb.expectation(URN, "t[2]", equals="t[1]"), "depends on the trials"),
        (lambda: sb.probability(sb.PolyaUrn("n", 1), "1", n=3, equals="n/(n + 1)"), "rename"),
        (
            lambda: sb.same_law(
                sb.PredictiveRule("a*Abs(s-1)/(Abs(s-1) + a*(n-s)^2)"), sb.PredictiveRule("a"), assume="0 <= a <= 1"
            ),
            "undefined at n = 1, s = 1",
        ),
        (
            lambda: sb.probability(
                sb.PredictiveRule("a*0^s/(0^s + a*0^n + a*(n-s))"), "s < 3", n=3, assume="0 <= a <= 1"
            ),
            "undefined at n = 1, s = 1",
        ),
    ],
)
def test_refused(call, message):
    with pytest.raises(sb.InputError, match=message):
        call()


def test_states_that_are_never_reached_are_not_asked():
    assert decide("s/(n + 1 - 2*s)")
    assert decide(lambda n, s: F(2 - s, 4 - n) if s <= 2 else 1 / 0, n=4)
    assert sb.PredictiveRule("s/(n + 1 - 2*s)").joint("11") == 0


def test_words_for_outcomes():
    table = sb.JointTable({"red green": "1/4", ("green", "red"): "1/4", "red, red": "1/2"})
    assert table.letters == ("green", "red") and sb.exchangeable(table)
    assert table.joint("red") == F(3, 4) and list(table.counts(2, of="red")) == [0, F(1, 2), F(1, 2)]
    assert sb.exchangeable(sb.JointTable({"HHH": 1}))


EXPECTED = sb.JointTable({"001": "1/4", "010": "1/4", "100": "3/8", "000": "1/8"})


@pytest.mark.parametrize(
    "text",
    [
        "001,1/4\n010,1/4\n100,3/8\n000,1/8\n",
        "sequence,probability\n001,0.25\n010,.25\n100,0.375\n000,1/2^3\n",
        "\ufeffMy table\r\n\r\nSeq;P\r\n001;0,25\r\n010;0,25\r\n100;0,375\r\n000;0,125\r\nTotal;1\r\n",
        "t1\tt2\tt3\tp\n0\t0\t1\t25%\n0\t1\t0\t25%\n1\t0\t0\t37.5%\n0\t0\t0\t12.5%\n",
        "probability,outcome,note\n1/4,'001,late\n1/4,'010\n3/8,'100,early\n1/8,'000\n",
        'x,p\n"(0, 0, 1)",1/4\n"(0, 1, 0)",1/4\n"(1, 0, 0)",=3/8\n"(0, 0, 0)",1.25e-1\n',
        ",x,y,z,p\n0,0.0,0.0,1.0,1/4\n1,0.0,1.0,0.0,1/4\n2,1.0,0.0,0.0,3/8\n3,0.0,0.0,0.0,1/8\n",
        "```\nfirst,t2,t3,p\n0,0,1,1/4\n0,1,0,1/4\n1,0,0,3/8\n0,0,0,1/8\n```\n",
        "flips,share\n001,1/4\n010,1/4\n100,3/8\n000,1/8",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (path := tmp_path / "table.csv").write_bytes(text.encode())
    assert sb.JointTable.from_csv(path) == EXPECTED


@pytest.mark.parametrize("header", ["", "sequence,p\n", "x,p\n"])
def test_a_first_row_of_letters_is_no_header(tmp_path, header):
    (path := tmp_path / "table.csv").write_text(header + "HT,p\nTH,p\nHH,1-2*p\n")
    assert sb.JointTable.from_csv(path) == sb.JointTable({"HT": "p", "TH": "p", "HH": "1-2*p"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("01\n10\n", "a sequence and its probability"),
        ("seq,p\n1,1/2\n10,1/2\n", "line 3: .*leading zeros"),
        ("seq,p\n01,1/2\n10,1/4\n01,1/4\n", "line 4: the row 01 is given twice"),
        ("seq,p\n01,3/2\n10,-1/2\n", "line 3: the row 10 has the negative"),
        ("seq,p\n01,1\n10\n", "line 3"),
        ("00\n01,1/2\n10,1/2\n", "line 1"),
        ("seq,p\n01,0,5\n10,0,5\n", "line 2.*quotes"),
        ("seq,p\n01,1/2\n10,(1/2\n", "line 3: in the row 10"),
        ("seq,p\n01,N/A\n10,1\n", "line 2: N/A is not a probability"),
        ("seq,p\n01,02-Jan\n10,1/2\n", "line 2: 02-Jan is a date"),
        ("t1,t2\n0,1\n1,0\n", "no column of probabilities"),
        ("seq,p\nHT,1/2\nth,1/2\n", "line 3: both T and t"),
        ("seq,p\n1.0,1/2\n0.0,1/2\n", "line 2: 1.0 is a number"),
    ],
)
def test_files_that_are_refused(tmp_path, text, message):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(sb.InputError, match=message):
        sb.JointTable.from_csv(path)


def command(capsys, *arguments):
    status = main(["exchangeable", *map(str, arguments), "--format", "json"])
    captured = capsys.readouterr()
    return status, json.loads(captured.out) if status != 2 else captured.err


def test_the_command_on_rules(capsys):
    status, found = command(capsys, "(a+s)/(a+b+n)", "--assume", "a > 0, b > 0")
    assert (status, found["mixing_measure"]["value"]) == (0, "Beta(a, b)")
    status, found = command(capsys, "1/(n+2)")
    assert (status, found["sequences"]) == (1, [[0, 1], [1, 0]])
    status, found = command(capsys, "(5-s)/(10-n)", "-n", 4)
    assert (status, found["max_extension"]["value"]) == (0, 10)
    status, message = command(capsys, "s + 1/2")
    assert status == 2 and "n = 1, s = 1" in message


def test_the_command_on_tables(capsys, tmp_path):
    (path := tmp_path / "table.csv").write_text("HT,1/3\nTH,1/3\nHH,1/6\nTT,1/6\n")
    status, found = command(capsys, path, "--certificate", tmp_path / "proof.json")
    assert (status, found["max_extension"]["value"]) == (0, 4)
    assert sb.recheck(json.loads((tmp_path / "proof.json").read_text()))
    assert command(capsys, path, "--plot", tmp_path / "counts.png")[0] == 0 < (tmp_path / "counts.png").stat().st_size
    path.write_text("0011,1/2\n1100,1/2\n")
    assert [command(capsys, path, *more)[0] for more in ([], ["--groups", "AABB"], ["--markov"])] == [1, 0, 0]
    status, message = command(capsys, tmp_path / "missing.csv")
    assert status == 2 and "missing.csv" in message
