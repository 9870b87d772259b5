"""Calculations as objects: a model proposes inputs and formulas, and code checks them and works them out.

`msgspec.to_builtins` turns what these functions return into plain JSON, and `msgspec.convert` turns it back.
"""

import ast
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from rumbo.errors import RumboError
from rumbo.evidence import calculation_inputs as sources
from rumbo.evidence.calculation_inputs import Calculate, FormulaRequest, InputRequest
from rumbo.evidence.formula import (
    AGGREGATES,
    LARGEST,
    NAME,
    constant_of,
    exact,
    formula_text,
    parse_formula,
    plain_number,
)
from rumbo.evidence.provenance import Calculation, Input, needed_for
from rumbo.evidence.scales import POWERS_OF_TEN
from rumbo.evidence.worksheet import Outcome, Worksheet, rests_on_refused
from rumbo.messages import Language, current_language, say
from rumbo.sources.passage import Passage
from rumbo.sources.table import whole_table

# Counts of terms, parts of a year or a day, and sizes of memory.
_CONSTANTS = POWERS_OF_TEN | {
    Fraction(number)
    for number in (
        *range(13),
        *(24, 26, 30, 31, 52, 53, 60, 90, 91, 92, 180, 360, 364, 365, "365.25", 366, 1024, 1440, 3600, 8760, 86400),
        *("0.25", "0.5", "0.75"),
    )
}


def calculate(
    request: Calculate,
    so_far: Sequence[Calculation],
    passage: Callable[[str], Passage | None],
    user_texts: Sequence[str],
    *,
    document: Callable[[str], Iterable[Passage]] = lambda source: (),
    language: Language | None = None,
    any_number: bool = False,
) -> Outcome:
    """Adds what is right in a request to the calculations so far, and says why the rest is not.

    `passage` finds one by the id that the model was shown. `document` gives all of a source's passages, so that a
    column is read from the whole of its table. With `any_number`, a formula's bare numbers need no origin.
    """
    call = _Call(Worksheet(so_far), passage, document, user_texts, language or current_language(), any_number)
    for each in request.inputs:
        call.attempt(each.name, call.add_input, each)
    call.add_formulas(request.formulas)
    return call.sheet.outcome()


def with_values(calculations: Sequence[Calculation], inputs: Iterable[Input]) -> Outcome:
    """The calculations with these inputs in place of those of the same name, and all that used them redone."""
    sheet = Worksheet(calculations)
    sheet.put([Calculation.of_input(each) for each in inputs])
    return sheet.outcome()


def refreshed(calculations: Sequence[Calculation], document: Callable[[str], Sequence[Passage]]) -> Outcome:
    """Finds each cited input again in its document's present passages, and redoes what used one that changed.

    `accepted` names those whose value changed. An input that is no longer there is refused, with all that used it.
    """
    sheet = Worksheet(calculations)
    before = dict(sheet.values)
    cited = [each.inputs[0] for each in sheet.by_name.values() if each.is_input and each.inputs[0].citations]
    now = {source: document(source) for source in {each.citations[0].source for each in cited}}
    present = {passage.id for passages in now.values() for passage in passages}
    columns = {each.series: each for each in cited if each.note == _WHOLE_COLUMN}
    found = []
    for old in cited:
        if old.citations[0].passage in present:
            continue
        if new := sources.found_again(old, now[old.citations[0].source]):
            found.append(new)
        elif old.series not in columns:
            sheet.drop(old.name, _gone(old))
    sheet.put([Calculation.of_input(each) for each in found])
    for series in columns:
        _reread_column(sheet, series, now, present)
    changed = (name for name in sheet.by_name if sheet.values[name] != before.get(name))
    return replace(sheet.outcome(), accepted=tuple(changed))


_WHOLE_COLUMN = "column"


def _gone(old: Input) -> str:
    quote = old.citations[0].quote
    return say(f"Its source no longer says “{quote}”.", f"Su fuente ya no dice «{quote}».")


def _reread_column(sheet: Worksheet, series: str, now: Mapping[str, Sequence[Passage]], present: set[str]) -> None:
    """Rows may have been added to its table, or removed."""
    members = [sheet.by_name[name].inputs[0] for name in sheet.members(series)]
    first, cited = members[0], {each.citations[0].passage for each in members} & present
    passages = now[first.citations[0].source]
    parts = {part.id: part for each in passages if each.id in cited for part in whole_table(each, passages)}
    wanted = replace(first, name=series, label=first.label.rpartition(": ")[0])
    try:
        new = sources.column_inputs(wanted, list(parts.values())) if parts else []
    except RumboError:
        new = []
    if new:
        sheet.replace_series(series, [Calculation.of_input(each) for each in new])
    else:
        for member in members:
            sheet.drop(member.name, _gone(member))


