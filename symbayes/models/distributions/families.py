"""The named families of one real value."""

from __future__ import annotations

from symbayes.models.distributions.base import Distribution


def _from_factorial(moment: str) -> str:
    """E[X^k] from E[X(X-1)...(X-j+1)], through the Stirling numbers."""
    return f"Sum(({moment})*Sum((-1)^(j-i)*binomial(j,i)*i^k, (i,0,j))/factorial(j), (j,0,k))"


def _from_symmetric(centre: str, moment: str) -> str:
    """E[X^k] from E|X - centre|^j, for a law that is symmetric about its centre."""
    return f"Sum(binomial(k,j)*{centre}^(k-j)*(1+(-1)^j)/2*({moment}), (j,0,k))"


class Bernoulli(Distribution):
    """One trial: 1 with probability p, and otherwise 0."""

    names, needs = ("p",), "0 <= p <= 1"
    ends, discrete = ("0", "1"), True
    pdf = "p^x*(1-p)^(1-x)"
    raw_moment = "p + (1-p)*0^k"


class Binomial(Distribution):
    """The number of successes in n independent trials."""

    names, needs = ("n", "p"), "n in Z, n >= 0, 0 <= p <= 1"
    ends, discrete = ("0", "n"), True
    pdf = "binomial(n,x)*p^x*(1-p)^(n-x)"
    raw_moment = _from_factorial("ff(n,j)*p^j")
    identified = "n >= 1, p > 0"


class BetaBinomial(Distribution):
    """A Binomial count whose chance is Beta(a, b)."""

    names, needs = ("n", "a", "b"), "n in Z, n >= 0, a > 0, b > 0"
    ends, discrete = ("0", "n"), True
    pdf = "binomial(n,x)*beta(a+x, b+n-x)/beta(a,b)"
    raw_moment = _from_factorial("ff(n,j)*rf(a,j)/rf(a+b,j)")
    identified = "n >= 2"


class Poisson(Distribution):
    """A count of independent events, with mean `rate`."""

    names, needs = ("rate",), "rate > 0"
    ends, discrete = ("0", "oo"), True
    pdf = "rate^x*exp(-rate)/factorial(x)"
    raw_moment = _from_factorial("rate^j")


class Geometric(Distribution):
    """The number of failures before the first success."""

    names, needs = ("p",), "0 < p <= 1"
    ends, discrete = ("0", "oo"), True
    pdf = "p*(1-p)^x"
    raw_moment = _from_factorial("factorial(j)*((1-p)/p)^j")


class NegativeBinomial(Distribution):
    """The number of failures before success number r, which need not be whole."""

    names, needs = ("r", "p"), "r > 0, 0 < p <= 1"
    ends, discrete = ("0", "oo"), True
    pdf = "gamma(r+x)/(gamma(r)*factorial(x))*p^r*(1-p)^x"
    raw_moment = _from_factorial("rf(r,j)*((1-p)/p)^j")
    identified = "p < 1"


class Beta(Distribution):
    """A chance, with mean a/(a + b)."""

    names, needs = ("a", "b"), "a > 0, b > 0"
    ends = ("0", "1")
    pdf = "x^(a-1)*(1-x)^(b-1)/beta(a,b)"
    raw_moment = "rf(a,k)/rf(a+b,k)"


class Uniform(Distribution):
    """A constant density between two ends."""

    names, needs = ("low", "high"), "low < high"
    ends, closed = ("low", "high"), True
    pdf = "1/(high-low)"
    raw_moment = "(high^(k+1)-low^(k+1))/((k+1)*(high-low))"


class Pareto(Distribution):
    """A power law above `scale`."""

    names, needs = ("scale", "shape"), "scale > 0, shape > 0"
    ends, closed = ("scale", "oo"), True
    pdf = "shape*scale^shape/x^(shape+1)"
    raw_moment, moment_needs = "shape*scale^k/(shape-k)", "k < shape"


class Exponential(Distribution):
    """A waiting time, with mean 1/rate."""

    names, needs = ("rate",), "rate > 0"
    ends, closed = ("0", "oo"), True
    pdf = "rate*exp(-rate*x)"
    raw_moment = "factorial(k)/rate^k"


class Gamma(Distribution):
    """A positive value, with mean shape/rate."""

    names, needs = ("shape", "rate"), "shape > 0, rate > 0"
    ends = ("0", "oo")
    pdf = "rate^shape/gamma(shape)*x^(shape-1)*exp(-rate*x)"
    raw_moment = "rf(shape,k)/rate^k"


class InverseGamma(Distribution):
    """The reciprocal of a Gamma(shape, scale) value."""

    names, needs = ("shape", "scale"), "shape > 0, scale > 0"
    ends = ("0", "oo")
    pdf = "scale^shape/gamma(shape)*x^(-shape-1)*exp(-scale/x)"
    raw_moment, moment_needs = "scale^k/ff(shape-1,k)", "k < shape"


class Normal(Distribution):
    """The normal law, by its mean and standard deviation."""

    names, needs = ("mean", "sd"), "sd > 0"
    pdf = "exp(-(x-mean)^2/(2*sd^2))/(sd*sqrt(2*pi))"
    raw_moment = _from_symmetric("mean", "sd^j*2^(j/2)*gamma((j+1)/2)/sqrt(pi)")


class StudentT(Distribution):
    """Student's t law, shifted and scaled."""

    names, needs = ("df", "location", "scale"), "df > 0, scale > 0"
    pdf = "gamma((df+1)/2)/(gamma(df/2)*sqrt(df*pi)*scale)*(1+(x-location)^2/(df*scale^2))^(-(df+1)/2)"
    raw_moment = _from_symmetric("location", "scale^j*df^(j/2)*gamma((j+1)/2)*gamma((df-j)/2)/(sqrt(pi)*gamma(df/2))")
    moment_needs = "k < df"


class Flat(Distribution):
    """The improper prior 1 on the line."""

    proper, pdf = False, "1"


class HalfFlat(Distribution):
    """The improper prior 1 on x > 0."""

    proper, pdf, ends = False, "1", ("0", "oo")


class LogFlat(Distribution):
    """The improper prior 1/x on x > 0."""

    proper, pdf, ends = False, "1/x", ("0", "oo")
