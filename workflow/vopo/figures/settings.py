"""What users choose of the figures' look. The planner imports this, so it must not import Matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vopo.figures.palettes import GROUP_COLOURS, many_colours


@dataclass(frozen=True)
class FigureStyle:
    settings: dict[str, str] = field(default_factory=dict)
    """The lines of the user's Matplotlib style file."""
    cycle: tuple[str, ...] = GROUP_COLOURS
    """The colours that groups take in turn."""
    classes: dict[str, str | None] = field(default_factory=dict)
    """In the user's order, each with its colour if they gave one."""

    def order(self, names: Sequence[str]) -> list[int]:
        """Positions in `names`, with those that the config lists first."""
        listed = [names.index(name) for name in self.classes if name in names]
        return listed + [at for at in range(len(names)) if at not in listed]

    def colours(self, names: Sequence[str]) -> list[str]:
        """One for each of a whole set of classes or other groups, and no two alike unless the user asks."""
        chosen = [self.classes.get(name) for name in names]
        usual = dict.fromkeys([*self.cycle, *GROUP_COLOURS, *many_colours(len(names))])
        spare = (colour for colour in usual if colour not in chosen)
        return [colour or next(spare) for colour in chosen]


HOUSE = FigureStyle()
