"""Six statements that are shorthand

An expository paper leaves some conditions to its reader. Each exercise here shows what the letter of a statement
would claim, and then proves what is meant, on an instance.
"""

import symbayes as sb


@sb.exercise("B2. The prior need not have a density", expect=("refuted", "proved"))
def prior_without_density():
    """The representation theorem is written with a prior density. A law with a density has a positive variance, and
    the variance of the mixing law is the chance of two successes less the square of the chance of one. For tosses of
    a fair coin that would need:"""
    yield sb.prove("1/4 - (1/2)^2 > 0")
    yield "Read the density as a measure, and the theorem holds: here the prior is a single atom."
    yield sb.same_law(sb.PredictiveRule("1/2"), sb.Mixture(sb.Atoms([("1/2", 1)])))


@sb.exercise("B5. Independent is not yet exchangeable", expect=("refuted", "proved"))
def independent_trials():
    """Conditionally independent observations are said to be exchangeable. Take two independent trials, with chances
    1/4 and 3/4."""
    yield sb.exchangeable(sb.JointTable({"00": "3/16", "01": "9/16", "10": "1/16", "11": "3/16"}))
    yield "The paper has a random sample in mind, whose members also share one law. Then the statement holds."
    yield sb.exchangeable(sb.Mixture(sb.Atoms([("1/4", "1/2"), ("3/4", "1/2")])))


@sb.exercise("B6. Sufficiency alone does not force normality", expect=("proved", "refuted", "proved"))
def sufficiency():
    """If the mean and variance are sufficient, the sample is said to be normal. But the density of an exponential
    sample depends on its mean alone, so the pair is sufficient there too."""
    size = "n in Z, n >= 1"
    yield sb.prove("Product(r*exp(-r*x[i]), (i,1,n)) = r^n*exp(-r*Sum(x[i], (i,1,n)))", assume=[size, "r > 0"])
    yield "A normal law has no skew, and the exponential has."
    yield sb.prove("Integral((x - 1)^3*exp(-x), (x,0,oo)) = 0")
    yield (
        "What is meant is stronger: on the whole line, all samples with the same mean and variance are equally likely. "
        "A normal sample has that property, since its density holds only the sum and the sum of squares."
    )
    exponent = "(Sum(x[i]^2, (i,1,n)) - 2*mu*Sum(x[i], (i,1,n)) + n*mu^2)/(2*sigma^2)"
    claim = f"Product(exp(-(x[i] - mu)^2/(2*sigma^2)), (i,1,n)) = exp(-{exponent})"
    yield sb.prove(claim, assume=[size, "sigma > 0"])


@sb.exercise("B10. The statistics have a law too", expect=("refuted", "proved"))
def sufficient_factors():
    """The joint law is written as the product of each sequence's law given its sufficient statistic. For one sequence
    of two trials, whose statistic is their sum, those would be probabilities that add up to 1."""
    yield sb.prove("Sum(Sum(1/binomial(2, u + v), (u,0,1)), (v,0,1)) = 1")
    yield "The product is the law given the statistics. With their own law as a factor, the total is 1."
    law = "binomial(2, u + v)*beta(a + u + v, b + 2 - u - v)/beta(a, b)"
    yield sb.prove(f"Sum(Sum({law}/binomial(2, u + v), (u,0,1)), (v,0,1)) = 1", assume="a > 0, b > 0")


@sb.exercise("B11. Exchangeable means are not independent", expect=("refuted", "proved"))
def shared_centre():
    """Exchangeable group means are written as independent given `sigma`. If they share an unknown centre, that would
    say that the first mean tells nothing about the second. In fact their covariance is 1."""
    model = sb.Model("mu0 ~ Normal(0, 1); mu[i] ~ Normal(mu0, sigma), i = 1..m", assume="m >= 2")
    yield model.law("mu[2]", given="mu[1]", equals=sb.Normal(0, "sqrt(1 + sigma^2)"))
    yield "They are independent given the centre as well, as the paper's next formula has it."
    yield model.law("mu[2]", given=["mu[1]", "mu0"], equals=sb.Normal("mu0", "sigma"))


@sb.exercise("B14. A group's posterior uses its own data", expect=("proved", "proved", "refuted", "proved"))
def own_likelihood():
    """Given the hyperparameter `phi`, the posterior of `theta[i]` is written with the likelihood of all the groups.
    Let `phi` be 1/4 or 3/4, and let both groups show a success. That likelihood needs the law of the second group's
    outcome, given the first group's parameter."""
    model = sb.Model(
        "c ~ Bernoulli(1/2); phi = 1/4 + c/2; theta[i] ~ Bernoulli(phi), i = 1..2;"
        "x[i] ~ Bernoulli(1/4 + theta[i]/2), i = 1..2"
    )
    yield model.law("x[2]", data={"theta[1]": 1}, equals=sb.Bernoulli("9/16"))
    yield model.law("x[2]", data={"theta[1]": 0}, equals=sb.Bernoulli("7/16"))
    yield "At `phi = 1/4`, the formula as written gives the chance 9/16."
    data, one, zero = {"c": 0, "x": [1, 1]}, "(3/4)*(1/4)", "(1/4)*(3/4)"
    yield model.law("theta[1]", data=data, equals=sb.Bernoulli(f"{one}*9/16/({one}*9/16 + {zero}*7/16)"))
    yield "Given `phi`, the other groups drop out, and the group's own likelihood gives the right chance."
    yield model.law("theta[1]", data=data, equals=sb.Bernoulli(f"{one}/({one} + {zero})"))
