"""Putting the user's names in place of the drafted ones."""

from collections.abc import Mapping

import numpy as np

from vopo.errors import InputError
from vopo.populations.ids import TYPE, is_of_first_release, key_of
from vopo.populations.records import PopulationNames, Populations, Subsets


def rename(populations: Populations, given: Mapping[str, str], file: str) -> PopulationNames:
    known = dict(zip(populations.known_ids, populations.known_subsets.tolist(), strict=True))
    unknown = [each for each in given if key_of(each) not in known]
    if refused := [each for each in unknown if not is_of_first_release(key_of(each))]:
        raise _refusal(populations, refused, file)

    of_types: dict[int, str] = {}
    of_populations: dict[int, str] = {}
    unused = []
    for given_id, name in given.items():
        key = key_of(given_id)
        if known.get(key, -1) < 0:
            unused.append(f"{name} ({given_id})")
            continue
        chosen = of_types if key.startswith(TYPE) else of_populations
        if chosen.setdefault(known[key], name).casefold().split() != name.casefold().split():
            raise InputError(f"{file} gives {given_id} a second name, under another number. Keep one.")

    drafted_types = populations.types.drafted_names
    type_names = [of_types.get(each, drafted) for each, drafted in enumerate(drafted_types)]
    names = [
        of_populations.get(each) or _under_its_type(drafted, drafted_types[parent], type_names[parent])
        for each, (drafted, parent) in enumerate(
            zip(populations.drafted_names, populations.population_types, strict=True)
        )
    ]
    parents = [" + ".join(type_names[each] for each in np.flatnonzero(held)) for held in populations.holds.T]
    return PopulationNames(names, type_names, parents, unused)


def _under_its_type(drafted: str, drafted_type: str, type_name: str) -> str:
    """A renamed type lends its name to its populations."""
    if drafted == drafted_type or drafted.startswith(f"{drafted_type}, "):
        return type_name + drafted.removeprefix(drafted_type)
    return drafted


def _refusal(populations: Populations, refused: list[str], file: str) -> InputError:
    present = _by_id(populations.types) | _by_id(populations)
    problems = []
    for given in refused:
        number = given.upper().partition("-")[0]
        alike = [each for each in present if each.upper().startswith(f"{number}-")]
        hint = f" Did you mean {alike[0]} ({present[alike[0]]})?" if alike else ""
        problems.append(f"{file} names {given}, which this clustering does not have.{hint}")
    remedy = "Ids change when the clustering does. Correct or remove those rows, and run again. The ids are:"
    return InputError("\n".join([*problems, remedy, *(f"  {each}  {name}" for each, name in present.items())]))


def _by_id(subsets: Subsets) -> dict[str, str]:
    return dict(zip(subsets.ids, subsets.drafted_names, strict=True))
