"""Polya's urn"""

import symbayes as sb

URN = sb.PolyaUrn("a", "b")
SHAPES = "a > 0, b > 0"
COUNTS = f"{SHAPES}, n in Z, s in Z, 0 <= s <= n"


@sb.exercise("A1. The urn's rule")
def urn_rule():
    """An urn holds `a` ones and `b` zeros, and each ball that is drawn goes back with another like it. Show that after
    `s` ones in `n` trials the chance of a one is `(a+s)/(a+b+n)`. With `a = b = 1`, find the chance that the first
    trial is a one, and that the second is a one if the first was not."""
    yield sb.same_law(URN, sb.PredictiveRule("(a+s)/(a+b+n)"))
    yield sb.probability(sb.PolyaUrn(1, 1), "t[1] = 1", equals="1/2")
    yield sb.probability(sb.PolyaUrn(1, 1), "t[2] = 1", given="t[1] = 0", equals="1/3")


@sb.exercise("A2. How far one trial moves the forecast")
def one_trial():
    """Let `c = a + b`. Show that a first trial `t` moves the forecast by `(t - a/c)/(c + 1)`, and that this tends to 0
    as `c` grows while the first forecast `p = a/c` stays as it is."""
    yield sb.prove("(a + t)/(a + b + 1) - a/(a + b) = (t - a/c)/(c + 1)", assume=f"{SHAPES}, c = a + b, t in {{0, 1}}")
    yield sb.prove("Limit((t - p)/(c + 1), c, oo) = 0", assume="0 < p < 1, t in {0, 1}")


@sb.exercise("A3. The forecast follows the frequency")
def forecast_and_frequency():
    """For `n >= 1`, find the gap between the forecast and the frequency `s/n`. Show that its size is at most
    `m/(a + b + n)`, where `m` is the larger of `a` and `b`, or any number above both."""
    gap = "(a + s)/(a + b + n) - s/n"
    yield sb.prove(f"{gap} = (a - (a + b)*s/n)/(a + b + n)", assume=f"{COUNTS}, n >= 1")
    yield "As `s/n` runs from 0 to 1, the numerator falls from `a` to `-b`."
    yield sb.prove(f"-m/(a + b + n) <= {gap} <= m/(a + b + n)", assume=f"{COUNTS}, n >= 1, a <= m, b <= m")


@sb.exercise("A4. The urn's joint law")
def polya_joint():
    """Multiply the urn's conditionals for any outcomes `t[i]`, each 0 or 1, in any order. Show that the product is
    `beta(a + s, b + n - s)/beta(a, b)`, where `s = Sum(t[i], (i,1,n))`."""
    before, s = "Sum(t[j], (j,1,i-1))", "Sum(t[i], (i,1,n))"
    one, zero = f"(a + {before})/(a + b + i - 1)", f"(b + i - 1 - {before})/(a + b + i - 1)"
    return sb.prove(
        f"Product(({one})^t[i] * ({zero})^(1 - t[i]), (i,1,n)) = beta(a + {s}, b + n - {s})/beta(a, b)",
        assume=f"{SHAPES}, n in Z, n >= 0, t[i] in {{0, 1}}",
    )


@sb.exercise("A5. The joint law in factorials")
def factorial_form():
    """Show that `gamma(n + 1)` is `1*2*3` and so on up to `n`. Then write the joint law in factorials, for whole `a`
    and `b`."""
    yield sb.prove("Product(i, (i,1,n)) = gamma(n + 1)", assume="n in Z, n >= 0")
    yield sb.prove(
        "beta(a + s, b + n - s)/beta(a, b)"
        " = (a + b - 1)! * (a + s - 1)! * (b + n - s - 1)! / ((a - 1)! * (b - 1)! * (a + b + n - 1)!)",
        assume=f"a in Z, b in Z, {COUNTS}",
    )


@sb.exercise("A6. The trials are dependent", expect=("proved", "proved", "refuted"))
def dependence():
    """Find the covariance of the first two trials, and show that it is positive."""
    yield sb.covariance(URN, "t[1]", "t[2]", equals="a*b/((a + b)^2*(a + b + 1))")
    yield sb.prove("a*b/((a + b)^2*(a + b + 1)) > 0", assume=SHAPES)
    yield sb.independent(URN, "t[1]", "t[2]")
