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
    earlier = {each: name for each, name in given.items() if is_of_first_release(key_of(each))}
    for given_id, name in given.items():
        if given_id in earlier:
            continue
        key = key_of(given_id)
        chosen = of_types if key.startswith(TYPE) else of_populations
        if not _is_same(chosen.setdefault(known[key], name), name):
            raise InputError(f"{file} gives {given_id} a second name, under another number. Keep one.")

    fates = []
    for given_id, name in earlier.items():
        population = known.get(key_of(given_id))
        if population is None:
            fate = _not_found(populations, key_of(given_id))
        elif _is_same(of_populations.setdefault(population, name), name):
            fate = _found(populations, population)
        else:
            fate = f"is not used: you have named its cells {of_populations[population]}."
        fates.append(f"{name} ({given_id}) {fate}")

    drafted_types = populations.types.drafted_names
    type_names = [of_types.get(each, drafted) for each, drafted in enumerate(drafted_types)]
    names = [
        of_populations.get(each) or _under_its_type(drafted, drafted_types[parent], type_names[parent])
        for each, (drafted, parent) in enumerate(
            zip(populations.drafted_names, populations.population_types, strict=True)
        )
    ]
    parents = [" + ".join(type_names[each] for each in np.flatnonzero(held)) for held in populations.holds.T]
    return PopulationNames(names, type_names, parents, fates)


def _is_same(name: str, other: str) -> bool:
    return name.casefold().split() == other.casefold().split()


def _found(populations: Populations, population: int) -> str:
    present = populations.ids[population]
    drafted = populations.drafted_names[population]
    if is_of_first_release(key_of(present)):
        return f"stays a population of its own, now {present}. Keep the populations.tsv under kept/, which defines it."
    if " + " in drafted:
        return f"is now in {present} ({drafted})."
    return f"is now {present} ({drafted}): type that id in its place."


def _not_found(populations: Populations, key: str) -> str:
    if key not in populations.lost_ids:
        return (
            "is not used: no populations.tsv of that release, in results/ or under kept/, describes it in this panel."
        )
    nearest = populations.nearest_ids[populations.lost_ids.index(key)]
    hint = (
        f" The nearest is {nearest} ({(_by_id(populations.types) | _by_id(populations))[nearest]})." if nearest else ""
    )
    return f"is not used: its cells cannot be found again with confidence.{hint}"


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
