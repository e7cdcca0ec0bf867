"""A normal sample with unknown mean and spread"""

import symbayes as sb

MEAN = "Sum(x[j], (j,1,n))/n"
VARIANCE = f"Sum((x[i] - {MEAN})^2, (i,1,n))/n"

sample = sb.Model(
    "mu ~ Flat(); sigma ~ LogFlat(); x[i] ~ Normal(mu, sigma), i = 1..n; y ~ Normal(mu, sigma)",
    assume=["n >= 2", f"{VARIANCE} > 0"],
)


@sb.exercise("B7. The sum of squares")
def sum_of_squares():
    """The squared distances from `mu` add up to `n*s^2 + n*(xbar - mu)^2`, where `xbar` is the sample's mean and
    `s^2` its variance with divisor `n`."""
    return sb.prove(f"Sum((x[i] - mu)^2, (i,1,n)) = n*({VARIANCE}) + n*({MEAN} - mu)^2", assume="n in Z, n >= 1")


@sb.exercise("B8. The mean is Student t")
def student_mean():
    """Under the reference prior `1/sigma`, the mean has a Student t law with `n - 1` degrees of freedom, location
    `xbar` and scale `s/sqrt(n - 1)`. This needs two observations that differ."""
    return sample.law("mu", given="x", equals=sb.StudentT("n - 1", MEAN, f"sqrt({VARIANCE})/sqrt(n - 1)"))


@sb.exercise("B9. The next observation is Student t")
def student_prediction():
    """Under the same prior, a further observation has the same law but for its scale, `s*sqrt((n + 1)/(n - 1))`."""
    return sample.law("y", given="x", equals=sb.StudentT("n - 1", MEAN, f"sqrt({VARIANCE})*sqrt((n + 1)/(n - 1))"))


@sb.exercise("One observation is not enough", expect="refuted")
def one_observation():
    """With a single observation, the reference posterior is improper."""
    return sb.Model("mu ~ Flat(); sigma ~ LogFlat(); x ~ Normal(mu, sigma)").law("mu", given="x")
