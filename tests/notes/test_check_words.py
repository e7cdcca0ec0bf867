"""What the words around a formula do to its verdict. Each case has a control without those words."""

import pytest

import symbayes as sb

CROSS = r"$$Q = \sum_{i=1}^n (z_i - c)^2 = \sum_{i=1}^n z_i^2 + nc^2$$"
VARIANCE = r"$$v = \frac{a}{a+b}\cdot\frac{b}{a+b} = \frac{a^2}{(a+b)^2}$$"
CASE = r"For $a = b$ the mean is $$m = \frac{a}{a+b} = \frac12.$$ "


@pytest.fixture
def status(tmp_path):
    def last(text):
        (tmp_path / "notes.md").write_text(text)
        return sb.check(tmp_path / "notes.md").steps[-1].status

    return last


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("The covariates are centred, hence", CROSS),
        ("The data are standardised, so", CROSS),
        ("On the unit circle,", "$$r = x^2 + 2xy + y^2 = 1 + 2xy$$"),
        ("When the two variances are equal,", r"$$w = \frac{sx + ty}{s+t} = \frac{s(x+y)}{s+t}$$"),
        ("The chances sum to one, so", "$$S = (u+v)u + (u+v)v = u + v$$"),
        ("By exchangeability,", r"$$M = \sum_{i=1}^n \mu_i = n\mu_1$$"),
        ("Working modulo 2,", "$$s = (x+y)^2 = x^2 + y^2$$"),
        ("Relabelling the shape,", r"$$I = \int_0^\infty x^a e^{-x} dx = \Gamma(a)$$"),
        ("It is tempting to write", r"$$L = \log(a+b) = \log a + \log b$$"),
        ("For even $n$,", "$$y = (-1)^n x^n + x^n = 2x^n$$"),
        ("With $x$ negative,", r"$$y = x\sqrt{x^2} = -x^2$$"),
    ],
)
def test_a_premise_in_words_prevents_a_false_alarm(status, words, step):
    assert status(f"{words} {step}") in ("proved", "undecided")
    assert status(f"Hence {step}") == "refuted"


def test_a_plain_slip_is_still_found_after_a_premise(status):
    assert status("The variances are equal, so $$w = (s+t)^2 = s^2 - 2st + t^2$$") == "refuted"


def test_a_parity_is_kept_in_the_counterexample(status):
    assert status("For odd $n$, $$y = (-1)^n x^n + x^n = 2x^n$$") == "refuted"


def test_words_can_end_a_definition(status):
    first, step = "Let $s = a + b$. $$u = s - a = b.$$ ", "$$w = s^2 + ab = a^2 - ab + b^2$$"
    assert status(first + "From now on $s$ denotes the difference, so " + step) == "undecided"
    assert status(first + "As $s$ denotes the total, " + step) == "refuted"


def test_a_special_case_proves_nothing_outside_it(status):
    assert status(CASE + "Also " + VARIANCE) == "proved"
    assert status(CASE + "In general, " + VARIANCE) == "refuted"
    assert status(CASE + "\n\n# Next\n\n" + VARIANCE) == "undecided"
    assert status(VARIANCE + " As an example take $a = b$.") == "refuted"
    assert status(VARIANCE + " where $a = b$.") == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"For $x \in \mathbb{R}$, $$r = \sqrt{x^2} = x$$",
        r"For any real $x$, $$r = \sqrt{x^2} = x$$",
        r"$$r = \sqrt{x^2} = x$$ for all real $x$.",
        r"$$r = \sqrt{x^2} = x \quad \text{for all real } x$$",
    ],
)
def test_a_claim_for_all_reals_is_not_proved_on_half_of_them(status, text):
    assert status(text) in ("undecided", "refuted")
    assert status(text.replace("= x", "= |x|")) == "proved"
