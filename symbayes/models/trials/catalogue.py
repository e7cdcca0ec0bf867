"""Models from their plain data. The data may come from a certificate, so each constructor checks it again."""

from __future__ import annotations

from typing import Any

from symbayes.kernel.errors import InputError
from symbayes.models.trials.base import Trials
from symbayes.models.trials.chains import MarkovRule
from symbayes.models.trials.functions import ListedRule
from symbayes.models.trials.mixtures import Mixture, prior_from_data
from symbayes.models.trials.partitions import PitmanYor
from symbayes.models.trials.rules import PredictiveRule
from symbayes.models.trials.tables import CountTable, JointTable
from symbayes.models.trials.urns import Urn


def model_from_data(data: Any) -> Trials:
    match data:
        case ("rule", formulas):
            return PredictiveRule(_unpaired(formulas))
        case ("listed", letters, by_history, length, values):
            return ListedRule(letters, by_history, length, values)
        case ("urn", balls, step):
            return Urn(dict(balls), reinforcement=step)
        case ("mixture", prior, letters):
            return Mixture(prior_from_data(prior), letters=letters)
        case ("table", letters, rows):
            return JointTable.of(letters, rows)
        case ("counts", chances):
            return CountTable(chances)
        case ("partition", discount, concentration):
            return PitmanYor(discount, concentration)
        case ("chain", rules, start):
            parts: Any = {letter: model_from_data(rule) for letter, rule in rules}
            return MarkovRule(parts, _unpaired(start))
    raise InputError("the question is about no known kind of model")


def _unpaired(value: Any) -> Any:
    return dict(value) if isinstance(value, tuple) else value
