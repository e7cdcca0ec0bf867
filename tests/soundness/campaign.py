"""Generated claims and altered certificates against the independent evaluator: `python -m tests.soundness.campaign`.

Each seed gives one question, so a failure is run again with `--first SEED --count 1`.
"""

import argparse
import json
import random
import sys
import time
import traceback

import symbayes as sb
from symbayes.kernel.build import eq
from symbayes.kernel.errors import OutOfTime, Unproved
from symbayes.kernel.terms import PROPOSITIONS
from symbayes.syntax.inputs import Reader
from tests.soundness.audit import Audit, Wrong, theorems_in
from tests.soundness.generators import generate
from tests.soundness.tampering import altered, misapplied


def proofs_of(verdict):
    return [finding.theorem for finding in verdict.findings if finding.theorem]


def audit_verdict(audit, verdict):
    """Hold a verdict of `prove` or `evaluate` to the statement and the conditions that it shows."""
    (subject,), facts = verdict.statement, verdict.conditions
    claim = subject if subject.op in PROPOSITIONS else eq(subject, subject)
    if verdict.status == "proved":
        audit.holds(claim, facts)
    elif verdict.status == "refuted":
        audit.fails(claim, facts, verdict.witness, verdict.undefined)
    if verdict.provisos:
        audit.holds(claim, (*facts, *verdict.provisos), "proviso", points=4)


def ask(audit, question, timeout):
    """The audited verdict, or None if the assumptions are refused."""
    reader = Reader()
    subject = reader.claim(question.text) if question.is_claim else reader.expression(question.text)
    facts = reader.assumptions(question.assume)
    start = time.process_time()
    try:
        verdict = (sb.prove if question.is_claim else sb.evaluate)(question.text, question.assume, timeout)
    except sb.InputError as error:
        if "cannot be limited to a range" in str(error):
            return None
        if "contradict" not in str(error):
            raise
        return audit.no_point(facts)
    if (spent := time.process_time() - start) > timeout + 1:
        raise Wrong(f"a limit of {timeout} s was overrun, to {spent:.1f} s")
    audit.tally["verdict", verdict.status] += 1
    if not verdict.reason:
        raise Wrong("the verdict has no reason")
    if verdict.statement:
        shown, every = verdict.statement[0], any(fact.op == "forall" for fact in verdict.conditions)
        if subject not in (shown, *shown.args[:1]) or (verdict.conditions != facts and not every):
            raise Wrong("the verdict answers another question")
        audit_verdict(audit, verdict)
    return verdict


def tamper(audit, verdict, times):
    """The true certificate must replay. An altered one must be refused, or else establish something true."""
    certificate = json.loads(json.dumps(verdict.certificate()))
    if sb.recheck(certificate).status != verdict.status:
        raise Wrong("the certificate replays to another status")
    for _ in range(times):
        try:
            accepted = sb.recheck(altered(certificate, audit.rng), timeout=2)
        except sb.InputError:
            audit.tally["altered certificate", "refused"] += 1
            continue
        audit.tally["altered certificate", "accepted"] += 1
        if (accepted.status, accepted.statement, accepted.conditions, accepted.witness, accepted.provisos) != (
            verdict.status, verdict.statement, verdict.conditions, verdict.witness, verdict.provisos
        ):  # fmt: skip
            audit_verdict(audit, accepted)


def misapply(audit, theorems):
    """A rule must refuse inputs that were changed, or else conclude something true of them."""
    theorem = audit.rng.choice(theorems)
    theorem.context.ring.deadline = time.monotonic() + 2
    try:
        again = misapplied(theorem, audit.rng)
    except (Unproved, OutOfTime, RecursionError):
        audit.tally["altered step", "refused"] += 1
    else:
        audit.holds(again.claim, again.context.facts, f"altered-step by {again.rule}", points=4)


def trial(audit, seed, timeout=0.3):
    """Run one seed. The result describes what went wrong, if anything did."""
    audit.rng = random.Random(seed)
    question = generate(audit.rng)
    try:
        verdict = ask(audit, question, timeout)
        if verdict is not None and verdict.status != "undecided":
            audit.steps(proofs_of(verdict), most=2)
            tamper(audit, verdict, times=1 + (seed % 3 == 0))
            if steps := [each for each in theorems_in(proofs_of(verdict)) if each.claim.op != "fails"]:
                misapply(audit, steps)
    except Wrong as error:
        return f"seed {seed}: WRONG {question}: {error}"
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"seed {seed}: CRASH {question}: {error!r} at {place.filename}:{place.lineno}"
    return None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soundness.campaign", description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="how many questions (default: 100,000)")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--timeout", type=float, default=0.3, help="seconds for each question")
    args = parser.parse_args()
    audit, failures = Audit(None), 0
    for done, seed in enumerate(range(args.first, args.first + args.count), 1):
        if failure := trial(audit, seed, args.timeout):
            failures += 1
            print(failure, flush=True)
        if done % 5000 == 0 or done == args.count:
            counts = ", ".join(f"{' '.join(key)} {count}" for key, count in sorted(audit.tally.items()))
            print(f"{done} questions, {failures} failures, {time.process_time():.0f} s: {counts}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
