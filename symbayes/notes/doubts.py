"""Why a step whose sides differ may still be right. Any of these keeps it from being refuted lightly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from symbayes.kernel.terms import ONE, Term, Text, apply, make, num, substitute, subterms, sym
from symbayes.notes.estimate import Estimator, agree, tolerance
from symbayes.notes.links import Link
from symbayes.notes.points import Sampler
from symbayes.notes.probability import is_density
from symbayes.notes.trial import Trial
from symbayes.syntax.tex.calls import legible, rewrite
from symbayes.syntax.tex.names import letter_of
from symbayes.syntax.text import show

_TOTALS = {
    **dict.fromkeys("w p q pi theta omega phi f".split(), 1),
    **dict.fromkeys("e r d c epsilon varepsilon".split(), 0),
}


def has_matrices(link: Link) -> bool:
    """Whether a symbol may be a vector or a matrix, whose products follow other rules."""

    def symbols(term: Term) -> Iterator[str]:
        if term.op == "sym":
            yield term.value
        elif term.op != "data" and not is_density(term):
            yield from (name for arg in term.args for name in symbols(arg))

    terms = [side.readings[0] for side in link.sides]
    names = {name for term in terms for name in symbols(term)}
    capitals = [name for name in names if name[0].isupper() and name not in "NKJS" and "bar" not in name]
    parts = [node.args[0] for term in terms for node in subterms(term) if node.op in ("Abs", "pow")]
    several = len(capitals) > (not any(part.free.intersection(capitals) for part in parts))
    about = link.sides[0].notation.matrices or link.statement.section in link.knowledge.document.matrix_sections
    return any("bold" in name for name in names) or (about and several)


def obstacles(trial: Trial) -> Iterator[Text]:
    """Reasons for which the step must not be refuted at all."""
    unfolding, knowledge, at = trial.unfolding, trial.knowledge, trial.at
    nodes = [node for side in unfolding.written for node in subterms(side[0])]
    if all(node.op != "call" for node in unfolding.chosen):
        nodes += unfolding.nodes[0] + unfolding.nodes[1]
    for node in dict.fromkeys(nodes):
        for meaning in unfolding.meanings.of(node)[:1] if node.op in ("sym", "data") else ():
            if meaning.value is None and meaning.source:
                yield "the definition of ", node, f" on line {meaning.source.place.line} could not be read"
    for node, meaning in unfolding.chosen.items():
        if meaning.source in knowledge.faulty and meaning.source and not meaning.words:
            yield node, f" comes from the chain on line {meaning.source.place.line}, which has a slip"
        if node.op == "call" and meaning.source and meaning.source.section != at.section:
            yield node, f" may no longer mean what line {meaning.source.place.line}, in another section, says"
    letters = {letter_of(name) for name in trial.free} | {name.partition("_")[0].rstrip("[]") for name in trial.free}
    for source, needed in knowledge.unread.in_force(letters, at):
        if needed <= letters:
            yield (f"the equation on line {source.place.line} could not be read",)
    for fact in trial.firm:
        if fact.op == "eq" and fact not in trial.sampler.facts:
            yield "no point was found at which ", fact
    for words, change in _hunches(trial):
        if any(trial.alike(change(left), change(right)) for left in trial.sides[0][:4] for right in trial.sides[1][:4]):
            yield "it seems to hold if ", *words
    for total in _totals(trial):
        sampler = Sampler(
            trial.sides[0][:1] + trial.sides[1][:1], [total, *trial.sampler.facts], [total], trial.time_left
        )
        left, right = (side[0] for side in trial.sides)
        if total in sampler.facts and Estimator(sampler.first).agree(left, right):
            yield "it seems to hold if ", total
    yield from _unusual_letters(trial)
    if _holds_for_binary_data(trial):
        yield ("it seems to hold for data that are 0 or 1",)


def _hunches(trial: Trial) -> Iterator[tuple[Text, partial[Term]]]:
    """Relations that authors leave unsaid."""
    for p, q in (("p", "q"), ("theta", "phi"), ("p_1", "p_2"), ("p_0", "p_1"), ("p_1", "q_1"), ("w_1", "w_2")):
        if {p, q} <= trial.free:
            yield (apply("eq", sym(p) + sym(q), 1),), partial(substitute, values={q: ONE - sym(p)})
    if re.search(
        r"uniform|flat|standard|\bunit\b|special|informative|vague|jeffreys|cent(er|re)", trial.at.before[-160:]
    ):
        gone = sorted(name for name in trial.sides[0][0].free - trial.sides[1][0].free if name[-1] not in "])")
        for values in product((1, 0), repeat=len(gone)) if 0 < len(gone) < 4 else ():
            yield _setting(dict(zip(gone, map(num, values), strict=True)))
    if lapsed := trial.knowledge.lapsed_values(trial.free, trial.at):
        yield _setting(lapsed)
    entries = [node for side in trial.sides for node in subterms(side[0]) if node.op == "data" and node.args == (ONE,)]
    if entries and re.search(r"exchangeab|identical|i\.?i\.?d|symmetr", trial.at.before[-160:]):
        yield ("every entry is the same as ", entries[0]), partial(rewrite, change=partial(_same_entry, entries[0]))
    yield from _summaries(trial) if trial.knowledge.mentions_summary else ()
    for base in (2, 10) if trial.knowledge.mentions_bits or not trial.free else ():
        yield (f"logarithms are to base {base}",), partial(rewrite, change=partial(_to_base, base))


def _setting(values: dict[str, Term]) -> tuple[Text, partial[Term]]:
    words = apply("and", *(apply("eq", sym(name), value) for name, value in values.items()))
    return (words,), partial(substitute, values=values)


def _summaries(trial: Trial) -> Iterator[tuple[Text, partial[Term]]]:
    """That a symbol is the mean or the total of some data, as the words may have said."""
    names = [name for name in sorted(trial.free) if name[-1] not in "])" and name not in ("mu", "theta", *trial.moving)]
    for total in dict.fromkeys(_data_sums(trial)):
        for name, value in product(names, (total / total.args[2], total)):
            if name not in total.free:
                yield (apply("eq", sym(name), value),), partial(substitute, values={name: value})


def _data_sums(trial: Trial) -> Iterator[Term]:
    """The sum of each datum, over the range that it has in the step."""
    ranged = [node for side in trial.sides for node in subterms(side[0]) if node.op in ("Sum", "Product")]
    for node in ranged[:4]:
        for part in subterms(node.args[0]):
            if part.op == "data" and part.args == (sym(node.value),):
                yield make("Sum", (part, *node.args[1:]), node.value)


def _unusual_letters(trial: Trial) -> Iterator[Text]:
    """Letters that are not plain real numbers."""
    terms = [side[0] for side in trial.unfolding.sides]
    i = sym("i")
    holders = [node for term in terms for node in subterms(term) if node.op != "data" and i in node.args]
    if "i" in trial.free and holders and (trial.knowledge.mentions_complex or "exp" in terms[0].ops):
        yield i, " may be the imaginary unit"
    for constant in map(sym, "CcKk" if trial.knowledge.mentions_constant else "C"):
        rests = [
            [arg for arg in term.args if arg is not constant]
            for term in terms
            if term.op in ("add", "mul") and constant in term.args
        ]
        if len(rests) == 2 and not any(constant.value in arg.free for rest in rests for arg in rest):
            yield constant, " may be a constant that changes from line to line"


def _totals(trial: Trial) -> Iterator[Term]:
    """That weights or chances add up to one, or residuals to zero."""
    for total in dict.fromkeys(_data_sums(trial)):
        if (letter := letter_of(total.args[0].value)) in _TOTALS:
            yield apply("eq", total, _TOTALS[letter])


def _same_entry(entry: Term, node: Term) -> Term | None:
    return entry if node.op == "data" and node.value == entry.value else None


def _to_base(base: int, node: Term) -> Term | None:
    return node / apply("log", num(base)) if node.op == "log" else None


def _holds_for_binary_data(trial: Trial) -> bool:
    left, right = trial.sides[0][0], trial.sides[1][0]
    point = trial.sampler.first
    for name in point:
        if letter_of(name) in ("I", "delta") or (trial.knowledge.mentions_binary and name.rstrip("[]") in "xyzXYZt"):
            values = (
                [tuple(map(Fraction, bits)) for bits in ("1011011", "0010100", "1111111")]
                if "[" in name
                else map(Fraction, "01")
            )
            if all(Estimator({**point, name: v}).agree(left, right) for v in values):
                return True
    return False


def strangers(trial: Trial, side: int) -> list[str]:
    """The names on which one side really depends, and which the other does not mention."""
    term, point = trial.sides[side][0], trial.sampler.first
    found = []
    for name in sorted(term.free - trial.sides[1 - side][0].free):
        if name.endswith("()"):
            found.append(name)
        elif name.rstrip("'") not in trial.moving:
            old = point[name]
            new = (
                tuple(value + 1 for value in old)
                if isinstance(old, tuple)
                else old + 1
                if old.denominator == 1
                else old * Fraction(10, 11)
            )
            if not agree(trial.estimators[0](term), Estimator({**point, name: new})(term), tolerance(term)):
                found.append(name)
    return found


def doubts(trial: Trial) -> Iterator[Text]:
    """Reasons for which the step is refuted only if one small change would make it right."""
    unfolding, at = trial.unfolding, trial.at
    left, right = (side[0] for side in unfolding.sides)
    on_chain = frozenset().union(
        *[term.free for side in at.sides for term in side.readings[:1] if term is not unfolding.written[1][0]]
    )
    declared = frozenset().union(*[fact.free for fact in trial.firm + trial.stated])
    for side in (1, 0):
        for name in strangers(trial, side):
            familiar = name in declared and (not side or name in on_chain) and left.free and right.free
            if name.endswith("()"):
                call = next(
                    node for node in subterms((left, right)[side]) if node.op == "call" and node.value + "()" == name
                )
                yield "nothing that was read gives ", call
            elif not familiar or name.endswith("]"):
                yield (f"{name.rstrip('[]')} is on one side only, and may be tied to the rest by words",)
    for node in subterms(left + right):
        if node.op == "call":
            yield "nothing that was read gives ", node
    written = [set(subterms(side[0])) for side in unfolding.written]
    for node, meaning in unfolding.chosen.items():
        if meaning.doubt and (node.op not in ("sym", "data") or not (node in written[0] and node in written[1])):
            yield (
                meaning.doubt.format(
                    "a sum or integral" if node.op in ("Sum", "Product", "Integral") else show(legible(node))
                ),
            )
    earlier = {
        node.value: meaning.value
        for node in unfolding.nodes[1]
        for meaning in unfolding.meanings.of(node)
        if node.op == "sym" and meaning.weak and meaning.value
    }
    if earlier and trial.alike(*(substitute(side[0], earlier) for side in trial.sides)):
        yield "it seems to hold if ", apply("and", *(apply("eq", sym(name), value) for name, value in earlier.items()))
    if _decimals(trial) and any(side[0].free for side in unfolding.written):
        yield ("its decimals may be rounded",)


def _decimals(trial: Trial) -> bool:
    nodes = (node for side in trial.unfolding.written for node in subterms(side[0]))
    return any(node.op == "num" and not isinstance(node.value, int) for node in nodes)


def is_rounding(trial: Trial) -> bool:
    """Whether the sides differ only as much as rounded decimals would."""
    written = [side[0] for side in trial.unfolding.written]
    left, right = (trial.estimators[0](side[0]) for side in trial.sides)
    if not _decimals(trial):
        return written[1].op == "num" and abs(left - right) < 1 and left != round(left) and abs(right) > 20
    places = next((n for n in range(12) if written[1].op == "num" and (written[1].value * 10**n).denominator == 1), 12)
    return abs(left - right) <= max(0.03 * abs(left), 10.0**-places if places else 0.5)
