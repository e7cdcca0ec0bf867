"""Which learning rules are exchangeable, and their priors"""

from fractions import Fraction

import symbayes as sb


@sb.exercise("C1. Friedman's urn", expect="refuted")
def friedman_urn():
    """Start with one ball of each colour. After each draw add `c` balls of its colour and `d` of the other. Are the
    trials exchangeable?"""
    return sb.exchangeable(sb.PredictiveRule("(1 + c*s + d*(n - s))/(2 + (c + d)*n)"), assume="c > 0, d > 0")


@sb.exercise("C2. States that are never reached")
def unreached_states():
    """This rule starts from the chance 1. Swapping two trials would change their probability after a zero. Show that
    this does not matter."""
    return sb.exchangeable(sb.PredictiveRule("1 - (n - s)^2/(n^2 + 3)"))


@sb.exercise("C3. A rule with a short memory", expect=("proved", "refuted"))
def short_memory():
    """The first trial is fair, and each later one repeats the last with chance `2/3`. Show that two trials are
    exchangeable, and three are not."""
    rule = sb.PredictiveRule.from_history(lambda seen: Fraction(1 + seen[-1], 3) if seen else Fraction(1, 2))
    yield sb.exchangeable(rule, n=2)
    yield sb.exchangeable(rule, n=3)


@sb.exercise("C4. The prior behind shrinkage")
def shrinkage_prior():
    """A forecaster counts the guess `mu` as if it were `k` trials. Which prior does that amount to?"""
    return sb.mixing_measure(sb.PredictiveRule("(k*mu + s)/(k + n)"), assume="0 < mu < 1, k > 0")


@sb.exercise("C5. Two coins in disguise")
def two_coins():
    """Show that this rule tosses one of two coins, chosen once, and find them."""
    return sb.mixing_measure(sb.PredictiveRule("(3^(n - s) + 3^(s + 1))/(4*(3^(n - s) + 3^s))"))


@sb.exercise("C6. A rational rule whose prior is not a Beta")
def tilted_prior():
    """Find the prior behind this rule. It is a polynomial density."""
    return sb.mixing_measure(sb.PredictiveRule("(s + 1)*(n + s + 5)/((n + 3)*(n + s + 3))"))


@sb.exercise("C7. Three moments are not enough", expect=("proved", "refuted"))
def three_moments():
    """Simpson's weights integrate cubics exactly. Show that as a prior they give Laplace's rule for three trials, but
    not for four."""
    laplace = sb.PredictiveRule("(s + 1)/(n + 2)")
    simpson = sb.Mixture(sb.Atoms([(0, "1/6"), ("1/2", "2/3"), (1, "1/6")]))
    yield sb.same_law(laplace, simpson, n=3)
    yield sb.same_law(laplace, simpson)
