"""What is known of the types and the populations without any outcome, as tables for people."""

import numpy as np
import pandas as pd

from vopo.populations.records import PopulationNames, Populations, Subsets


def key_table(populations: Populations, names: PopulationNames) -> pd.DataFrame:
    """A population's number is the one in figures and exports."""
    facts = {"population": populations.ids, "name": names.names} | _description(populations)
    return _with_profiles(facts | {"cell_type": names.types_of_populations}, populations, populations)


def type_table(populations: Populations, names: PopulationNames) -> pd.DataFrame:
    types = populations.types
    facts = {"cell_type": names.type_names, "id": types.ids} | _description(types)
    return _with_profiles(facts | {"lineage": types.lineages, "evidence": types.evidence}, types, populations)


def frequency_table(subsets: Subsets, samples: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(subsets.frequency, columns=subsets.ids).mask(subsets.is_unknown)
    table.insert(0, "sample", samples)
    return table


def _description(subsets: Subsets) -> dict[str, object]:
    return {
        "number": np.arange(len(subsets.ids)) + 1,
        "drafted_name": subsets.drafted_names,
        "mean_frequency": subsets.mean_frequency,
        "recurrence": subsets.recurrence,
    }


def _with_profiles(facts: dict[str, object], subsets: Subsets, populations: Populations) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(facts), pd.DataFrame(subsets.profiles, columns=populations.markers)], axis="columns")
