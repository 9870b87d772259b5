"""Times of day, stretches of hours and zones: «las 5 menos cuarto», "10-11:30am CET"."""

from rumbo.language.dates.meaning import DAY, HOUR, MINUTE, Clock, Moment
from rumbo.language.dates.parser import rule
from rumbo.language.dates.times import clock_at, fitted, pair_hours


def _digital(hour: str, minute: str, second: str = "00") -> Clock | None:
    if len(hour) > 2 or len(minute) != 2 or len(second) != 2:
        return None
    clock = clock_at(int(hour), int(minute), int(second), padded=hour.startswith("0"))
    return clock._replace(digital=len(hour) == 2)


def _run_together(digits: str) -> Clock | None:
    return _digital(digits[:-2], digits[-2:]) if len(digits) in (3, 4) else None


def _hour(digits: str) -> Clock | None:
    return clock_at(int(digits), padded=digits.startswith("0")) if len(digits) < 3 else None


def _moved(clock: Clock, minutes: int) -> Clock | None:
    if any(option % HOUR for option in clock.options):
        return None
    return Clock(tuple(dict.fromkeys((option + minutes * MINUTE) % DAY for option in clock.options)))


def _bare(number: str | int) -> Clock | None:
    clock = _hour(str(number)) if int(number) <= 24 else None
    return clock._replace(bare=True) if clock else None


rule("BareHour", "Digits|Spelled", _bare)
rule("SpelledHour", "Spelled", _bare)
rule("Minutes", "Fraction", lambda fraction: round(fraction * 60))
rule("Minutes", "Number Unit?", lambda n, unit: n if 0 < n < 60 and unit in (None, "minute") else None)
# Before the hour, a bare figure would more often open a stretch: "10 to 11".
rule("MinutesFirst", "Fraction", lambda fraction: round(fraction * 60))
rule("MinutesFirst", "Spelled", lambda n: n if n in (5, 10, 15, 20, 25) else None)
rule("MinutesFirst", "Number Unit", lambda n, unit: n if 0 < n < 60 and unit == "minute" else None)

# A Face is plainly a time; a Figure is one only beside "at" or "pm".
rule("Face", "Digits colon Digits hours?", _digital)
rule("Face", "Digits colon Digits colon Digits", _digital)
rule("Face", "Digits h Digits", _digital)
rule("Face", "Digits dot Digits hours?", lambda h, m: _digital(h, m) if int(m) % 5 == 0 else None)
rule("Face", "Digits hours", lambda h: _hour(h) if 12 < int(h) <= 24 else None)
rule("Face", "Digits h", lambda h: _hour(h) if 7 <= int(h) <= 12 else None)
rule("Face", "Digits hours", _run_together)
rule("Face", "Digits", lambda digits: _run_together(digits) if len(digits) == 4 and digits < "1" else None, cost=4)
rule("Face", "half_past BareHour", lambda hour: _moved(hour, 30), cost=1)
rule("Face", "BareHour sharp", lambda hour: hour._replace(bare=False))
rule("Face", "BareHour plus_minutes Fraction", lambda hour, fraction: _moved(hour, round(fraction * 60)))
rule("Face", "SpelledHour plus_minutes Minutes", _moved)
rule("Face", "BareHour minus Minutes", lambda hour, minutes: _moved(hour, -minutes))
rule("Face", "Minutes minutes_past BareHour|NamedTime", lambda minutes, hour: _moved(hour, minutes))
rule("Face", "MinutesFirst minutes_to the? BareHour|NamedTime", lambda minutes, hour: _moved(hour, -minutes))
rule("Face", "Spelled hyphen? Spelled", lambda h, m: clock_at(h, m) if 0 < h < 13 and 9 < m < 60 else None, 1)
rule("Face", "Spelled oh One", clock_at)
rule(
    "Face",
    "SpelledHour Spelled Unit",
    lambda hour, n, unit: _moved(hour, n) if unit == "minute" and n < 60 else None,
    4,
)
rule("Face", "NamedTime")
rule("Figure", "BareHour hours?", lambda hour: hour._replace(bare=False))
rule("Figure", "BareHour plus_minutes Minutes", _moved)  # Alone, «10 y 12» may be two days.
rule("Figure", "Digits dot Digits hours?", _digital)
rule("Figure", "Digits Digits", lambda h, m: _digital(h, m) if int(h) < 24 and int(m) < 60 else None, cost=4)
rule("Figure", "Digits", lambda digits: _run_together(digits) if digits[-2:] < "60" else None, cost=2)

rule("Half", "of? the? Meridiem")
rule("Half", "link? the? DayPart")
rule("Clock", "at? Face sharp?")
rule("Clock", "at Figure")
rule("Clock", "at Digits", _hour)  # So that "at 25" is told why not.
rule("Clock", "at? Face|Figure sharp? Half sharp?", fitted)


def _hours(start: Clock, end: Clock) -> Moment:
    return Moment(clock=start, until=end)


def _unmarked_hours(start: Clock, end: Clock) -> Moment | None:
    """Without "from", two bare numbers are hours only if they make a likely stretch of one day."""
    if start.bare and end.bare:
        opens, closes = next(iter(pair_hours(start, end)), (0, DAY + 1))
        if closes > DAY or closes - opens > 9 * HOUR or opens < 7 * HOUR:
            return None
    return _hours(start, end)


rule("End", "Clock")
rule("End", "BareHour")
rule("End", "BareHour hours", lambda hour: hour._replace(bare=False))
rule("Hours", "from End to|dash End", _hours)
rule("Hours", "between End and|dash End", lambda start, end: _hours(start, end)._replace(window=True))
rule("Hours", "Clock to|dash End", _hours, cost=1)
# In «el 5 a las 7» the 5 is a day, so a bare start is never followed by "at".
rule("Hours", "BareHour to|dash Face|BareHour", _unmarked_hours)
rule("Hours", "BareHour dash|to Face|Figure Half", lambda a, b, part: _hours(a, fitted(b, part)))

rule("Sign", "plus", lambda: "+")
rule("Sign", "dash", lambda: "-")
rule("Offset", "Digits colon Digits", lambda hours, minutes: f"{hours:0>2}:{minutes}")
rule("Offset", "Digits", lambda d: f"{d:0>2}:00" if len(d) < 3 else f"{d[:-2]:0>2}:{d[-2:]}")
rule("Zone", "utc Sign Offset", lambda sign, offset: sign + offset)
rule("Zone", "plus Offset", lambda offset: "+" + offset, cost=1)
rule("Zone", "Region")
rule("Zone", "zone_first? City zone_last?")

rule("Time", "Hours")
rule("Time", "Clock", lambda clock: Moment(clock=clock))
rule("Time", "link? DayPart", lambda part: Moment(part=part))
rule("Time", "Zone", lambda zone: Moment(zone=zone))
rule("Time", "for Amount", lambda length: Moment(length=length) if length.seconds else None)
