"""Calculations by name, with their exact values. Whatever changes, all that used it is worked out again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from graphlib import TopologicalSorter

from rumbo.errors import RumboError
from rumbo.evidence.formula import Formula, exact, parse_formula
from rumbo.evidence.provenance import Calculation
from rumbo.evidence.scales import reconciled
from rumbo.messages import say

MOST_FIGURES = 5000


@dataclass(frozen=True)
class Refused:
    name: str
    reason: str


@dataclass(frozen=True)
class Outcome:
    """`calculations` are all that now stand, inputs included; `accepted` names those that are new or changed."""

    calculations: tuple[Calculation, ...]
    accepted: tuple[str, ...]
    refused: tuple[Refused, ...]

    def reply(self) -> str:
        """What the model that called the tool is told."""
        by_name = {each.name: each for each in self.calculations}
        new = [by_name[name] for name in self.accepted]
        lines = [f"{it.name} = {it.value:.10g} {it.unit}".strip() for it in new if not it.is_input]
        if inputs := [each.name for each in new if each.is_input]:
            listed = inputs if len(inputs) <= 60 else [*inputs[:58], "…", inputs[-1]]
            lines.append(say("Inputs accepted: ", "Datos aceptados: ") + ", ".join(listed))
        lines += [f"{say('REFUSED', 'RECHAZADO')} {each.name}: {each.reason}" for each in self.refused]
        return "\n".join(lines) or say("Nothing was asked.", "No se pidió nada.")


class Worksheet:
    def __init__(self, calculations: Sequence[Calculation]) -> None:
        self.by_name: dict[str, Calculation] = {}
        self.values: dict[str, Fraction] = {}
        self.accepted: dict[str, None] = {}
        self.refused: dict[str, str] = {}
        for calculation in calculations:
            for each in calculation.inputs:
                if each.origin != "calculation":
                    self.by_name.setdefault(each.name, Calculation.of_input(each))
            self.by_name[calculation.name] = calculation
        for name in self._in_order():
            it = self.by_name[name]
            self.values[name] = exact(it.value) if it.is_input else parse_formula(it.formula).value(self.values)

    def outcome(self) -> Outcome:
        refused = tuple(Refused(name, reason) for name, reason in self.refused.items())
        accepted = tuple(name for name in self.accepted if name in self.by_name)
        return Outcome(tuple(self.by_name.values()), accepted, refused)

    def members(self, series: str) -> list[str]:
        return [each.name for each in self.by_name.values() if each.series == series]

    def worked(self, outline: Calculation, formula: Formula, *, convert: bool = True) -> Calculation:
        used = [self.by_name[name] for name in formula.names]
        if convert:
            formula = reconciled(formula, {each.name: each.unit for each in used}, outline.unit, self.values)
        inputs = tuple(each.as_input() for each in used)
        return replace(outline, formula=formula.text, value=float(formula.value(self.values)), inputs=inputs)

    def put(self, calculations: Sequence[Calculation]) -> None:
        if len(self.by_name) + sum(each.name not in self.by_name for each in calculations) > MOST_FIGURES:
            raise RumboError(
                "bad_input", f"There can be {MOST_FIGURES} figures at most.", f"Caben {MOST_FIGURES} cifras como mucho."
            )
        replaced = {each.name for each in calculations if each.name in self.by_name}
        for each in calculations:
            self._store(each)
        for name in self._in_order() if replaced else ():
            it = self.by_name.get(name)
            if it and not it.is_input and replaced.intersection(each.name for each in it.inputs):
                replaced.add(name)
                has_new_units = any(each.unit != self.by_name[each.name].unit for each in it.inputs)
                try:
                    self._store(self.worked(it, parse_formula(it.formula), convert=has_new_units))
                except RumboError as error:
                    self.drop(name, str(error))

    def replace_series(self, series: str, members: Sequence[Calculation]) -> None:
        """Sums and averages over the old members become ones over the new."""
        old, new = self.members(series), [each.name for each in members]
        was, now = (f"({', '.join(names)})" for names in (old, new))
        self.put(members)
        for it in list(self.by_name.values()) if old and old != new else ():
            if was in it.formula:
                self.put([self.worked(it, parse_formula(it.formula.replace(was, now)), convert=False)])
        for name in set(old) - set(new):
            self.drop(name, say("Its row is gone.", "Su fila ya no está."))
            del self.refused[name]

    def drop(self, name: str, reason: str) -> None:
        waiting = [(name, reason)]
        while waiting:
            name, reason = waiting.pop()
            self.refused.setdefault(name, reason)
            if self.by_name.pop(name, None):
                users = (it for it in self.by_name.values() if any(each.name == name for each in it.inputs))
                waiting += [(it.name, rests_on_refused(name)) for it in users]

    def _store(self, it: Calculation) -> None:
        self.by_name[it.name], self.accepted[it.name] = it, None
        self.values[it.name] = exact(it.value) if it.is_input else parse_formula(it.formula).value(self.values)
        self.refused.pop(it.name, None)

    def _in_order(self) -> Iterator[str]:
        uses = {name: [] if it.is_input else [each.name for each in it.inputs] for name, it in self.by_name.items()}
        return iter(TopologicalSorter(uses).static_order())


def rests_on_refused(name: str) -> str:
    return say(f"It uses “{name}”, which was refused.", f"Usa «{name}», que se rechazó.")
