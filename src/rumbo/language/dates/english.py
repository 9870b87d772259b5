"""The English words for dates."""

from rumbo.language.dates.meaning import HOUR, NOW, Clock, DayPart, Moment, Relative, Series
from rumbo.language.dates.vocabulary import (
    AM,
    END_OF_DAY,
    MIDDAY,
    MIDNIGHT,
    NIGHT,
    NOON,
    PM,
    WEEKEND,
    WORKDAYS,
    shared_vocabulary,
)

WORDS = shared_vocabulary()

WORDS.plain(
    the="the",
    of="of, in",
    link="of, in, on, at, the, by, for, during, over",
    lead="around, about, circa, due, no later than, sometime, some time, as of, approx, approximately, towards, toward",
    tail="at the latest, latest, or so, onwards, onward",
    day_mark="the, day, on",
    day_last="day",
    at="at, by, around, about, circa, at around, at about",
    from_="from, since",
    starting="from, starting, starting from, starts, beginning, commencing",
    that_starts="starting, beginning, commencing",
    to="to, until, till, til, through, thru",
    until="until, till, til, through, thru, up to, ending, on or before",
    between="between",
    and_="and, &",
    inclusive="inclusive",
    in_="in, after",
    within="within, in less than",
    for_="for",
    ago="ago, earlier, back",
    later="later, hence, time, s time, from now, out",
    after="after",
    not_before="from, not before, no earlier than, any time from, anytime from, any time after, anytime after",
    onwards="onwards, onward, or later, at the earliest",
    counted_from="from, since",
    on="on",
    before="before, prior to",
    minutes_past="past, after",
    minutes_to="to, till, before",
    sharp="o clock, oclock, sharp, ish, - ish",
    hours="h, hrs, hours",
    oh="oh, o",
    one="a, an",
    th="st, nd, rd, th",
    two_thousand="two thousand",
    year_mark="year, calendar year, cy",
    decade_mark="s",
    week_mark="week, wk, cw, week number, calendar week",
    week_of="w / c, week ending",
    zone_last="time",
    to_date="to date",
    every="every, each",
    other="other, alternate",
    times="times, time, occurrences, sessions",
    once="once a, once per, once",
    except_="except, but, except for",
    or_last_day="or the last day",
    after_next="after next",
    before_last="before last",
    half_past="half",
    this_time="this time, same time, the same time, at this time, at the same time",
    eve_of="eve of",
)
WORDS.valued("WeeksOn", {"week": 1, "fortnight": 2})
WORDS.numbered("Decade", "twenties; thirties; forties; fifties; sixties; seventies; eighties; nineties", 2)
WORDS.valued(
    "Zone",
    {
        "eastern, eastern time": "et",
        "central time": "ct",
        "pacific, pacific time": "pt",
        "uk time": "Europe/London",
    },
)

_ONES = "one; two; three; four; five; six; seven; eight; nine"
_FIRSTS = "first; second; third; fourth; fifth; sixth; seventh; eighth; ninth"
WORDS.numbered(
    "Spelled",
    f"zero; {_ONES}; ten; eleven; twelve; thirteen; fourteen; fifteen; sixteen; seventeen; eighteen; nineteen",
    0,
)
WORDS.numbered("One", _ONES, 1)
WORDS.numbered("Tens", "twenty; thirty; forty; fifty; sixty; seventy; eighty; ninety", 2)
WORDS.numbered(
    "SpelledOrdinal",
    f"""{_FIRSTS}; tenth; eleventh; twelfth; thirteenth; fourteenth; fifteenth; sixteenth; seventeenth;
    eighteenth; nineteenth; twentieth""",
    1,
)
WORDS.add("SpelledOrdinal", "thirtieth", 30)
WORDS.valued("FromEnd", {"last, final": -1, "penultimate, second to last, second last": -2})
WORDS.valued("Fraction", {"half, a half": 0.5, "quarter, a quarter": 0.25, "three quarters": 0.75})
WORDS.add("Couple", "couple, a couple, couple of, a couple of", 2)

