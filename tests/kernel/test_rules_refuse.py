"""Each rule refuses the step that would let a false claim through."""

import pytest

from symbayes.kernel import refutation
from symbayes.kernel.context import Context
from symbayes.kernel.errors import Unproved
from symbayes.kernel.rules import calculus, logic, ranges
from symbayes.kernel.terms import OO, ZERO, num
from symbayes.kernel.theorem import Theorem
from symbayes.syntax.inputs import Reader
from symbayes.syntax.parse import parse_claim as claim
from symbayes.syntax.parse import parse_expression as term


def given(assume=None):
    return Context.empty().assume(*Reader().assumptions(assume))


def foreign_premise():
    root = given()
    return logic.chain(root, logic.algebra(root.assume(claim("x > 0")), term("Abs(x)"), term("x")))


def broken_chain():
    root = given()
    return logic.chain(root, logic.algebra(root, term("x+x"), term("2*x")), logic.algebra(root, term("y"), term("y+0")))


def one_case_twice():
    root = given()
    proof = logic.decide(root.assume(claim("x > 0")), claim("Abs(x) = x"))
    return logic.split(root, claim("x > 0"), proof, proof)


def captured_variable():
    context = given("k = 1")
    return logic.under(context, term("Sum(k,(k,1,3))"), "k", logic.algebra(context, term("k"), term("1")))


def induction_from_too_high():
    context, goal = given("n in Z, n >= 0"), claim("n > 0")
    inside, step = logic.induction_step(context, goal, "n", num(1), "m", 1)
    return logic.induct(
        context, goal, "n", num(1), "m", logic.decide(inside, step), logic.decide(context, claim("1 > 0"))
    )


def opposite_roots():
    root = given()
    return logic.roots(root, claim("x = -x"), logic.decide(root, claim("x^2 = (-x)^2")))


REFUSED = {
    "a hidden pole": lambda: logic.decide(given(), claim("x/x = 1")),
    "a root of unknown sign": lambda: logic.decide(given(), claim("sqrt(x^2) = x")),
    "a gamma that is always at its pole": lambda: logic.decide(
        given(), claim("gamma(Abs(x)-x+1)*gamma(Abs(x)+x+1) = 0")
    ),
    "a step that hides a pole": lambda: logic.algebra(given(), term("x/x"), term("1")),
    "a premise from other assumptions": foreign_premise,
    "a broken chain": broken_chain,
    "one case twice": one_case_twice,
    "a captured variable": captured_variable,
    "an induction that starts too high": induction_from_too_high,
    "squares of opposite numbers": opposite_roots,
    "anything from consistent facts": lambda: logic.absurd(given("x > 0"), claim("1 = 2")),
    "a coefficient that moves": lambda: ranges.linear(given(), term("Sum(k*k,(k,1,3))"), ((term("k"), term("k")),)),
    "a shift by a fraction": lambda: ranges.reindex(given(), term("Sum(k,(k,1,3))"), term("1/2"), 1),
    "a swap of two series": lambda: ranges.swap(given(), term("Sum(x[i,j],(j,1,oo),(i,1,oo))")),
    "an entry outside its conditions": lambda: calculus.table(
        given("a > -1"), "beta", (term("a"), num(1), ZERO, num(1)), "x"
    ),
    "an antiderivative across a pole": lambda: calculus.antiderivative(
        given(), term("Integral(1/x^2,(x,-1,1))"), "x", term("-1/x"), num(-2)
    ),
    "a derivative at a kink": lambda: calculus.differentiate(given(), term("Derivative(Abs(x),x)")),
    "a limit from one side only": lambda: calculus.limit(given(), term("Limit(Abs(x)/x,x,0)"), num(1)),
    "a limit that fails at one parameter": lambda: calculus.limit(
        given("s >= 0"), term("Limit(n*s/(1+n*s),n,oo)"), num(1)
    ),
    "a change that is not monotone": lambda: calculus.change_variable(
        given(), term("Integral(x,(x,1,4))"), term("Integral(u^2,(u,-1,2))")
    ),
    "divergence of a convergent series": lambda: calculus.diverges(
        given(), term("Sum(1/(k*log(k)^2),(k,2,oo))"), OO, 1
    ),
    "a witness outside the assumptions": lambda: refutation.refute(
        given("x > 0"), claim("Abs(x) = x"), (("x", (), -1),)
    ),
    "data that fail at an unlisted index": lambda: refutation.refute(
        given("x[i] > 0"), claim("x[1] = 2"), (("x[]", (), 0), ("x[]", (1,), 1))
    ),
    "a difference within rounding": lambda: refutation.refute(given(), claim("sqrt(2)^2 = 2"), ()),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    with pytest.raises(Unproved):
        REFUSED[name]()


def test_only_a_rule_makes_a_theorem():
    with pytest.raises(TypeError):
        Theorem()


def test_a_step_to_an_undefined_term_proves_nothing():
    context, goal = given("n in Z, n >= 0"), claim("Sum(1/n,(i,1,n)) = 1")
    step = ranges.linear(context, goal.args[0], ((term("1/n"), num(1)),))
    with pytest.raises(Unproved):
        logic.decide(context, logic.rewrite(context, goal, step).right)
