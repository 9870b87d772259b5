"""Does one figure restate another?"""

from dataclasses import replace
from enum import IntEnum
from math import isclose

from rumbo.language.figure import Figure
from rumbo.language.units import POUNDS, STERLING, Unit

_SLACK = 1.0001
# How far from the source's figure a rounded one may be, as a share of it.
_CLOSE, _FAIR, _FAR = 0.05, 0.12, 0.35


class Agreement(IntEnum):
    NONE = 0
    """Both cannot be true of one thing."""
    LOOSE = 1
    """Not at odds, but more than a rounding away: 50 for 48, "over 10" for 400."""
    FOUND = 2
    """The source's number, but rounder, or without its sign, unit or "up to"."""
    SAME = 3


def agreement(said: Figure, source: Figure) -> Agreement:
    kinds = {said.kind, source.kind}
    if kinds == {"amount"}:
        return _of_amounts(said, source)
    if kinds == {"amount", "year"}:
        # A count may look like a year, and a year is never rounded.
        is_equal = any(isclose(one, other) for one in said.values for other in source.values)
        return _of_amounts(said, source) if is_equal or said.unit or said.bound else Agreement.NONE
    if len(kinds) == 1:
        return _of_dates(said, source)
    if said.kind in ("decade", "century"):
        return Agreement.FOUND if _spans(said, source) else Agreement.NONE
    # "Third" may be "No. 3", and "the 5th" the day of a date that was not recognised.
    is_number = kinds <= {"amount", "ordinal", "day", "century", "decade", "year"} and not said.unit
    return Agreement.FOUND if is_number and said.kind != "day" and said.value == source.value else Agreement.NONE


def are_comparable(one: Unit | None, other: Unit | None) -> bool:
    if one is None or other is None:
        return one == other
    return one.may_be(other) or {one, other} == {POUNDS, STERLING}


def _of_dates(said: Figure, source: Figure) -> Agreement:
    if said.kind == "decade" and min(said.value, source.value) < 100:
        return Agreement.SAME if said.value % 100 == source.value % 100 else Agreement.NONE
    parts = ((said.month, source.month), (said.year, source.year))
    if any(one and other and one != other for one, other in parts) or set(said.values).isdisjoint(source.values):
        return Agreement.NONE
    # 03/04/2020 may be either day, and 3:00 either hour.
    is_certain = said.values == source.values or len(set(said.values)) == len(set(source.values)) == 1
    return Agreement.SAME if is_certain or said.kind in ("time", "year") else Agreement.FOUND


def _spans(period: Figure, source: Figure) -> bool:
    if source.kind not in ("year", "decade"):
        return False
    if period.kind == "century":
        return period.value in (source.value // 100 + 1, (source.value - 1) // 100 + 1)
    return period.value in (source.value // 10 * 10, source.value % 100 // 10 * 10)


def _of_amounts(said: Figure, source: Figure) -> Agreement:
    factor, most = 1.0, Agreement.SAME
    if said.unit and source.unit:
        if not are_comparable(said.unit, source.unit):
            return Agreement.NONE
        factor = source.unit.size / said.unit.size if said.unit.measure == source.unit.measure else 1
    elif said.unit or source.unit:
        # "140 vans" is not the source's 140 km.
        most = Agreement.LOOSE if source.unit and not source.unit.is_money else Agreement.FOUND
    if said.is_negative != source.is_negative:
        most = min(most, Agreement.FOUND)
    found = (
        min(
            _of_numbers(said, value, source, actual * factor, source.step * factor),
            most,
            Agreement.FOUND if i or j else most,
        )
        for i, value in enumerate(said.values)
        for j, actual in enumerate(source.values)
    )
    best = max(found)
    return most if said.values == source.values and said.bound == source.bound and factor == 1 else best


def _of_numbers(said: Figure, value: float, source: Figure, actual: float, step: float) -> Agreement:
    if isclose(value, actual):
        is_kept = said.bound == source.bound or (said.bound == "about" and not source.bound)
        return Agreement.SAME if is_kept else Agreement.FOUND
    if said.is_incidental or source.is_incidental:
        return Agreement.NONE
    if said.bound == source.bound and said.bound in ("up to", "at least"):  # "Up to 85" is not "up to 65" rounded.
        return min(rounding(replace(said, bound=None), value, actual), Agreement.FOUND)
    found = rounding(said, value, actual)
    if not (said.unit or said.bound or said.scale > 1):
        found = min(found, Agreement.FOUND)  # Version 3.1 is not version 3.11 rounded.
    if source.bound:
        is_within = value > actual if source.bound in ("above", "at least") else value < actual
        is_near = abs(value - actual) <= _FAIR * actual
        is_possible = is_near if source.bound in ("about", "almost") else is_within
        return max(min(found, Agreement.FOUND), Agreement.LOOSE if is_possible else Agreement.NONE)
    # The source's own figure may be the rounded one.
    is_finer = abs(value - actual) <= (_FAIR * actual if source.is_fraction else step / 2 * _SLACK)
    return max(found, Agreement.LOOSE if is_finer else Agreement.NONE)


def rounding(said: Figure, value: float, actual: float) -> Agreement:
    """Is `value`, as exact as `said` claims to be, a fair way to give `actual`? Neither has a sign."""
    if isclose(value, actual):
        return Agreement.SAME
    gap, coarse = abs(value - actual), _roundness(value, said.step)
    error = gap / actual if actual else 1
    if said.bound not in (None, "about"):
        if (actual > value) != (said.bound in ("above", "at least")):
            return Agreement.FOUND if gap <= said.step / 2 and error <= _CLOSE else Agreement.NONE
        is_rounding = gap < coarse and error <= _FAIR and said.bound in ("above", "almost", "below")
        return Agreement.SAME if is_rounding else Agreement.FOUND if error <= _FAR else Agreement.LOOSE
    if said.is_fraction:
        return _graded(error, same=_CLOSE if said.bound else 0.02, found=_FAIR)
    if gap <= said.step / 2 * _SLACK:
        return _graded(error, same=_CLOSE, found=_FAR) if value else Agreement.LOOSE
    if gap <= coarse / 2 * _SLACK:
        return _graded(error, same=_CLOSE, found=_FAR) if said.bound else _graded(error, same=0, found=0.03)
    if said.bound:
        return _graded(error, same=0, found=_CLOSE if coarse > said.step else 0.01, loose=_FAIR)
    is_cut_short = 0 < actual - value < coarse * 0.99 and error < _CLOSE
    return Agreement.LOOSE if is_cut_short else Agreement.NONE


def _graded(error: float, *, same: float, found: float, loose: float = _FAR) -> Agreement:
    if error <= found:
        return Agreement.SAME if error <= same else Agreement.FOUND
    return Agreement.LOOSE if error <= loose else Agreement.NONE


def _roundness(value: float, step: float) -> float:
    """What the last digit that is not a zero is worth."""
    digits = str(round(value / step))
    return step * float(10 ** (len(digits) - len(digits.rstrip("0")))) if value else step
