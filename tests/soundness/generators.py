"""Random questions on the boundaries of the rules: laws with their holes filled, and mutants of true claims."""

import re
from dataclasses import dataclass
from pathlib import Path

from symbayes.kernel.terms import make, num, substitute, subterms
from symbayes.syntax.parse import parse_assumptions, parse_claim, parse_expression
from symbayes.syntax.text import show
from tests.soundness.corpus import CASES

LAWS = [line for line in Path(__file__).with_name("laws.txt").read_text().splitlines() if line and line[0] != "#"]
TRUE_CASES = [case for case in CASES if case["truth"]]


def _options(text):
    return text.split(" | ")


# A hole's filling may hold further holes, in braces.
HOLES = {
    "A": _options(
        "a | a | a | b | b | b | c | c | n | m | -a | -b | -n | a+1 | a-1 | 1-a | 1-b | a+b | a-b | 2*a"
        " | a/2 | a*b | 1/a"
        " | a^2 | a+n | a-n | n/2 | a+1/2 | 0 | 1 | 1 | -1 | 2 | {R} | {R} | Abs(a) | sqrt(b) | x[1]"
    ),
    "N": _options(
        "n | n | n | n | n | m | m | m | 0 | 0 | 1 | 1 | 2 | 3 | -1 | -2 | n-1 | n+1 | m-1 | -n | n-m | n+m"
        " | 2*n | 2*m+1"
        " | n*m | n/2 | t[1]"
    ),
    "R": _options("1/2 | 1/2 | -1/2 | 1/3 | 3/2 | -3/2 | 2/3 | 2 | 3 | -1 | -2 | 4"),
    "X": _options(
        "{A} | {A} | {A} | {A} | {A} | {A} | {A} | {A} | {A} | {A} | {A} | {A} | {N} | {N} | {X}+{X}"
        " | {X}-{A} | {X}*{X}"
        " | {X}/{X} | {X}^2 | {A}^{A} | {A}^{N} | {A}^{R} | (-1)^{N} | sqrt({X}) | Abs({X}) | exp({A}) | log({X})"
        " | gamma({A}) | factorial({N}) | beta({A},{A}) | binomial({A},{N}) | binomial({N},{N}) | rf({A},{N})"
        " | ff({A},{N}) | digamma({A}) | harmonic({N}) | erf({A}) | atan({A}) | pi-{R} | x[{N}] | Sum({F},(k,1,{N}))"
        " | Product({F},(k,0,{N}))"
    ),
    "P": _options("1 | 1 | k | k | k^2 | k+{A} | k-{N} | k*(k-1) | 2*k+1 | {A}-k | (k+{A})*(k-{N}) | k^3"),
    "D": _options("x[k] | x[k] | t[k] | t[k] | w[k] | w[k] | 1-t[k] | w[k]*x[k] | x[k]^2 | w[k-1] | y[k,n]"),
    "F": _options(
        "{P} | {P} | {D} | {D} | {D} | 1/{P} | {A}^k | (-1)^k | k^{A} | {F}*{F} | {F}/{F} | {F}+{F} | factorial(k)"
        " | 1/factorial(k) | binomial({N},k) | binomial(k,{N}) | binomial({A},k) | rf({A},k) | gamma(k+{A}) | rf(k,{N})"
        " | 1/gamma({N}-k) | log({P}) | sqrt({P}) | Abs({P}) | exp({A}*k) | 1/(k+{A})^2 | (k+{A})/(k+{A}) | harmonic(k)"
    ),
    "Q": _options("1 | 1 | 1 | z | z | z^2 | z+{A} | 1-z | {A}-z | z*(1-z) | 1+z^2 | z^2-{A} | {A}*z"),
    "T": _options(
        "{Q} | {Q} | 1/{Q} | z^{A} | {Q}^{R} | {Q}^{N} | {Q}^{A} | exp({A}*z) | exp(-z) | exp(-z^2)"
        " | exp(-{A}/z) | {A}^z"
        " | log({Q}) | sqrt({Q}) | Abs({Q}) | exp(-Abs(z)) | {T}*{T} | {T}*{T} | {T}/{T} | {T}+{T} | atan(z) | erf(z)"
    ),
}
KINDS = {"B": "A", "C": "A", "M": "N", "K": "N", "Y": "X", "W": "X", "G": "F", "U": "T"}
REAL = _options(
    "_ > 0 | _ > 0 | _ > 0 | _ > 0 | _ >= 0 | _ >= 0 | _ > 1 | _ >= 1 | _ > -1 | _ < 0 | _ <= 0 | _ != 0 | 0 < _ < 1"
    " | 0 < _ < 1 | 0 <= _ <= 1 | 0 <= _ < 1 | -1 < _ < 1 | -1 <= _ < 1 | _ in Z | _ in Z, _ >= 0 | _ in {0, 1} | _ = 0"
    " | _ = 1 | _ > 1/2 | _^2 > 0 | "
)
WHOLE = _options(
    "_ in Z, _ >= 0 | _ in Z, _ >= 0 | _ in Z, _ >= 0 | _ in Z, _ >= 0 | _ in Z, _ >= 1 | _ in Z, _ >= 1"
    " | _ in Z, _ > 1"
    " | _ in Z | _ in Z, _ >= -1 | _ in Z, _ <= 0 | _ in Z, _ < 0 | _ in Z, 0 <= _ <= 2 | _ in {0, 1} | _ >= 0"
    " | 2*_ in Z, _ > 0 | _/2 in Z | _ in Z, _ != 0"
)
DATA = {
    "x[]": _options(" |  | x[i] > 0 | x[i] >= 0 | x[i] != 0 | x[i] in Z | x[1] > 0 | x[i] < 0 | x[i] <= x[i+1]"),
    "t[]": _options(
        "t[i] in {0, 1} | t[i] in {0, 1} | t[i] in {0, 1} | 0 <= t[i] <= 1 | t[i] in {-1, 1} | t[1] in {0, 1}"
    ),
    "w[]": _options("w[i] > 0 | w[i] > 0 | w[i] >= 0 | w[i] in Z, w[i] >= 0 | 0 < w[i] < 1"),
    "y[]": _options(" | y[i,j] > 0 | y[i,i] > 0 | y[i,j] = y[j,i]"),
}
NONLINEAR = _options(
    "$^2 < % | $*% >= $ | $*% <= 1 | $^2 = % | $/% > 1 | $^% > 1 | $^% >= $ | %*$^n >= $*%^n | $^n = %^n | Abs($) <= %"
    " | sqrt($) < % | $*(1 - $) >= 0 | $*% = 0 | $^2 + %^2 <= 1 | exp($) > % | log($) < % | gamma($) > 0 | $^3 > $*%"
    " | binomial($, n) != 0 | rf($, n) >= %"
)
JOINT = _options("$ < % | $ <= % | $ <= % | $ != % | $ = % | $ + % > 0 | $*% > 0 | $ + % = 1 | $ - % in Z | $ > % + 1")


