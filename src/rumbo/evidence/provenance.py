"""Where a report's words and figures come from: citations, and calculations with their inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Origin = Literal["source", "user", "assumption", "calculation"]


@dataclass(frozen=True, kw_only=True)
class Citation:
    """`quote` is an exact stretch of the stored passage whose id is `passage`."""

    source: str
    locator: str
    quote: str
    passage: str


@dataclass(frozen=True, kw_only=True)
class Input:
    """A figure that a formula uses. `value` is in `unit`: 5687 in "USD million", 3 in "%".

    `note` is an assumption's reason, or the words of the user's that give the figure. `column` is the heading of
    the table's column that it was read from.
    """

    name: str
    value: float
    origin: Origin
    citations: tuple[Citation, ...] = ()
    unit: str = ""
    label: str = ""
    note: str = ""
    column: str = ""
    series: str = ""


@dataclass(frozen=True, kw_only=True)
class Calculation:
    """`formula`, on the values of its `inputs` as they stand, gives `value`, in `unit`.

    An input on its own is a calculation whose formula is its name. `series` is the row, column or set of
    scenarios that it belongs to: `fcf` for `fcf_2019`.
    """

    name: str
    formula: str
    value: float
    unit: str = ""
    inputs: tuple[Input, ...] = ()
    label: str = ""
    series: str = ""

    @property
    def is_input(self) -> bool:
        return self.formula == self.name

    def as_input(self) -> Input:
        if self.is_input:
            return self.inputs[0]
        return Input(name=self.name, value=self.value, origin="calculation", unit=self.unit, label=self.label)

    @classmethod
    def of_input(cls, it: Input) -> "Calculation":
        return cls(
            name=it.name, formula=it.name, value=it.value, unit=it.unit, inputs=(it,), label=it.label, series=it.series
        )


@dataclass(frozen=True, kw_only=True)
class ShownFigure:
    """The stretch of a sentence's text, or of its cell numbered `cell` from 0, that shows a calculation."""

    calculation: str
    start: int
    end: int
    cell: int | None = None


def needed_for(names: Iterable[str], calculations: Sequence[Calculation]) -> tuple[Calculation, ...]:
    """Those named and the calculations that they use, in their order: what a report that cites them must keep."""
    by_name = {each.name: each for each in calculations}
    needed: set[str] = set()
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in by_name and name not in needed:
            needed.add(name)
            waiting += [each.name for each in by_name[name].inputs if each.origin == "calculation"]
    return tuple(each for each in calculations if each.name in needed)


def base_inputs(names: Iterable[str], calculations: Sequence[Calculation]) -> tuple[Input, ...]:
    """The figures of sources, of the user and assumed on which these calculations finally rest."""
    inputs = (each for calculation in needed_for(names, calculations) for each in calculation.inputs)
    return tuple({each.name: each for each in inputs if each.origin != "calculation"}.values())
