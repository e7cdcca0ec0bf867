"""Replaying a certificate: every step is checked again by the kernel, and nothing is searched for."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import symbayes
from symbayes.kernel.errors import InputError, OutOfTime, Unproved
from symbayes.kernel.evaluate import Undefined
from symbayes.kernel.replay import Rejected
from symbayes.questions import claims  # noqa: F401 (registers the basic questions)
from symbayes.questions.ledger import PROCEDURES, Replay, run
from symbayes.questions.verdict import Verdict
from symbayes.syntax.text import sentence

# A malformed certificate can trip any line that reads it. Whichever it trips, it is refused.
_MALFORMED = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    StopIteration,
    Unproved,
    Undefined,
)


def recheck(certificate: Mapping[str, Any] | str, timeout: float | None = 60.0) -> Verdict:
    """The verdict that a certificate (JSON data or text) establishes; `InputError` if a step does not follow."""
    try:
        saved = json.loads(certificate) if isinstance(certificate, str) else certificate
        if saved["kind"] not in PROCEDURES:
            for name in symbayes.__all__:
                getattr(symbayes, name)
        if saved["kind"] not in PROCEDURES:
            raise InputError(f"the certificate answers an unknown kind of question, {saved['kind']!r}")
        ledger = Replay(saved, timeout)
        verdict = run(ledger, saved["kind"], ledger.question)
        if verdict.status != saved["status"] or verdict.status == "undecided":
            raise InputError(
                f"the certificate says {saved['status']!r}, but its steps end {verdict.status}: {verdict.reason}"
            )
    except Rejected as error:
        raise InputError(sentence(error.why)) from None
    except InputError:
        raise
    except OutOfTime:
        raise InputError("the certificate was not replayed within the time limit") from None
    except _MALFORMED as error:
        raise InputError(f"this is not a well-formed certificate ({type(error).__name__}: {error})") from None
    return replace(verdict, record=lambda: dict(saved))