@dataclass
class _Call:
    sheet: Worksheet
    passage: Callable[[str], Passage | None]
    document: Callable[[str], Iterable[Passage]]
    user_texts: Sequence[str]
    language: Language
    any_number: bool
    asked_rows: dict[str, list[str]] = field(default_factory=dict)

    def attempt(self, name: str, step: Callable[..., None], *arguments: object) -> None:
        try:
            if not re.fullmatch(NAME, name) or re.fullmatch(r"p\d+", name) or len(name) > 100:
                raise _refusal(
                    "A name is a few letters, digits and _, begins with a letter, and is not a passage's id.",
                    "Un nombre lleva letras, cifras y _, empieza por una letra y no es el id de un pasaje.",
                )
            step(*arguments)
        except RumboError as error:
            self.sheet.refused[name] = str(error)

    def add_input(self, asked: InputRequest) -> None:
        outline = Input(name=asked.name, value=0, origin="source", unit=asked.unit.strip(), label=asked.label)
        if asked.column and asked.value is None and not asked.values:
            parts = [part for it in self.passages(asked) for part in whole_table(it, self.document(it.source))]
            wanted = replace(outline, column=asked.column, note=_WHOLE_COLUMN)
            found = sources.column_inputs(wanted, list({part.id: part for part in parts}.values()))
            self.sheet.replace_series(asked.name, [Calculation.of_input(each) for each in found])
        elif asked.values and len(asked.keys) in (0, len(asked.values)):
            for key, value in zip(asked.keys or range(1, len(asked.values) + 1), asked.values, strict=True):
                name, label = _member(asked.name, str(key)), _labelled(asked.label, str(key))
                self.asked_rows.setdefault(asked.name, []).append(name)
                self.attempt(
                    name, self.add_value, asked, replace(outline, name=name, label=label, series=asked.name), value
                )
        elif asked.value is not None and not asked.values:
            self.add_value(asked, outline, asked.value)
        else:
            raise _refusal(
                "Give a value, as many values as keys, or a column.",
                "Da un valor, tantos valores como claves, o una columna.",
            )

    def add_value(self, asked: InputRequest, outline: Input, value: float | str) -> None:
        origin = asked.source.strip().lower()
        passages = [] if origin in ("user", "assumption") else self.passages(asked)
        if isinstance(value, str):
            is_plain = re.fullmatch(r"-?\d+(\.(?!\d{3}$)\d+)?", value)
            language = "en" if is_plain else passages[0].language if passages else self.language
            number = sources.read_number(value, language)
        else:
            number = exact(value) if abs(value) <= LARGEST else None
        if number is None or abs(number) > LARGEST:
            raise _refusal(f"“{value}” is not one number.", f"«{value}» no es un número.")
        wanted = replace(outline, value=float(number))
        if passages:
            found = sources.found_in_passages(wanted, passages, asked.source)
        elif origin == "user":
            found = sources.found_in_user_words(replace(wanted, origin="user"), self.user_texts, self.language)
        elif asked.reason.strip():
            found = replace(wanted, origin="assumption", note=asked.reason.strip())
        else:
            raise _refusal("An assumption needs its reason.", "Un supuesto necesita su motivo.")
        self.sheet.put([Calculation.of_input(found)])

    def passages(self, asked: InputRequest) -> list[Passage]:
        found = {key: self.passage(key) for key in re.findall(r"[^\s,;\[\]]+", asked.source) or [""]}
        for key, passage in found.items():
            if passage is None:
                raise _refusal(
                    f"No passage has the id “{key}”. A source is a passage's id, “user” or “assumption”.",
                    f"Ningún pasaje tiene el id «{key}». El origen es el id de un pasaje, «user» o «assumption».",
                )
        return [passage for passage in found.values() if passage]

    def add_formulas(self, asked: Sequence[FormulaRequest]) -> None:
        """In the order that they need, whatever order they came in."""
        waiting = list(asked)
        given = {each.name for each in asked} | set(self.sheet.accepted)
        uses = {id(each): set(re.findall(NAME, each.formula)) for each in asked}

        def waits_for(one: FormulaRequest, other: FormulaRequest) -> bool:
            members = (name for name in uses[id(one)] if name.startswith(f"{other.name}_") and name not in given)
            return one is not other and (other.name in uses[id(one)] or any(members))

        while ready := next((one for one in waiting if not any(waits_for(one, it) for it in waiting)), None):
            waiting = [each for each in waiting if each is not ready]
            self.attempt(ready.name, self.add_formula, ready)
        for each in waiting:
            self.sheet.refused[each.name] = str(_circular([it.name for it in waiting if waits_for(each, it)]))

    def add_formula(self, asked: FormulaRequest) -> None:
        tree = parse_formula(asked.formula).tree
        outline = Calculation(name=asked.name, formula="", value=0, unit=asked.unit.strip(), label=asked.label)
        keys = asked.keys or self.shared_keys(tree)
        for key in keys:
            name, label = _member(asked.name, key), _labelled(asked.label, self.as_written(key))
            self.asked_rows.setdefault(asked.name, []).append(name)
            self.attempt(name, self.add_result, replace(outline, name=name, label=label, series=asked.name), tree, key)
        if not keys:
            self.add_result(outline, tree, "")

    def as_written(self, key: str) -> str:
        """The key "60 days" for the 60_days of a member's name."""
        labels = (each.label for each in self.sheet.by_name.values() if each.series and each.name.endswith(key))
        written = (label.rpartition(" (")[2].removesuffix(")") for label in labels)
        return next((each for each in written if _member("", each) == f"_{key}"), key)

    def shared_keys(self, tree: ast.expr) -> list[str]:
        """Those of the rows that a formula names, other than as the one argument of a sum or the like."""
        summed = {id(node.args[0]) for node in ast.walk(tree) if isinstance(node, ast.Call) and _is_over_one(node)}
        summed |= {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and id(node) not in summed]
        rows = [
            [member.removeprefix(f"{name}_") for member in self.row(name)]
            for name in names
            if name not in self.sheet.by_name and self.row(name)
        ]
        shared = [key for key in rows[0] if all(key in row for row in rows)] if rows else []
        return shared or next(iter(rows), [])

    def row(self, series: str) -> list[str]:
        """With its members that were refused, so that no sum silently lacks them."""
        return list(dict.fromkeys([*self.sheet.members(series), *self.asked_rows.get(series, ())]))

    def add_result(self, outline: Calculation, tree: ast.expr, key: str) -> None:
        terms = sum(isinstance(node, ast.Name | ast.Constant) for node in ast.walk(tree))
        formula = parse_formula(formula_text(self.resolved(tree, key, outline.name, terms)))
        if outline.name in self.sheet.by_name:
            used = needed_for(formula.names, list(self.sheet.by_name.values()))
            if any(outline.name in (it.name, *(each.name for each in it.inputs)) for it in used):
                raise _circular([outline.name])
        self.sheet.put([self.sheet.worked(outline, formula)])

    def resolved(self, node: ast.expr, key: str, own: str, terms: int) -> ast.expr:
        """The tree with each row replaced by its member or members, and each figure of the user's by an input."""
        match node:
            case ast.BinOp(left, ast.Sub(), right) if all(constant_of(it) in range(1900, 2101) for it in (left, right)):
                return node
            case ast.BinOp(left, sign, right):
                return ast.BinOp(self.resolved(left, key, own, terms), sign, self.resolved(right, key, own, terms))
            case ast.UnaryOp(sign, child):
                return ast.UnaryOp(sign, self.resolved(child, key, own, terms))
            case ast.Call(function, [ast.Name(series)]) if _is_over_one(node) and self.row(series):
                return ast.Call(function, [ast.Name(self.known(name, own)) for name in self.row(series)], [])
            case ast.Call(function, arguments):
                return ast.Call(function, [self.resolved(each, key, own, terms) for each in arguments], [])
            case ast.Name(name):
                member = self.spelled(_member(name, key))
                is_row = key and member != own and (member in self.sheet.by_name or self.row(name))
                return ast.Name(self.known(member if is_row else self.spelled(name), own))
        number = constant_of(node) or Fraction(0)
        if self.any_number or number in _CONSTANTS or (number.denominator == 1 and number <= terms):
            return node
        if found := sources.user_figure(number, self.user_texts, self.language):
            same = (it for it in self.sheet.by_name.values() if it.is_input and it.inputs[0].note == found.note)
            if declared := next((it for it in same if it.value == found.value), None):
                return ast.Name(declared.name)
            self.sheet.put([Calculation.of_input(found)])
            return ast.Name(found.name)
        raise _refusal(
            f"The number {plain_number(number)} has no origin. Make it an input: from a passage, the user, or assumed.",
            f"El número {plain_number(number)} no tiene origen. Dalo como dato: de un pasaje, del usuario o supuesto.",
        )

    def spelled(self, name: str) -> str:
        """The key "July 2023" makes a name with a capital, which its author has not seen when writing a formula."""
        names = self.sheet.by_name.keys() | self.sheet.refused.keys()
        alike = [] if name in names else [each for each in names if each.lower() == name.lower()]
        return alike[0] if len(alike) == 1 else name

    def known(self, name: str, own: str) -> str:
        if name == own:
            raise _circular([own])
        if name in self.sheet.refused:
            raise RumboError("bad_input", rests_on_refused(name), rests_on_refused(name))
        if name not in self.sheet.by_name:
            raise _refusal(f"No input or calculation is called “{name}”.", f"Ningún dato ni cálculo se llama «{name}».")
        return name


def _is_over_one(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) and call.func.id in AGGREGATES and len(call.args) == 1


def _member(series: str, key: str) -> str:
    return series + "_" + re.sub(r"\W+", "_", key).strip("_")


def _labelled(label: str, key: str) -> str:
    return f"{label} ({key})" if label else ""


def _refusal(en: str, es: str) -> RumboError:
    return RumboError("bad_input", en, es)


def _circular(names: Sequence[str]) -> RumboError:
    listed = ", ".join(names)
    return _refusal(f"It is circular, through {listed}.", f"Es circular, a través de {listed}.")
