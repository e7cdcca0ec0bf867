"""Running floating-point code beside an exact formula."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from symbayes.kernel.errors import InputError, Unproved
from symbayes.kernel.evaluate import PRECISIONS, Undefined, precision, value_at
from symbayes.kernel.facts import quantified
from symbayes.kernel.terms import Term, apply, subterms, sym
from symbayes.kernel.values import Inexact
from symbayes.models.distributions import Distribution, Vector
from symbayes.syntax.inputs import Reader
from symbayes.syntax.text import show
from symbayes.testing.points import Point, Region

TINY = 1e-300  # floats lose their digits below this
_NEEDS_THEOREM = frozenset({"Integral", "Limit", "Derivative", "oo"})


@dataclass(frozen=True, repr=False)
class Comparison:
    """The worst of the points that were tried. This is evidence, not proof."""

    points: int
    failures: int  # points outside the tolerance
    arguments: dict[str, Any]
    got: float | Exception
    exact: float
    error: float  # relative

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        call = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        did = "raises" if isinstance(self.got, Exception) else "gives"
        return (
            f"the code is outside the tolerance at {self.failures} of {self.points} points; the worst is {call}\n"
            if self.failures
            else f"the code is within the tolerance at all {self.points} points; the worst is {call}\n"
        ) + f"  the code {did} {self.got!r}\n  the exact value is {self.exact!r} (relative error {self.error:.2g})"


def compare(
    code: Callable[..., Any],
    exact: Any,
    *,
    assume: Any = None,
    arguments: str | Sequence[str] | None = None,
    log: bool = False,
    rtol: float = 1e-9,
    atol: float = 0.0,
    points: int = 300,
    seed: int = 0,
) -> Comparison:
    """Call `code` at boundary and random points that satisfy `assume`, and compare it with `exact`.

    `exact` is a formula, or a law: that stands for its density, at the one argument that is not among its parameters.
    `arguments` names what `code` takes, in order; by default, those are the names in its signature.
    With `log`, the code returns the logarithm. A point passes if the error is at most `atol + rtol * |exact|`.
    """
    if points < 1 or not (0 <= rtol < math.inf and 0 <= atol < math.inf):
        raise InputError("a comparison needs at least one point, and finite tolerances that are not negative")
    names, keywords = _names(code, arguments)
    formula, facts = _problem(exact, assume, names)
    formula = apply("log", formula) if log else formula
    region = Region(formula, facts)
    _check_names(names, formula, region)
    whole = {
        body.args[0].value
        for _, body in map(quantified, facts)
        if body.op == "integer" or (body.op == "member" and all(type(x.value) is int for x in body.args[1:]))
    }
    results = []
    for point in region.points(points, seed):
        inputs = {name: _floated(point[name], name in whole) for name in names}
        wanted, got = _value(formula, point, log, inputs), _called(code, inputs, keywords)
        gap = math.inf if isinstance(got, Exception) or math.isnan(got) else 0 if got == wanted else abs(got - wanted)
        # The error of a logarithm is the relative error of what it is the logarithm of.
        size = max(abs(wanted), 1.0 * log) if math.isfinite(wanted) else 1.0
        results.append((gap / (atol + rtol * size + TINY), gap / (size + TINY), inputs, got, wanted))
    _, error, inputs, got, wanted = max(results, key=lambda result: result[0])
    return Comparison(len(results), sum(result[0] > 1 for result in results), inputs, got, wanted, error)


def assert_matches(code: Callable[..., Any], exact: Any, **options: Any) -> Comparison:
    """As `compare`, but raise AssertionError, with the worst point, if any is outside the tolerance."""
    __tracebackhide__ = True
    comparison = compare(code, exact, **options)
    if not comparison:
        raise AssertionError(repr(comparison))
    return comparison


def _names(code: Callable[..., Any], arguments: str | Sequence[str] | None) -> tuple[list[str], set[str]]:
    """The arguments' names, and those that must be passed by keyword."""
    if arguments is not None:
        return arguments.replace(",", " ").split() if isinstance(arguments, str) else list(arguments), set()
    unknown = InputError('the names of the code\'s arguments cannot be read: give them, as in arguments="k n p"')
    try:
        needed = [p for p in inspect.signature(code).parameters.values() if p.default is p.empty]
    except ValueError:
        raise unknown from None
    if any(p.kind is p.VAR_POSITIONAL for p in needed):
        raise unknown
    return [p.name for p in needed if p.kind is not p.VAR_KEYWORD], {p.name for p in needed if p.kind is p.KEYWORD_ONLY}