WORDS.numbered(
    "Weekday",
    """monday, mon; tuesday, tue, tues; wednesday, wed, weds; thursday, thu, thur, thurs; friday, fri;
    saturday, sat; sunday, sun""",
    0,
)
WORDS.numbered("Weekdays", "mondays; tuesdays; wednesdays; thursdays; fridays; saturdays; sundays", 0)
WORDS.valued("DaySet", {"weekdays, workdays, working days, business days, m - f": WORKDAYS, "weekends": WEEKEND})
WORDS.months(
    """january, jan; february, feb; march, mar; april, apr; may; june, jun; july, jul; august, aug;
    september, sep, sept; october, oct; november, nov; december, dec""",
)
WORDS.plain(month_mark="month of", workweek="workweek, work week, working week")
WORDS.named(
    "Unit",
    second="second, seconds, sec, secs",
    minute="minute, minutes",
    hour="hour, hours",
    day="day, days, calendar day, calendar days",
    workday="business day, business days, working day, working days, work day, work days, workday, "
    "workdays, weekday, weekdays",
    weekend="weekend, week - end",
    week="week, weeks, wk, wks, w",
    two_weeks="fortnight, fortnights",
    month="month, months, mo",
    quarter="quarter, quarters, qtr",
    half="half, semester",
    year="year, years, yr, yrs, calendar year",
)
WORDS.named(
    "Shift",
    this="this, current, same",
    next="next, following, nxt",
    coming="coming, upcoming, this coming, this upcoming",
    last="last, past, previous, prior, this past",
)
WORDS.named("ShiftAfter", next="next", last="last")
WORDS.named(
    "Edge",
    start="start, beginning",
    end="end, close",
    early="early",
    earlier="earlier",
    middle="middle",
    mid="mid, mid -",
    late="late, back end, tail end",
    later="later",
    rest="rest, remainder",
)
WORDS.named(
    "Feast",
    new_year="new year, new year s, new years",
    new_years_eve="new year s eve, new years eve",
    epiphany="epiphany",
    valentine="valentine s day, valentines day",
    patrick="saint patrick, st patrick, saint patrick s, st patrick s, st patricks",
    may_day="may day, international workers day",
    halloween="halloween",
    all_saints="all saints",
    christmas_eve="christmas eve",
    christmas="christmas, xmas",
    boxing_day="boxing day",
    maundy_thursday="maundy thursday",
    good_friday="good friday",
    easter="easter, easter sunday",
    easter_monday="easter monday",
    holy_week="holy week",
    earth="earth day",
    womens="women s day, international women s day",
    black_friday="black friday",
    cyber_monday="cyber monday",
)
WORDS.valued(
    "Feast",
    {
        "thanksgiving": "thanksgiving/US",
        "memorial day": "memorial/US",
        "martin luther king day, martin luther king jr day, mlk day": "king/US",
        "presidents day, president s day": "presidents/US",
        "juneteenth": "juneteenth/US",
        "columbus day": "columbus/US",
        "veterans day": "veterans/US",
        "labor day": "labor/US",
        "independence day": "independence/US",
        "mother s day, mothers day": "mothers/US",
        "father s day, fathers day": "fathers/US",
    },
)

_MORNING = DayPart(8, 12, 0, 12)
_AFTERNOON = DayPart(12, 18, 12, 20)
WORDS.valued(
    "DayPart",
    {
        "morning, mornings": _MORNING,
        "afternoon, afternoons": _AFTERNOON,
        "evening, evenings, eve": DayPart(18, 22, 16, 24),
        "night, nights, nite": NIGHT,
        "early morning, early in the morning, first thing, first thing in the morning": DayPart(8, 10, 0, 12),
        "mid morning, mid - morning, late morning, before lunch": DayPart(10, 12, 9, 12),
        "lunchtime, lunch time": MIDDAY,
        "after lunch": DayPart(14, 16, 12, 18),
        "early afternoon": DayPart(12, 15, 12, 16),
        "mid afternoon, mid - afternoon": DayPart(14, 16, 13, 17),
        "early evening, early in the evening": DayPart(18, 20, 16, 22),
        "late evening, late in the evening, late night, late at night": DayPart(21, 24, 20, 30),
        "late afternoon, late in the afternoon, last thing": DayPart(16, 18, 15, 20),
    },
)
WORDS.valued("HalfDay", {"am, a m": _MORNING, "pm, p m": _AFTERNOON})
WORDS.valued("Meridiem", {"a": AM, "p": PM, "noon, midday": MIDDAY, "midnight": NIGHT})
WORDS.valued("NamedTime", {"noon, noonish, midday, mid day, mid - day": NOON, "midnight, mid night": MIDNIGHT})
WORDS.valued(
    "Said",
    {
        "now, right now, at the moment, at the minute, at this moment, at this time, at present, "
        "at the present time, immediately, asap, as soon as possible": NOW,
        "today, today s, current date, otd": Moment(Relative("day", 0)),
        "tomorrow, tomorrow s, tmrw, tmr, tomorow, tommorow, tommorrow": Moment(Relative("day", 1)),
        "yesterday": Moment(Relative("day", -1)),
        "tonight, tonite": Moment(Relative("day", 0), part=NIGHT),
        "week after next": Moment(Relative("week", 2)),
        "month after next": Moment(Relative("month", 2)),
        "year after next": Moment(Relative("year", 2)),
        "day after next": Moment(Relative("day", 2)),
        "year before last": Moment(Relative("year", -2)),
        "week before last": Moment(Relative("week", -2)),
        "eod, end of day, end of the day": END_OF_DAY,
        "cob, close of business, end of business, end of play, close of play": Moment(clock=Clock((17 * HOUR,))),
        "start of business, start of play": Moment(clock=Clock((9 * HOUR,))),
        "eow": Moment(Relative("week", None), edge="end"),
        "eom, month end, month - end": Moment(Relative("month", None), edge="end"),
        "eoq, quarter end, quarter - end": Moment(Relative("quarter", None), edge="end"),
        "eoy, year end, year - end": Moment(Relative("year", None), edge="end"),
    },
)
WORDS.valued("Alone", {"day after": Moment(Relative("day", 1)), "day before": Moment(Relative("day", -1))})
WORDS.plain(all_day="all day, all - day, all, whole")
WORDS.valued(
    "Frequency",
    {
        "hourly": Series(True, "hour"),
        "daily, everyday": Series(True, "day"),
        "weekly": Series(True, "week"),
        "fortnightly, biweekly, bi - weekly": Series(True, "week", 2),
        "monthly": Series(True, "month"),
        "quarterly": Series(True, "quarter"),
        "semiannually, semi - annually, half - yearly": Series(True, "half"),
        "yearly, annual, annually": Series(True, "year"),
        "alternate": Series(True, interval=2),
    },
)
