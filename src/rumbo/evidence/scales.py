"""The scale and currency of a calculation's figures, and the conversions that make a formula's agree."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import log10

from rumbo.errors import RumboError
from rumbo.evidence.formula import ROUNDINGS, Formula, constant, constant_of, formula_text, parse_formula
from rumbo.language.tokenizer import scan
from rumbo.language.units import Unit, unit_after
from rumbo.language.words import fold

ONE, PERCENT = Fraction(1), Fraction(1, 100)
POWERS_OF_TEN = frozenset(Fraction(10) ** power for power in (-6, -3, -2, 2, 3, 4, 5, 6, 9, 12))

_USUAL = frozenset(Fraction(10) ** power for power in (-2, 0, 3, 6, 9, 12))
_MOST_CONVERSIONS = 6
_MONEY = r"(?:[$€£¥]|usd|eur|gbp|chf|jpy|mxn|cad|aud)"
_SCALES = [
    (re.compile(pattern), Fraction(10) ** power)
    for pattern, power in {
        r"\bbps?\b|basis point|puntos? basico": -4,
        r"%|\bper ?cent|\bpct\b|porcent|\bpor ciento|\bp\.? ?p\b": -2,
        r"\btrillion|\bbillon|\btn\b": 12,
        rf"\bbillion|\bmil(?:es de)? millones|\bmillardo|\bbn\b|{_MONEY} ?(?:b|bn)\b|\bb ?{_MONEY}": 9,
        rf"\bmill(?:ion|on|\b)|\b(?:mn|mln)\b|{_MONEY} ?m[mn]?\b|\bmm? ?{_MONEY}": 6,
        rf"\bthousand|\bmiles (?:de\b|{_MONEY})|\ben miles|\bmil\b|\bk\b|{_MONEY}k\b|\bk{_MONEY}|(?<![\d,.])000s?\b": 3,
    }.items()
]
_PER = re.compile(r"/|\bper\b(?! ?cent)|\bpor\b(?! ciento)|\bcada\b")


@dataclass(frozen=True)
class Measure:
    """What a unit's words say. "USD million per 1,000 users" has a `scale` of a million, and is `per` a thousand."""

    scale: Fraction
    per: Fraction
    unit: Unit | None
    may_convert: bool
    """It could be an exchange rate: it has no unit, or is per some currency."""

    @property
    def currency(self) -> Unit | None:
        return self.unit if self.unit and self.unit.is_money else None

    @property
    def factor(self) -> Fraction:
        return self.scale / self.per


def stated_scale(text: str) -> Fraction:
    """The scale that a unit or a heading names; 1 if it names none."""
    folded = fold(text)
    return next((scale for pattern, scale in _SCALES if pattern.search(folded)), ONE)


@lru_cache(maxsize=1000)
def read_measure(text: str) -> Measure:
    head, *tail = _PER.split(fold(text), maxsplit=1)
    below = "".join(tail).strip()
    round_number = re.match(r"10[0., ]*0\b", below)
    per = Fraction(re.sub(r"\D", "", round_number[0])) if round_number else stated_scale(below)
    units = _units(head)
    money = [unit for unit in units if unit.is_money]
    scale = stated_scale(head)
    unit = next(iter(money or (units if scale == 1 else [])), None)
    is_rate = len({each.measure for each in money}) > 1 or any(each.is_money for each in _units(below))
    return Measure(scale, per, unit, may_convert=is_rate or not (unit or scale != 1))