def _problem(exact: Any, assume: Any, names: Sequence[str]) -> tuple[Term, tuple[Term, ...]]:
    reader = Reader()
    facts = reader.assumptions(assume)
    if isinstance(exact, Distribution):
        if any(isinstance(term, Vector) for term in exact.terms):
            raise InputError(f"{exact.family} has a vector parameter: compare with its formula instead")
        values = [name for name in names if name not in exact.term().free]
        if len(values) != 1:
            raise InputError(f"the code must take the parameters of {exact} and one value, not {', '.join(names)}")
        x = sym(values[0])
        formula, facts = exact.density_term(x), (*facts, *exact.facts, *exact.conditions, *exact.support.facts(x))
    else:
        formula = reader.expression(exact)
    facts = tuple(dict.fromkeys((*facts, *reader.facts)))
    if formula.ops & _NEEDS_THEOREM:
        from symbayes.questions.claims import evaluate

        verdict = evaluate(formula, assume=facts)
        if verdict.status != "proved":
            raise InputError(f"no closed form was proved for {show(formula)}: {verdict.reason}")
        formula = verdict.answer
    return formula, facts


def _check_names(names: Sequence[str], formula: Term, region: Region) -> None:
    lengths = {name for node in subterms(formula) if "data" in node.ops and node.op in ("Sum", "Product")
               for name in node.args[2].free}  # fmt: skip
    if missing := sorted({name.removesuffix("[]") for name in formula.free} - {*names, *lengths}):
        raise InputError(f"the formula depends on {', '.join(missing)}, but the code takes only {', '.join(names)}")
    if extra := [name for name in names if name not in (*region.symbols, *region.data)]:
        raise InputError(f"the code takes {', '.join(extra)}, which neither the formula nor an assumption mentions")


def _floated(value: Fraction | list[Fraction], whole: bool) -> Any:
    return [_floated(entry, whole) for entry in value] if isinstance(value, list) else (int if whole else float)(value)


def _called(code: Callable[..., Any], inputs: dict[str, Any], keywords: set[str]) -> float | Exception:
    copies = {name: list(value) if isinstance(value, list) else value for name, value in inputs.items()}
    try:
        got = code(*[v for name, v in copies.items() if name not in keywords], **{k: copies[k] for k in keywords})
        # `float` would read a string, and drop the imaginary part of a NumPy number.
        if isinstance(got, str | bytes) or getattr(got, "imag", 0) != 0:
            raise TypeError(f"its result {got!r} is not a real number")
        return float(got)
    except Exception as error:
        return error


def _value(formula: Term, point: Point, log: bool, inputs: dict[str, Any]) -> float:
    """The float nearest to the formula's value."""
    for bits in PRECISIONS[1:]:
        try:
            if log and value_at(formula.args[0], point, bits) == 0:
                return -math.inf
            value = value_at(formula, point, bits)
        except Inexact:
            continue
        except Undefined as failure:
            raise InputError(f"{show(failure.term)} has no value at {inputs}: add an assumption") from None
        except Unproved:
            break
        with precision(bits):
            if type(value) is fmpq or value.rel_accuracy_bits() > 60:
                return float(arb(value))
            if abs(value) < TINY:
                return 0.0
    raise InputError(f"{show(formula)} could not be evaluated at {inputs}: assume a smaller range")
