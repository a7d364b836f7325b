"""The gates to sort with."""

import pandas as pd

from vopo.sorting.records import Strategies


def strategy_rows(found: Strategies) -> pd.DataFrame:
    rows = [
        {
            "cells": strategy.label,
            "gates": " → ".join(", ".join(map(str, gate.bounds)) for gate in strategy.gates),
            "before (%)": 100 * strategy.share,
            "purity (%)": 100 * strategy.gates[-1].catch.purity,
            "yield (%)": 100 * strategy.gates[-1].catch.recovery,
            "purity in other subjects (%)": 100 * strategy.in_other_subjects.purity,
        }
        for strategy in found.strategies
        if strategy.gates
    ]
    return pd.DataFrame(rows)