def reconciled(formula: Formula, units: Mapping[str, str], unit: str, values: Mapping[str, Fraction]) -> Formula:
    """The formula with the conversions that it needs to give its result in `unit`, from figures in their `units`.

    A 100 or a 1000 that it already has may be a conversion or a quantity: the reading that needs least change is taken.
    """
    measures, wanted = {name: read_measure(units[name]) for name in formula.names}, read_measure(unit)
    _agreed([_currency(formula.tree, measures), wanted.currency], formula.text)
    if wanted.factor == 1 and all(measure.factor == 1 for measure in measures.values()):
        return formula
    is_ratio = isinstance(formula.tree, ast.BinOp) and isinstance(formula.tree.op, ast.Div)
    if not formula.names and wanted.scale == PERCENT and is_ratio and 100 not in formula.numbers:
        raise RumboError(
            "bad_formula",
            f"“{formula.text}” may be a share or already a percentage. Add “* 100”, or give its figures as inputs.",
            f"«{formula.text}» puede ser una proporción o ya un porcentaje. Añade «* 100», o da sus cifras como datos.",
        )
    readings: list[tuple[int, str]] = []
    hundreds = list(_percent_conversions(formula.tree, measures, wanted))
    for conversions in _subsets(
        [node for node in ast.walk(formula.tree) if (constant_of(node) or ONE) in POWERS_OF_TEN]
    ):
        reading = _Reading(measures, wanted, conversions)
        text = formula_text(reading.whole(formula.tree))
        if not reading.cost:
            return formula
        readings.append((reading.cost + 2 * sum(node not in conversions for node in hundreds), text))
    least = min(readings)[0]
    best = [parse_formula(text) for cost, text in readings if cost == least]
    if len({each.value(values) for each in best}) > 1:
        raise RumboError(
            "bad_formula",
            f"The scales in “{formula.text}” do not give a result in “{unit}”. Leave conversions out: code makes them.",
            f"Las escalas de «{formula.text}» no dan un resultado en «{unit}». Quita las conversiones: se hacen solas.",
        )
    return best[0]


def _percent_conversions(tree: ast.expr, measures: Mapping[str, Measure], wanted: Measure) -> Iterator[ast.expr]:
    """The 100s that multiply towards a percentage, or divide one."""
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(left, ast.Mult(), right) if wanted.scale == PERCENT:
                yield from (each for each in (left, right) if constant_of(each) == 100)
            case ast.BinOp(_, ast.Div(), right) if constant_of(right) == 100:
                yield from [right] * any(measure.scale == PERCENT for measure in measures.values())


def _units(text: str) -> list[Unit]:
    tokens = scan(re.sub(rf"\b[mk](?={_MONEY})", "", text))
    return [found[0] for index in range(len(tokens)) if (found := unit_after(tokens, index))]


def _subsets(nodes: list[ast.AST]) -> Iterator[tuple[ast.AST, ...]]:
    if len(nodes) > _MOST_CONVERSIONS:
        yield from ((), tuple(nodes))
        return
    for size in range(len(nodes) + 1):
        yield from combinations(nodes, size)


