"""Learning from exchangeable trials"""

import symbayes as sb

COUNTS = "a > 0, b > 0, n in Z, s in Z, 0 <= s <= n"
POSTERIOR = "z^(a+s-1)*(1-z)^(b+n-s-1)/beta(a + s, b + n - s)"


def joint(ones: str, zeros: str) -> str:
    return f"(beta(a + {ones}, b + {zeros})/beta(a, b))"


@sb.exercise("B1. The predictive is a ratio of joints")
def ratio_of_joints():
    """Divide the Beta mixture's probability of a sequence followed by a one by that of the sequence itself. Show that
    the ratio is the urn's rule."""
    return sb.prove(f"{joint('s + 1', 'n - s')}/{joint('s', 'n - s')} = (a + s)/(a + b + n)", assume=COUNTS)


@sb.exercise("B3. The posterior is a Beta law")
def beta_posterior():
    """By Bayes' theorem the posterior density is likelihood times prior, divided by its integral. Show that after `s`
    ones in `n` trials it is the Beta density with parameters `a + s` and `b + n - s`."""
    product = "{0}^s*(1-{0})^(n-s)*{0}^(a-1)*(1-{0})^(b-1)/beta(a, b)".format
    return sb.prove(f"({product('z')})/Integral({product('u')}, (u,0,1)) = {POSTERIOR}", assume=f"{COUNTS}, 0 < z < 1")


@sb.exercise("B4. The posterior gives the same predictive")
def posterior_predictive():
    """Average the chance `z` of a one over the posterior. Show that this is the urn's rule again."""
    return sb.prove(f"Integral(z*{POSTERIOR}, (z,0,1)) = (a + s)/(a + b + n)", assume=COUNTS)
