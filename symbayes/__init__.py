"""Exact proofs and counterexamples for exchangeability, de Finetti's theorem and Bayesian models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symbayes.exercises import exercise as exercise
    from symbayes.kernel.errors import InputError as InputError
    from symbayes.questions.claims import evaluate as evaluate
    from symbayes.questions.claims import prove as prove
    from symbayes.questions.verdict import Verdict as Verdict
    from symbayes.recheck_certificate import recheck as recheck

# Each name is imported on first use, so that the command line and the pytest plugin start quickly.
_HOMES = {
    "exercises": "exercise",
    "kernel.errors": "InputError",
    "questions.claims": "evaluate prove",
    "questions.verdict": "Verdict",
    "recheck_certificate": "recheck",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'symbayes' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"symbayes.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
