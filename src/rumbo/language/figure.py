"""A figure or a part of a date, as a sentence gives it."""

from dataclasses import dataclass, replace
from typing import Literal

from rumbo.language.units import Unit

Kind = Literal["amount", "ordinal", "code", "year", "decade", "century", "month", "day", "weekday", "time"]
Bound = Literal["about", "almost", "above", "at least", "below", "up to"]


@dataclass(frozen=True, slots=True)
class Figure:
    """It takes the tokens from `start` to before `end`. Of its `values`, the likeliest comes first."""

    start: int
    end: int
    kind: Kind
    values: tuple[float, ...]
    step: float = 1
    """What its last written digit is worth: 100,000 in "1.3 million"."""
    unit: Unit | None = None
    bound: Bound | None = None
    spelled: bool = False
    is_fraction: bool = False
    is_negative: bool = False
    is_incidental: bool = False
    """As in "One", "both", «un año»: a number only when set against another."""
    month: int | None = None
    year: int | None = None
    """The month and year that a day or a month was written with."""
    scale: float = 1
    """What the number as printed was multiplied by: a million in "1.3 million"."""
    span: tuple[int, int] = (0, 0)
    """Its characters in the text."""

    @property
    def value(self) -> float:
        return self.values[0]

    @property
    def signed(self) -> float:
        return -self.value if self.is_negative else self.value

    @property
    def is_date(self) -> bool:
        return self.kind not in ("amount", "ordinal", "code")

    def scaled(self, factor: float) -> "Figure":
        """As an amount in a table of thousands or millions."""
        values = tuple(value * factor for value in self.values)
        return replace(self, kind="amount", values=values, step=self.step * factor, scale=self.scale * factor)

    def is_kind_of(self, other: "Figure") -> bool:
        """Could one stand where the other does? A count may look like a year."""
        return self.kind == other.kind or {self.kind, other.kind} == {"amount", "year"}
