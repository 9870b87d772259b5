from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from rumbo.project.intervals import merged, without
from rumbo.project.records import Event
from rumbo.project.recurrence import occurrences
from rumbo.project.workdays import read_hours, write_hours
from tests.project.fixtures import refusal


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("9-5", "mon-fri 09:00-17:00"),
        ("de lunes a viernes de 9 a 14 y de 15:30 a 18h", "mon-fri 09:00-14:00, 15:30-18:00"),
        ("L-J 8.30-17, V 8-15", "mon-thu 08:30-17:00; fri 08:00-15:00"),
        ("Mon, Wed 2-6pm; Sat 10am–1pm", "mon 14:00-18:00; wed 14:00-18:00; sat 10:00-13:00"),
        ("sun-thu 09:00-17:00", "mon-thu 09:00-17:00; sun 09:00-17:00"),
        ("sáb 22:00-06:00", "sat 22:00-24:00; sun 00:00-06:00"),
    ],
)
def test_hours_are_read_as_people_write_them(text, meaning):
    assert write_hours(read_hours(text)) == meaning
    assert read_hours(write_hours(read_hours(text), "es")) == read_hours(text)


@pytest.mark.parametrize("text", ["", "mon-fri", "mornings", "mon 9-25", "mon 9-9", "9-17 except fri", "17:00-09:00"])
def test_unclear_hours_are_refused(text):
    refusal("bad_hours", read_hours, text)


stretches = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda pair: (pair[0], sum(pair))))


@given(stretches, stretches)
def test_taking_gaps_out_leaves_exactly_the_rest(whole, gaps):
    def points(some):
        return {point for start, end in some for point in range(start, end)}

    assert points(without(merged(whole), merged(gaps))) == points(whole) - points(gaps)


@given(
    st.sampled_from(["Europe/Madrid", "America/Santiago", "Australia/Lord_Howe", "Asia/Kolkata"]),
    st.datetimes(datetime.fromisoformat("2020-01-01"), datetime.fromisoformat("2031-01-01")),
    st.sampled_from(["DAILY", "WEEKLY", "WEEKLY;BYDAY=SU,TU", "WEEKLY;BYDAY=SU,TU;WKST=SU", "MONTHLY;BYDAY=-1FR"]),
    st.integers(1, 3),
    st.dates(date(2031, 1, 1), date(2032, 1, 1)),
)
def test_a_window_of_a_series_is_what_writing_it_all_out_gives(zone, wall, frequency, interval, day):
    start = wall.replace(second=0, microsecond=0, fold=0, tzinfo=ZoneInfo(zone)).astimezone(UTC)
    rule = f"FREQ={frequency};INTERVAL={interval}"
    series = Event(id="e-1", name="Series", start=start, end=start, zone=zone, repeat=rule)
    first = datetime.combine(day, datetime.min.time(), UTC)
    last = first + timedelta(days=45)
    expected = rrulestr(rule, dtstart=start.astimezone(ZoneInfo(zone))).between(first, last, inc=True)
    found = occurrences(series, first, last + timedelta(seconds=1), UTC)
    assert [each.start for each in found] == [each.astimezone(UTC) for each in expected]
