"""Finite exchangeability"""

import symbayes as sb


@sb.exercise("C8. How far a pair extends")
def longest_extension():
    """Two exchangeable trials have mean `1/10` and correlation `-1/18`. The variance of a sum allows them to be part of
    19 exchangeable trials. Show that the most is in fact 16."""
    return sb.max_extension(sb.JointTable.from_counts(["161/200", "19/100", "1/200"]))


@sb.exercise("C9. A Hankel certificate")
def hankel_certificate():
    """In four exchangeable trials each number of ones is equally likely. Show that they extend to every length."""
    return sb.max_extension(sb.JointTable.from_counts(["1/5"] * 5))


@sb.exercise("C10. Urns in place of a prior")
def urns_for_a_prior():
    """Three trials are uniform on the sequences with an even sum. Write them as a mixture of urns that are emptied in
    random order."""
    return sb.urn_mixture(sb.JointTable(dict.fromkeys(["000", "011", "101", "110"], "1/4")))


@sb.exercise("C11. Close to an iid mixture")
def diaconis_freedman():
    """An urn holds 13 ones and 39 zeros, like the hearts in a pack of cards. How far are three draws without
    replacement from three draws with it?"""
    return sb.distance_from_iid(sb.PolyaUrn(13, 39, reinforcement=-1), 3)