@dataclass(frozen=True)
class Question:
    """A claim to prove or, if it has no relation, an expression to evaluate."""

    text: str
    assume: tuple[str, ...]

    @property
    def is_claim(self):
        return bool(re.search(r"[=<>]| in ", self.text))

    def __str__(self):
        return f"sb.{'prove' if self.is_claim else 'evaluate'}({self.text!r}, assume={', '.join(self.assume)!r})"


def fill(kind, rng, depth=0):
    options = HOLES[KINDS.get(kind, kind)]
    choice = rng.choice(options if depth < 2 else [option for option in options if not re.search(r"\{[XFT]", option)])
    return "(" + re.sub(r"\{(\w)\}", lambda hole: fill(hole[1], rng, depth + 1), choice) + ")"


def from_law(rng):
    law, plain = rng.choice(LAWS), dict(zip("ABCXYNMK", rng.sample("abc", 3) + list("abnmn"), strict=True))
    simplicity = rng.choice([0, 0.4, 0.8])
    fillings = {
        hole: plain[hole] if hole in plain and rng.random() < simplicity else fill(hole, rng)
        for hole in sorted(set(re.findall(r"\b[A-Y]\b", law)))
    }
    question = Question(re.sub(r"\b[A-Y]\b", lambda hole: fillings[hole[0]], law), ())
    term = (parse_claim if question.is_claim else parse_expression)(question.text)
    return Question(show(term), assumptions_for(term, rng))


