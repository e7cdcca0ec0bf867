"""A true claim put to SymPy and to Maxima, as a competent user of each would: cheap strategies before costly ones."""

import multiprocessing
import resource
import time
from typing import Any

import sympy

from benchmarks.timing import maxima_seconds
from symbayes.kernel.terms import Term, subterms
from symbayes.syntax.to_sympy import to_sympy


def _plain(facts: tuple[Term, ...]) -> list[Term]:
    return [link for fact in facts for link in (_plain(fact.args) if fact.op == "forall" else [fact])]


def _integers(claim: Term, facts: tuple[Term, ...]) -> set[str]:
    declared = {fact.args[0].value for fact in _plain(facts) if fact.op in ("integer", "member")}
    return declared | {node.value for node in subterms(claim) if node.op in ("Sum", "Product")}


def _symbols(claim: Term, facts: tuple[Term, ...]) -> dict[str, Any]:
    known: dict[str, dict[str, bool]] = {name: {"integer": True} for name in _integers(claim, facts)}
    for fact in _plain(facts):
        if fact.op in ("lt", "le") and fact.args[0].op == "num" and fact.args[1].op in ("sym", "data"):
            strict = fact.op == "lt" or fact.args[0].value > 0
            known.setdefault(fact.args[1].value, {})["positive" if strict else "nonnegative"] = True
    kinds = {"sym": sympy.Symbol, "data": sympy.IndexedBase}
    named = [node for node in subterms(claim) if node.op in kinds]
    return {node.value: kinds[node.op](node.value, real=True, **known.get(node.value, {})) for node in named}


def sympy_accepts(claim: Term, facts: tuple[Term, ...]) -> bool:
    symbols = _symbols(claim, facts)
    sides = [to_sympy(side, symbols) for side in claim.args]
    for hints in ({"meijerg": True}, {}) if "Integral" in claim.ops else ({},):
        left, right = (side.doit(**hints) for side in sides)
        gap = left - right
        if (
            gap == 0
            or (gap.is_rational_function() and sympy.cancel(gap) == 0)
            or sympy.gammasimp(gap.rewrite(sympy.gamma)) == 0
            or sympy.simplify(gap) == 0
            or sympy.simplify((left / right).rewrite(sympy.gamma)) == 1
            or sympy.simplify(sympy.expand(sympy.expand_func(gap)).doit()) == 0
        ):
            return True
    return False


def time_sympy(claim: Term, facts: tuple[Term, ...], cap: int) -> float | None:
    """One attempt in a forked child, so that a hang can be ended and no cache carries over."""
    reader, writer = multiprocessing.Pipe(duplex=False)

    def attempt() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (cap, cap))
        sympy.core.cache.clear_cache()
        start = time.process_time()
        try:
            accepted = sympy_accepts(claim, facts)
        except Exception:  # any failure of SymPy's is a claim not proved
            accepted = False
        writer.send(time.process_time() - start if accepted else None)

    child = multiprocessing.get_context("fork").Process(target=attempt)
    child.start()
    child.join()
    return reader.recv() if reader.poll() else None


_SPELLINGS = {
    "pi": "%pi", "oo": "inf", "neg": "(-{0})", "div": "({0}/{1})", "pow": "({0}^{1})", "Abs": "abs({0})",
    "rf": "pochhammer({0},{1})", "ff": "pochhammer({0}-{1}+1,{1})", "digamma": "psi[0]({0})",
    "Sum": "sum({0},{name},{1},{2})", "Product": "product({0},{name},{1},{2})",
    "Integral": "integrate({0},{name},{1},{2})", "Limit": "limit({0},{name},{1})", "Derivative": "diff({0},{name})",
    "lt": "{0}<{1}", "le": "{0}<={1}", "ne": "notequal({0},{1})", "eq": "equal({0},{1})",
}  # fmt: skip
# `retrieve` answers Maxima's questions in the usual way: positive, nonzero, not an integer.
_SETUP = """:lisp (defun retrieve (question flag) (let ((q (format nil "~a" question))) \
(cond ((search "positive" q) '$pos) ((search "nonzero" q) '$nonzero) ((search "negative" q) '$neg) (t '$no))))
gammas(e) := makegamma(subst(pochhammer=lambda([x,k], gamma(x+k)/gamma(x)), e))$
tidy(e) := radcan(minfactorial(makefact(gammas(e))))$
products(e) := scanmap(lambda([u], if not mapatom(u) and op(u) = nounify(product)
  then simplify_product(u) else u), e, bottomup)$
works(test) ::= buildq([test], errcatch(is(test)) = [true])$
same(l, r) := works(ratsimp(l-r) = 0) or works(tidy(l-r) = 0) or works(tidy(l/r) = 1)
  or works(radcan(factcomb(tidy(l/r))) = 1) or works(radcan(logcontract(l-r)) = 0)$
"""
_SUMS = """or works(same(simplify_sum(l), simplify_sum(r))) or works(same(simplify_sum(factor(gammas(l))), r))
  or works(same(products(l), products(r)))
  or works(same(ev(expand(l), simpsum, simpproduct), ev(expand(r), simpsum, simpproduct)))"""


def maxima_text(term: Term) -> str:
    args, name = list(map(maxima_text, term.args)), f"{term.value}_"
    match term.op:
        case "num":
            return f"({term.value})"
        case "sym":
            return name
        case "data":
            return f"{name}[{','.join(args)}]"
        case "add" | "mul":
            return f"({('+' if term.op == 'add' else '*').join(args)})"
    return _SPELLINGS[term.op].format(*args, name=name) if term.op in _SPELLINGS else f"{term.op}({','.join(args)})"


def time_maxima(claim: Term, facts: tuple[Term, ...], cap: int) -> float | None:
    whole, sums = _integers(claim, facts), not claim.ops.isdisjoint({"Sum", "Product"})
    names = sorted({node.value for node in subterms(claim) if node.op == "sym"})
    statements = [
        "load(simplify_sum)$ declare(sum, linear)$" if sums else "load(orthopoly)$",
        _SETUP,
        *[f"declare({name}_, {'integer' if name in whole else 'noninteger'})$" for name in names],
        *[f"assume({maxima_text(fact)})$" for fact in _plain(facts) if fact.op in _SPELLINGS],
    ]
    left, right = map(maxima_text, claim.args)
    test = f"block([l: {left}, r: {right}, gamma_expand: true], is(same(l, r) {_SUMS if sums else ''}))"
    return maxima_seconds(test, "\n".join(statements), cap)
