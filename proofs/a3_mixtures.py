"""Mixtures and de Finetti's theorem"""

import symbayes as sb

SHAPES = "a > 0, b > 0"
DENSITY = "z^(a-1)*(1-z)^(b-1)/beta(a, b)"


@sb.exercise("A11. A mixture of iid trials is exchangeable")
def discrete_mixture():
    """Given `z`, the trials are iid with chance `z`. Show that a sequence with sum `s` then has the probability
    `z^s*(1-z)^(n-s)`, and so that a mixture over finitely many values of `z` is exchangeable."""
    s = "Sum(t[i], (i,1,n))"
    yield sb.prove(
        f"Product(z^t[i]*(1-z)^(1-t[i]), (i,1,n)) = z^{s}*(1-z)^(n - {s})",
        assume="0 < z < 1, n in Z, n >= 0, t[i] in {0, 1}",
    )
    yield sb.exchangeable(sb.Mixture(sb.Atoms([("p", "w"), ("q", "1 - w")])), assume="0 < p < q < 1, 0 < w < 1")


@sb.exercise("A12. The Beta density's constant")
def beta_constant():
    """Show that `gamma(a+b)/(gamma(a)*gamma(b))` is the constant that makes `z^(a-1)*(1-z)^(b-1)` a density."""
    return sb.prove("Integral(gamma(a+b)/(gamma(a)*gamma(b))*z^(a-1)*(1-z)^(b-1), (z,0,1)) = 1", assume=SHAPES)


@sb.exercise("A13. The urn is the Beta mixture")
def beta_mixture():
    """Draw a chance `z` from the Beta law with parameters `a` and `b`, and then make iid trials with that chance. Show
    that they have the law of Polya's urn, for every `n`."""
    return sb.same_law(sb.PolyaUrn("a", "b"), sb.Mixture(sb.Beta("a", "b")))


@sb.exercise("A14. The probabilities add up to 1")
def total_probability():
    """There are `binomial(n, s)` sequences with sum `s`. Show that the probabilities of all sequences add up to 1."""
    return sb.prove(
        "Sum(binomial(n, s)*beta(a + s, b + n - s)/beta(a, b), (s,0,n)) = 1", assume=f"{SHAPES}, n in Z, n >= 0"
    )


@sb.exercise("A15. De Finetti's theorem needs an infinite sequence", expect=("proved", "refuted"))
def finite_counterexample():
    """Two trials always differ, and 01 is as likely as 10. Show that they are exchangeable, but are no mixture of iid
    trials."""
    pair = sb.JointTable({"01": "1/2", "10": "1/2"})
    yield sb.exchangeable(pair)
    yield sb.mixing_measure(pair)


@sb.exercise("A16. The chance is the long-run frequency")
def long_run_frequency():
    """Let `S` be the number of ones in `n` trials of the Beta mixture. Show that the mean of `(S/n - Z)^2` is that of
    `Z*(1-Z)/n`, which tends to 0."""
    yield "Given `Z = z`, the count is binomial."
    yield sb.prove(
        "Sum((s/n - z)^2*binomial(n, s)*z^s*(1-z)^(n-s), (s,0,n)) = z*(1-z)/n", assume="0 < z < 1, n in Z, n >= 1"
    )
    yield "Average that over the prior."
    mean = "a*b/(n*(a + b)*(a + b + 1))"
    yield sb.prove(f"Integral(z*(1-z)/n*{DENSITY}, (z,0,1)) = {mean}", assume=f"{SHAPES}, n in Z, n >= 1")
    yield sb.prove(f"Limit({mean}, n, oo) = 0", assume=SHAPES)