def assumptions_for(term, rng):
    names = sorted(term.free)
    facts = [rng.choice(DATA.get(name) or (WHOLE if name in "nmkj" else REAL)).replace("_", name) for name in names]
    scalars = [name for name in names if name not in DATA]
    if len(scalars) > 1 and rng.random() < 0.4:
        first, second = rng.sample(scalars, 2)
        facts.append(rng.choice(JOINT).replace("$", first).replace("%", second))
    if scalars and rng.random() < 0.2:
        first, second = rng.choice(scalars), rng.choice([*scalars, "b"])
        facts.append(rng.choice(NONLINEAR).replace("$", first).replace("%", second))
    return tuple(fact.strip() for fact in facts if fact.strip())


def mutant(rng):
    """A true claim with an assumption dropped or weakened, a name specialised, or a constant or a range changed."""
    case = rng.choice(TRUE_CASES)
    claim, facts = parse_claim(case["claim"]), list(parse_assumptions(", ".join(case["assume"])))
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        claim, facts = rng.choice([_weaken, _weaken, _specialise, _specialise, _alter])(claim, facts, rng)
    return Question(show(claim), tuple(map(show, facts)))


def _weaken(claim, facts, rng):
    if not facts:
        return _alter(claim, facts, rng)
    rest = list(facts)
    fact = rest.pop(rng.randrange(len(facts)))
    if fact.op in ("lt", "le"):
        left, right = fact.args
        weaker = [make("le", fact.args), make("ne", fact.args), make(fact.op, (left - 1, right))]
        rest += rng.choice([[], [make("le", (right, left))], *[[each] for each in weaker * 2]])
    elif fact.op == "member":
        rest += rng.choice(
            [[], [make("member", (*fact.args, num(rng.choice([2, -1]))))], [make("integer", fact.args[:1])]]
        )
    return claim, rest


def _specialise(claim, facts, rng):
    names = sorted(name for name in claim.free if name.isidentifier())
    if not names:
        return _alter(claim, facts, rng)
    name, other = rng.choice(names), rng.choice(names)
    forms = [
        "0",
        "1",
        "-1",
        "2",
        "1/2",
        other,
        f"-{name}",
        f"{name}-1",
        f"{name}+1",
        f"2*{name}",
        f"{name}/2",
        "k",
        "i",
    ]
    values = {name: parse_expression(rng.choice(forms))}
    changed = [substitute(fact, values) for fact in facts] if rng.random() < 0.5 else facts
    return substitute(claim, values), [fact for fact in changed if fact.free]


def _alter(claim, facts, rng):
    nodes = [node for node in subterms(claim) if node.op in ("num", "sym", "Sum", "Product", "Integral", "rf", "Abs")]
    target = rng.choice(nodes)
    if target.op in ("Sum", "Product", "Integral"):
        body, low, high = target.args
        wider = [(low - 1, high), (low + 1, high), (low, high + 1), (high, low)]
        ends = rng.choice(
            [pair for pair in wider if all("oo" not in end.ops or end in target.args for end in pair)] or [(high, low)]
        )
        new = make(target.op, (body, *ends), target.value)
    elif target.op in ("rf", "Abs"):
        new = make("ff", target.args) if target.op == "rf" else target.args[0]
    else:
        new = rng.choice([target + 1, target - 1, -target, 2 * target])
    chance = rng.choice([1, 0.5])

    def walk(node):
        if node is target and rng.random() < chance:
            return new
        return make(node.op, tuple(map(walk, node.args)), node.value)

    return walk(claim), facts


def generate(rng):
    return mutant(rng) if rng.random() < 0.2 else from_law(rng)
