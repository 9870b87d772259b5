from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from rumbo import RumboError
from rumbo.operations.scheduling.when import when

NOW = "2027-01-13T11:20:00+01:00"


def test_json_gives_each_reading_in_the_same_form(cli):
    assert cli("when", "mañana a las 4", "--now", NOW, "--lang", "es", "--json").json == {
        "start": "2027-01-14T16:00:00+01:00",
        "end": None,
        "all_day": False,
        "repeat": None,
        "reading": "jueves 14 de enero de 2027, 16:00",
        "alternatives": [
            {
                "start": "2027-01-14T04:00:00+01:00",
                "end": None,
                "all_day": False,
                "repeat": None,
                "reading": "jueves 14 de enero de 2027, 04:00",
                "alternatives": [],
            }
        ],
    }


def test_the_terminal_shows_the_reading_and_the_others(cli):
    lines = cli("when", "next Friday", "--now", NOW).out.splitlines()
    assert lines == ["Friday 22 January 2027", "It could also mean:", "  Friday 15 January 2027"]


@pytest.mark.parametrize(
    ("now", "offset"), [(NOW, "+02:00"), ("2027-01-13 11:20", "+02:00"), ("2027-01-13T11:20-05:00", "-05:00")]
)
def test_a_now_in_the_users_zone_follows_its_clock_changes(cli, now, offset):
    assert cli("when", "July 1 10am", "--now", now, "--json").json["start"] == f"2027-07-01T10:00:00{offset}"


def test_the_second_of_a_doubled_hour_keeps_its_offset_in_json(cli):
    result = cli("when", "2027-10-31 02:30", "--json").json
    assert [result["start"][-6:], result["alternatives"][0]["start"][-6:]] == ["+02:00", "+01:00"]


def test_python_gets_aware_datetimes_in_the_zone_of_now(app):
    lima = ZoneInfo("America/Lima")
    result = when(app, "pasado mañana", now=datetime(2027, 1, 13, 23, tzinfo=lima), lang="es")
    assert (result.start, result.end) == (datetime(2027, 1, 15, tzinfo=lima), datetime(2027, 1, 16, tzinfo=lima))


def test_a_phrase_that_is_not_understood_is_a_refusal(app, cli):
    with pytest.raises(RumboError, match="“whenever” is not part of a date"):
        when(app, "whenever")
    outcome = cli("when", "whenever", "--json")
    assert (outcome.status, outcome.json["error"]["code"]) == (1, "not_understood")


def test_a_bad_now_is_named(cli):
    outcome = cli("when", "today", "--now", "yesterday")
    assert outcome.status == 1
    assert "“yesterday” is not a time for --now" in outcome.err


def test_a_field_can_be_echoed_as_past_or_on_a_given_day(app):
    now = "2031-03-05T12:00+01:00"
    assert str(app.when("Monday", now=now, past=True).start.date()) == "2031-03-03"
    assert f"{app.when('16:00', now=now, day='2031-04-01').start:%m-%d %H:%M}" == "04-01 16:00"
