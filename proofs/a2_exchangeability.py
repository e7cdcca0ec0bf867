"""Exchangeability"""

import symbayes as sb

URN = sb.PolyaUrn("a", "b")


@sb.exercise("A7. Equal marginals", expect=("proved",) * 4 + ("refuted",))
def equal_marginals():
    """Show that the two trials of an exchangeable pair have one law. The converse fails for three trials: in the second
    table each trial is a fair coin, but the first two always agree."""
    pair = sb.JointTable({"00": "1 - p - 2*q", "01": "q", "10": "q", "11": "p"})
    yield sb.exchangeable(pair)
    yield "A trial's mean is its chance of a one, so equal means are equal laws."
    yield sb.expectation(pair, "t[1] - t[2]", equals=0)
    yield "Now give each of 000, 001, 110 and 111 the probability `1/4`."
    triple = sb.JointTable(dict.fromkeys(["000", "001", "110", "111"], "1/4"))
    yield sb.expectation(triple, "t[1] - t[3]", equals=0)
    yield sb.expectation(triple, "t[2] - t[3]", equals=0)
    yield sb.exchangeable(triple)


@sb.exercise("A8. Three orders, one probability")
def three_orders():
    """Show that the urn gives 01101, 00111 and 11001 one probability. Then check every permutation of every sequence
    of up to six trials."""
    for sequence in ("01101", "00111", "11001"):
        yield sb.probability(URN, sequence, equals="rf(a, 3)*rf(b, 2)/rf(a + b, 5)")
    yield "A shorter sequence's probability is a sum of those of its continuations, so six trials cover the rest."
    yield sb.exchangeable(URN, n=6)


@sb.exercise("A9. Only the sum matters")
def only_the_sum():
    """Suppose that a sequence's probability depends only on its sum `s`. Show that the trials are exchangeable: for six
    trials, with a symbol `q1`, `q2` and so on for each `s`; and for every `n`, since a swap keeps the sum."""
    sums = ["1 - 6*q1 - 15*q2 - 20*q3 - 15*q4 - 6*q5 - q6", "q1", "q2", "q3", "q4", "q5", "q6"]
    rows = [f"{number:06b}" for number in range(64)]
    yield sb.exchangeable(sb.JointTable({row: sums[row.count("1")] for row in rows}))
    yield "Swaps of neighbours make every permutation. Swap trials `k` and `k + 1`, which leaves the later terms alone:"
    yield sb.prove("Sum(t[i], (i,1,k+1)) = Sum(t[i], (i,1,k-1)) + t[k+1] + t[k]", assume="k in Z, k >= 1")


@sb.exercise("A10. The urn is exchangeable")
def polya_exchangeable():
    """The urn is built trial by trial, with no symmetry in sight. Show that it is exchangeable, for every `n`."""
    return sb.exchangeable(URN)
