"""One link of a chain, and the part that it plays: a claim, a definition, or an equation that is being solved."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from functools import cached_property

from symbayes.kernel.errors import OutOfTime
from symbayes.kernel.terms import ZERO, Term, subterms, sym
from symbayes.notes.knowledge import EQUALITIES, Knowledge, is_defining, quantity
from symbayes.notes.probability import is_density
from symbayes.notes.statements import Side, Statement
from symbayes.syntax.tex.calls import separators_of
from symbayes.syntax.tex.names import letter_of
from symbayes.syntax.tex.spelling import GREEK_NAMES, PROPORTIONAL

_SOLVING = re.compile(
    r"\b(set|solv|equat(e|ing)\b|equation (for|is|becomes)|condition\b|constrain|requir|satisf|need|must|want|"
    r"if\b|iff\b|when|suppos|assum|choos|find|root|zero|vanish|fixed point|stationar|unless|provided|"
    r"false|wrong|mistake)"
)
_CONTINUING = re.compile(
    r"becomes?|obtain|we (get|have|find)|gives|yield|written|develop|simplif|follows|thus|hence|therefore|reads|"
    r"substitut|plug|leads|reduces|collect|cancel|expand|identity|note that|recall|using|\bso\b|since|because|emerges"
)
_CHANGING = re.compile(
    r"alternativ|instead|\bif\b|other|suppos|assum|case|example|under\b|\bfor\b(?! (math|conven))|now let|new\b|"
    r"biased|redefin|convention|second|next|without|versus|whereas|special|set\b|setting"
)

_LOOSE = re.compile(
    r"(up to|ignor|drop|omit|discard|modulo).{0,30}(constant|terms? (that|which|not|free|indep)|irrelevant)|neglect|"
    r"approximat|asymptotically|for (large|small)|is (large|small)|stirling|(first|second|leading).order(?! cond)|"
    r"\bmodulo (\d|$)|relabel|renam(e|ing)\b|abus\w+ (of |the )?notation|tempting|incorrect|erroneous"
)
_PREMISE = re.compile(
    r"\b(are|is|be|were|been) (all |both |mutually )?(equal(?! to)|the same(?! as)|identical(?! to)|symmetric|"
    r"orthogonal|orthonormal|cent(e?red|ral)\b|standardi[sz]ed|uncorrelated|idempotent)|"
    r"\b(ha(ve|s)|with|of) (the same|equal|a common|unit|zero) \w+|\b(sum|add)s? (up )?to (one|zero|unity)|"
    r"unit (circle|sphere|vector)|random sign|rademacher|\bfair (coin|die)|equally likely|"
    r"mean equals (the|its) variance"
)


@dataclass(eq=False)
class Link:
    knowledge: Knowledge
    statement: Statement
    index: int
    deadline: float | None = None  # by `time.monotonic`

    def time_left(self) -> float | None:
        """Raises `OutOfTime` if there is none."""
        if self.deadline is not None and (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return None if self.deadline is None else left

    @property
    def sign(self) -> str:
        return self.statement.signs[self.index]

    @property
    def sides(self) -> list[Side]:
        return self.statement.sides[self.index : self.index + 2]

    @property
    def opens(self) -> bool:
        return not self.index and self.statement.continues is None

    @cached_property
    def subject(self) -> Term | None:
        """The name that this link may be defining."""
        left, right = map(quantity, self.sides)
        if self.opens and is_defining(self.statement):
            return left
        return next((name for name in (right, left) if name and name.op in ("call", "Derivative")), None)

    @property
    def names_result(self) -> bool:
        """Whether the right side is a lone symbol that the left does not mention."""
        right = self.sides[1].readings[0]
        return right.op in ("sym", "data") and right not in subterms(self.sides[0].readings[0])

    @cached_property
    def earlier(self) -> Statement | None:
        """The equation from which this one may follow by rearranging."""
        at = self.statement
        if not self.opens or self.sign == PROPORTIONAL or at.chain.aside or not at.position:
            return None
        before = self.knowledge.document.statements[max(at.position - 4, 0) : at.position]
        previous = next((s for s in reversed(before) if s.display and not s.chain.aside), None)
        if previous is None or previous.signs[-1] != "=" or previous.section != at.section:
            return None
        adjacent = previous.paragraph == at.paragraph - 1 and (at.chain.implied or len(at.before) < 100)
        return previous if previous.passage == at.passage or adjacent else None

    @property
    def surely_follows(self) -> bool:
        """Whether the author says that it follows from that equation alone."""
        at, previous = self.statement, self.earlier
        if previous is None or previous.passage != at.passage:
            return bool(previous and re.search(r"rearrang|equivalently", at.before))
        statements = self.knowledge.document.statements[max(at.position - 4, 0) : at.position + 4]
        rows = [other for other in statements if other.passage == at.passage and not other.chain.aside]
        equations = sum(not is_defining(row) for row in rows)
        told = re.search(r"solv|rearrang|to zero|root|invers", at.before) and not re.search(
            "system|simultan", at.before
        )
        return at.chain.implied or (len(rows) > 2 and equations > (0 if told else 2))

    @property
    def _sentence(self) -> str:
        return re.split(r"[.?] ", self.statement.before.rstrip(". :"))[-1]

    @property
    def may_be_condition(self) -> bool:
        """Whether the words around it ask for the equation to hold, and do not say that it does."""
        after = re.search(
            r"solv|only if|\bwhen|\biff|holds|root|solution", f"{self.statement.after} {self.statement.remarks}"
        )
        return bool(after or _SOLVING.search(self._sentence))

    @property
    def is_asserted(self) -> bool:
        return bool(_CONTINUING.search(self._sentence))

    @property
    def carries_on(self) -> bool:
        """Whether the words before it lead on from the last formula for the same name, and do not start afresh."""
        return self.is_asserted and not _CHANGING.search(self._sentence)

    @property
    def is_alone(self) -> bool:
        """Whether this is the only equality of its chain, which may then be an equation to solve."""
        return self.opens and sum(sign in EQUALITIES for sign in self.statement.signs) == 1

    @property
    def is_set_to_zero(self) -> bool:
        """Whether a derivative is being set to zero, in order to solve for the point."""
        left, right = (side.readings[0] for side in self.sides)
        zeros = [side.readings[:1] == [ZERO] for side in self.statement.sides[: self.index + 2]]
        solving = re.search(r"\bset|\broot|to zero|equat(e|ing)\b", self._sentence) is not None
        return (
            solving
            and (zeros[-2] or zeros[-1])
            and bool(left.free | right.free)
            and not (self.earlier and self.surely_follows and self._follows_formula)
        )

    @property
    def _follows_formula(self) -> bool:
        return bool(
            self.earlier and not any("Derivative" in t.ops for side in self.earlier.sides[-2:] for t in side.readings)
        )

    @property
    def is_logarithmic(self) -> bool:
        """Whether the chain is of a log density, where people write a proportionality for a constant difference."""
        first = [token.text for token in self.statement.head.tokens[:1]]
        return (
            first in (["log"], ["ell"], ["l"], ["LL"]) or re.search(r"log.?(lik|post|dens)", self._sentence) is not None
        )

    @property
    def is_loose(self) -> bool:
        """Whether the words around an equality allow for an approximation, or for a dropped constant."""
        words = f"{self._sentence} {self.statement.after} {self.statement.remarks}"
        return PROPORTIONAL not in self.statement.signs and _LOOSE.search(words) is not None

    @property
    def premise(self) -> str:
        """Words before or beside it that tie its symbols together, as "the weights sum to one" does."""
        found = _PREMISE.search(f"{self._sentence} {self.statement.remarks}")
        return found[0] if found else ""

    @property
    def has_head(self) -> bool:
        """Whether the chain starts from a function, such as p(theta | y)."""
        name = quantity(self.statement.head)
        return name is not None and "call" in name.ops

    @cached_property
    def arguments(self) -> set[Term]:
        """The variables in which the chain is differentiated, or of which its head is a plain function."""
        found = set()
        for side in self.statement.sides:
            for node in subterms(side.readings[0]) if side.readings else ():
                if (
                    node.op == "Derivative"
                    and node.args[1].op == "sym"
                    and node.args[1].value == node.value.rstrip("_")
                ):
                    found.add(node.args[1])
        name = quantity(self.statement.head)
        if (
            name
            and name.op == "call"
            and len(name.args) == 1
            and name.args[0].op == "sym"
            and name.args[0].value in "xyzt"
        ):
            found.add(name.args[0])
        return found

    @cached_property
    def variables(self) -> list[list[Term]]:
        """The variables of the chain's head. There may be several readings, the likeliest first."""
        head = next((n for t in self.statement.head.readings[:1] for n in subterms(t) if n.op == "call"), None)
        right = self.sides[1].readings[0]
        if head is None or not self.has_head:
            symbols = [
                sym(name) for name in sorted(right.free & self.sides[0].readings[0].free) if name[-1] not in "])"
            ]
            known = [s for s in symbols if s.value in self.knowledge.random or self._has_density(s)]
            usual = [s for s in symbols if letter_of(s.value) in ("theta", "x", "p", "mu", "lambda")]
            return [[s] for s in dict.fromkeys(known + usual + symbols)][:6]
        separators = separators_of(head)
        bar = next((at + 1 for at, separator in enumerate(separators) if separator in "|;"), len(head.args))
        before, after = (_symbols(part) for part in (head.args[:bar], head.args[bar:]))
        parameters = [s for s in after if _is_parameter(s)]
        if not parameters or any(map(_is_parameter, before)) or not is_density(head):
            return [before, *([s] for s in before if before[1:])]
        likelihood = "likelihood" in self.statement.before or any(map(self._has_density, parameters))
        return [parameters, *([s] for s in parameters if parameters[1:]), before][:: 1 if likelihood else -1]

    def _has_density(self, symbol: Term) -> bool:
        return symbol in self.knowledge.uncertain


def _symbols(arguments: tuple[Term, ...]) -> list[Term]:
    nodes = [node for argument in arguments for node in subterms(argument) if node.op in ("sym", "data")]
    indices = {index for node in nodes for index in node.args}
    return [node for node in dict.fromkeys(nodes) if node not in indices]


def _is_parameter(symbol: Term) -> bool:
    return letter_of(symbol.value) in GREEK_NAMES or symbol.value == "p"
