"""Numbers and lengths of time: "twenty-one", "3rd", «hora y media»."""

from rumbo.language.dates.meaning import MONTHS_IN, SECONDS_IN, Amount
from rumbo.language.dates.parser import rule

_DAYS_IN = {"day": 1, "week": 7, "two_weeks": 14, "fortnight": 15}

rule("Spelled", "Tens", lambda tens: tens * 10)
rule("Spelled", "Tens hyphen|tens_link? One", lambda tens, one: tens * 10 + one)
rule("Number", "Digits", lambda digits: int(digits) if len(digits) < 6 else None)
rule("Number", "Spelled")

rule("Ordinal", "SpelledOrdinal")
rule("Ordinal", "Tens hyphen? SpelledOrdinal", lambda tens, one: tens * 10 + one if one < 10 else None)
rule("Ordinal", "Digits th", lambda digits: int(digits) if len(digits) < 3 and int(digits) else None)
rule("Ordinal", "OrdinalTens SpelledOrdinal?", lambda tens, one: tens + (one or 0) if (one or 0) < 10 else None)
rule("Rank", "Ordinal|FromEnd")

rule("Count", "Number|Couple")
rule("Count", "one", lambda: 1)
rule("Quantity", "Count")
rule("Quantity", "Digits dot Digits", lambda whole, part: float(f"{whole}.{part}") if len(whole) < 5 else None)
rule("Quantity", "Count and Fraction", lambda count, fraction: count + fraction)
rule("Quantity", "Fraction of? one?", cost=1)


def amount(quantity: float, unit: str) -> Amount | None:
    if unit in SECONDS_IN:
        return Amount(seconds=round(quantity * SECONDS_IN[unit]), unit=unit)
    if unit in MONTHS_IN:
        months, rest = divmod(quantity * MONTHS_IN[unit], 1)
        return Amount(int(months), int(rest * 30), unit=unit) if rest in (0, 0.5) else None
    days, rest = divmod(quantity * _DAYS_IN.get(unit, 1), 1)
    if (rest and not (unit == "week" and rest == 0.5)) or unit == "weekend":  # Half a week is three days.
        return None
    if unit == "workday":
        return Amount(workdays=int(days), unit=unit)
    return Amount(days=int(days), unit="week" if unit == "two_weeks" else unit)


def _sum(first: Amount, second: Amount) -> Amount | None:
    """In "a week and a half" the half is never a semester."""
    if second.unit in (first.unit, "half", "quarter") or (first.seconds and not second.seconds):
        return None
    return Amount(
        first.months + second.months,
        first.days + second.days,
        first.workdays + second.workdays,
        first.seconds + second.seconds,
        second.unit,
    )


rule("Measure", "Quantity Unit", amount)
rule("Measure", "Count? Unit and Fraction", lambda count, unit, part: amount((count or 1) + part, unit))
rule("Measure", "Number h Number minute_mark?", lambda hours, minutes: amount(hours * 60 + minutes, "minute"))
rule("Amount", "Measure|Idiom")
rule("Amount", "Measure and? Measure", _sum)
rule("Amount", "Measure Measure and? Measure", lambda a, b, c: (both := _sum(a, b)) and _sum(both, c))
