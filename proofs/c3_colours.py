"""More outcomes, and weaker symmetries"""

import symbayes as sb


@sb.exercise("C12. Three colours")
def dirichlet_urn():
    """An urn holds `a1`, `a2` and `a3` balls of three colours, and each draw adds `c` more of its colour. Show that it
    is a Dirichlet mixture, for every `n`."""
    urn = sb.Urn(["a1", "a2", "a3"], reinforcement="c")
    return sb.same_law(urn, sb.Mixture(sb.Dirichlet(["a1/c", "a2/c", "a3/c"])))


@sb.exercise("C13. Drawing without replacement", expect=("proved", "refuted"))
def without_replacement():
    """Show that draws without replacement are exchangeable, whatever the urn holds. Are those from 3 ones and 2 zeros a
    mixture of iid trials?"""
    yield sb.exchangeable(sb.PolyaUrn("a", "b", reinforcement=-1))
    yield sb.mixing_measure(sb.PolyaUrn(3, 2, reinforcement=-1))


@sb.exercise("C14. The Chinese restaurant", expect=("proved", "refuted"))
def chinese_restaurant():
    """Each customer joins a table in proportion to its size, or opens a new one in proportion to `theta`. Show that the
    partition is exchangeable, but that the tables' numbers, given in order of opening, are not."""
    yield sb.exchangeable(sb.ChineseRestaurant("theta"))
    yield sb.exchangeable(sb.ChineseRestaurant(1).table(2))


@sb.exercise("C15. The Pitman-Yor process")
def pitman_yor():
    """Now each table gives `d` of its weight to the opening of a new one. Find the probability of a partition."""
    return sb.exchangeable(sb.PitmanYor("d", "theta"))


@sb.exercise("C16. Partial exchangeability", expect=("proved", "refuted"))
def two_groups():
    """Trials 1 and 3 come from one urn, with a one and a zero, and trials 2 and 4 from another, with two ones and a
    zero. Show that they are exchangeable within these groups, but not across them."""

    def chance(seen):
        own = seen[len(seen) % 2 :: 2]
        ones = 1 + len(seen) % 2
        return (ones + sum(own)) / (ones + 1 + len(own)) if own else f"{ones}/{ones + 1}"

    rule = sb.PredictiveRule.from_history(chance)
    yield sb.exchangeable(rule, groups="ABAB")
    yield sb.exchangeable(rule, n=4)


@sb.exercise("C17. Markov exchangeability", expect=("proved", "refuted"))
def markov_urns():
    """Keep one Polya urn for use after a zero, and another for use after a one. Show that a sequence's probability
    depends only on its start and its transitions, although the trials are not exchangeable."""
    chain = sb.MarkovRule({0: sb.PolyaUrn("a", "b"), 1: sb.PolyaUrn("c", "d")}, start={0: 1, 1: 1})
    yield sb.markov_exchangeable(chain)
    yield sb.exchangeable(sb.MarkovRule({0: sb.PolyaUrn(1, 1), 1: sb.PolyaUrn(1, 1)}, start={0: 1, 1: 1}))


@sb.exercise("C18. Questions about any trials")
def exact_questions():
    """For Polya's urn, find the chance that the first trial was a one, given that the tenth is; and the variance of the
    number of ones in three trials."""
    urn = sb.PolyaUrn("a", "b")
    yield sb.probability(urn, "t[1] = 1", given="t[10] = 1", equals="(a + 1)/(a + b + 1)")
    yield sb.covariance(urn, "s", "s", n=3, equals="n*a*b*(a + b + n)/((a + b)^2*(a + b + 1))")
