"""Hierarchical models and shrinkage"""

import symbayes as sb

POPULATION = "mu[i] ~ Normal(mu0, sigma0), i = 1..m; "
OBSERVATIONS = "x[i,j] ~ Normal(mu[i], sigma), i = 1..m, j = 1..n[i]"
MEANS = "xbar[i] ~ Normal(mu[i], sigma/sqrt(n[i])), i = 1..m"


def weight(i):
    return f"(n[{i}]*sigma0^2/(n[{i}]*sigma0^2 + sigma^2))"


def group_mean(i):
    return f"(Sum(x[{i},j], (j,1,n[{i}]))/n[{i}])"


TOTAL = f"Sum({weight('i')}, (i,1,m))"


@sb.exercise("B12, B13. Shrinkage, for any number of groups")
def shrinkage():
    """With a flat prior on `mu0`, the posterior mean of `mu[k]` is `w[k]*xbar[k] + (1 - w[k])*xbar`. Here
    `w[i] = n[i]*sigma0^2/(n[i]*sigma0^2 + sigma^2)` lies between 0 and 1, and `xbar` is the mean of the groups' means
    with those weights."""
    w, overall = weight("k"), f"Sum({weight('i')}*{group_mean('i')}, (i,1,m))/{TOTAL}"
    mean = f"{w}*{group_mean('k')} + (1 - {w})*{overall}"
    variance = f"{w}*sigma^2/n[k] + (1 - {w})^2*sigma0^2/{TOTAL}"
    model = sb.Model("mu0 ~ Flat(); " + POPULATION + OBSERVATIONS)
    yield model.law("mu[k]", given="x", equals=sb.Normal(mean, f"sqrt({variance})"))
    yield "So each group's mean moves part of the way towards the overall mean, and never all of it."
    yield sb.prove(f"0 < {w} < 1", assume="k in Z, n[k] >= 1, sigma > 0, sigma0 > 0")


@sb.exercise("B15. The hyperparameters' posterior")
def hyperparameters():
    """With `mu[i]` integrated out, the mean `xbar[i]` of a group is normal about `mu0`, with variance
    `sigma0^2 + sigma^2/n[i]`. The posterior of the hyperparameters follows from that."""
    known = ["n[i] >= 1", "sigma > 0"]
    spread = "sqrt(sigma0^2 + sigma^2/n[k])"
    yield sb.Model(POPULATION + MEANS, assume=known).law("xbar[k]", equals=sb.Normal("mu0", spread))
    yield "Given `sigma0`, a flat prior on `mu0` centres it on the weighted mean."
    model = sb.Model("mu0 ~ Flat(); sigma0 ~ HalfFlat(); " + POPULATION + MEANS, assume=known)
    centre = sb.Normal(f"Sum({weight('i')}*xbar[i], (i,1,m))/{TOTAL}", f"sigma0/sqrt({TOTAL})")
    yield model.law("mu0", given=["xbar", "sigma0"], equals=centre)
    yield "Under a flat prior, `sigma0` has a law of no named family, which is proper for three groups or more."
    yield model.law("sigma0", given="xbar", assume="m >= 3")