class _Reading:
    """Follows the scale through a formula, taking some of its constants for conversions, and adds those it lacks."""

    def __init__(self, measures: Mapping[str, Measure], wanted: Measure, conversions: tuple[ast.AST, ...]) -> None:
        self.measures, self.wanted, self.conversions = measures, wanted, conversions
        self.cost = 0

    def whole(self, tree: ast.expr) -> ast.expr:
        self.root = tree
        node, scale = self.scaled(tree)
        has_names = any(isinstance(each, ast.Name) and each.id in self.measures for each in ast.walk(tree))
        return self.converted(node, scale, self.wanted.factor) if has_names else tree

    def scaled(self, node: ast.expr) -> tuple[ast.expr, Fraction]:
        match node:
            case ast.Name(name):
                return node, self.measures[name].factor
            case ast.UnaryOp(sign, child):
                child, scale = self.scaled(child)
                return ast.UnaryOp(sign, child), scale
            case ast.BinOp(left, ast.Mult() | ast.Div() as sign, right):
                (left, one), (right, other) = self.scaled(left), self.scaled(right)
                return ast.BinOp(left, sign, right), one * other if isinstance(sign, ast.Mult) else one / other
            case ast.BinOp(left, ast.Pow() as sign, right):
                return ast.BinOp(self.in_scale(left, ONE), sign, self.in_scale(right, ONE)), ONE
            case ast.BinOp(left, sign, right):
                (left, right), scale = self.alike([left, right])
                return ast.BinOp(left, sign, right), scale
            case ast.Call(ast.Name(function), arguments):
                arguments, scale = self.call(node, function, arguments)
                return ast.Call(ast.Name(function), arguments, []), scale
        return node, 1 / (constant_of(node) or ONE) if node in self.conversions else ONE

    def call(self, node: ast.expr, function: str, arguments: list[ast.expr]) -> tuple[list[ast.expr], Fraction]:
        if function == "count":
            return arguments, ONE
        if function not in (*ROUNDINGS, "sqrt"):
            return self.alike(arguments)
        inner, scale = self.scaled(arguments[0])
        if function == "round" and node is self.root:
            target = self.wanted.factor
        else:
            target = scale if function != "sqrt" and scale >= 1 and scale in _USUAL else ONE
        return [self.converted(inner, scale, target), *arguments[1:]], target

    def alike(self, terms: list[ast.expr]) -> tuple[list[ast.expr], Fraction]:
        """Terms that are added or compared. A bare number is in the others' scale, but for the 1 of `1 + rate`."""
        scaled = [self.scaled(term) for term in terms]
        named = [scale for node, scale in scaled if constant_of(node) is None]
        target = self.wanted.factor if self.wanted.factor in named else next(iter(named), ONE)
        if target < 1 and any(0 < (constant_of(node) or 0) <= 1 for node, _ in scaled):
            target = ONE
        nodes = [node if constant_of(node) is not None else self.converted(node, own, target) for node, own in scaled]
        return nodes, target

    def in_scale(self, node: ast.expr, target: Fraction) -> ast.expr:
        return self.converted(*self.scaled(node), target)

    def converted(self, node: ast.expr, scale: Fraction, target: Fraction) -> ast.expr:
        if scale == target:
            return node
        self.cost += 2 if scale in _USUAL else 3
        # "/ 100 * 1000" tells a reader more than "* 10".
        percent = (ONE, PERCENT, 1 / PERCENT)[round(log10(scale / target)) % 3]
        for factor in (each for each in (percent, scale / target / percent) if each != 1):
            node = ast.BinOp(node, ast.Mult() if factor > 1 else ast.Div(), constant(max(factor, 1 / factor)))
        return node


def _currency(node: ast.expr, measures: Mapping[str, Measure]) -> Unit | None:
    """The currency that a part of a formula is certainly in."""
    match node:
        case ast.Name(name):
            return None if measures[name].may_convert else measures[name].currency
        case ast.UnaryOp(_, child):
            return _currency(child, measures)
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return _agreed([_currency(left, measures), _currency(right, measures)], node)
        case ast.BinOp(left, sign, right):
            one, other = _currency(left, measures), _currency(right, measures)
            factors = (each.id for each in ast.walk(right if one else left) if isinstance(each, ast.Name))
            if (one and other) or any(name in measures and measures[name].may_convert for name in factors):
                return None
            return one or (other if isinstance(sign, ast.Mult) else None)
        case ast.Call(ast.Name(function), arguments) if function != "count":
            return _agreed([_currency(each, measures) for each in arguments], node)
    return None


def _agreed(currencies: list[Unit | None], where: ast.expr | str) -> Unit | None:
    known = list(dict.fromkeys(filter(None, currencies)))
    for one, other in combinations(known, 2):
        if not one.may_be(other):
            text = where if isinstance(where, str) else formula_text(where)
            pair = " / ".join(unit.measure.replace("SIGN", "$") for unit in (one, other))
            raise RumboError(
                "bad_formula",
                f"The currencies disagree in “{text}” ({pair}). Convert one, with an exchange rate as an input.",
                f"Las monedas no coinciden en «{text}» ({pair}). Convierte una, con un tipo de cambio como dato.",
            )
    return next(iter(known), None)
