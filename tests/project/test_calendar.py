from datetime import date, datetime
from itertools import pairwise

import pytest

from tests.project.fixtures import Team, refusal


def test_weekly_meeting_keeps_its_local_hour_across_dst(team):
    team.add_event("Weekly", when="2031-03-24 10:00", repeat="FREQ=WEEKLY;COUNT=2")
    starts = [each.start.isoformat() for each in team.list_events(start="2031-03-01", end="2031-12-31")]
    assert starts == ["2031-03-24T10:00:00+01:00", "2031-03-31T10:00:00+02:00"]


def test_a_series_follows_its_own_zone_and_is_shown_on_the_readers_clock(team):
    team.add_event("Sync", when="2031-03-03 20:00", tz="America/New_York", repeat="every Monday")
    assert team.times(end="2031-04-02") == ["03-04 02:00", "03-11 01:00", "03-18 01:00", "03-25 01:00", "04-01 02:00"]
    in_new_york = Team(tz="America/New_York").list_events(start="2031-03-01", end="2035-12-31")
    assert {f"{each.start:%a %H:%M}" for each in in_new_york} == {"Mon 20:00"}


def test_a_utc_time_is_shown_as_the_local_time_it_stands_for(team):
    assert team.add_event("Call", when="2031-07-01T08:00Z").event.start.isoformat() == "2031-07-01T10:00:00+02:00"


def test_a_typed_time_that_the_clocks_skip_is_refused_and_a_repeated_one_moves_on(team):
    for when in ("2031-03-30 02:30", datetime.fromisoformat("2031-03-30T02:30")):
        refusal("no_such_time", team.add_event, "Night", when=when, force=True)
    team.add_event("Backup", when="2031-03-29 02:30", repeat="FREQ=DAILY;COUNT=3")
    assert team.times() == ["03-29 02:30", "03-30 03:30", "03-31 02:30"]


def test_an_all_day_event_has_the_same_dates_everywhere(team):
    team.add_event("Offsite", when="2031-03-29..2031-03-31", all_day=True, people=["María"])
    (offsite,) = Team(tz="Pacific/Auckland").list_events(start="2031-03-31", end="2031-03-31")
    assert (offsite.start.date(), offsite.end.date(), offsite.all_day) == (date(2031, 3, 29), date(2031, 4, 1), True)
    assert Team(tz="Pacific/Auckland").list_events(start="2031-04-01") == []
    assert team.free(people=["María"], start="2031-03-31", end="2031-03-31") == []
    moved = team.edit_event("Offsite", when="2031-04-07").event
    assert (moved.start.date(), moved.end.date()) == (date(2031, 4, 7), date(2031, 4, 10))


def test_removing_this_and_the_following_keeps_the_earlier_ones(team):
    team.add_event("Weekly", when="2031-03-03 10:00", repeat="weekly")
    team.edit_event("e-1@2031-03-10", when="11:00")
    team.edit_event("e-1@2031-03-31", title="Special")
    team.remove_event("Weekly", on="2031-03-24", scope="following")
    assert team.times(end="2032-01-01") == ["03-03 10:00", "03-10 11:00", "03-17 10:00"]
    team.remove_event("e-1@2031-03-10")
    assert team.times() == ["03-03 10:00", "03-17 10:00"]
    refusal("which_occurrence", team.remove_event, "Weekly", scope="following")
    refusal("unknown_event", team.remove_event, "e-1@2031-03-10")
    team.remove_event("e-1@2031-03-17", scope="all")
    assert team.times() == []


def test_editing_this_and_the_following_splits_a_counted_series(team):
    team.add_event("Class", when="2031-03-03 10:00", repeat="FREQ=WEEKLY;BYDAY=MO;COUNT=5", people=["Luis"])
    team.remove_event("e-1@2031-03-24")
    team.edit_event("e-1@2031-03-17", scope="following", when="2031-03-18 12:00")
    assert team.times() == ["03-03 10:00", "03-10 10:00", "03-18 12:00", "04-01 12:00"]


def test_editing_all_keeps_the_exceptions_and_the_last_occurrence(team, clock):
    team.add_event("Weekly", when="2031-03-03 10:00", repeat="FREQ=WEEKLY;UNTIL=20310331T080000Z")
    team.remove_event("e-1@2031-03-10")
    team.edit_event("e-1@2031-03-17", when="2031-03-19 16:00")
    team.edit_event("e-1@2031-03-24", place="Roof")
    clock("2031-03-05T10:00+01:00")
    team.edit_event("Weekly", when="12:00", title="Team", people=["Luis"])
    events = team.list_events(start="2031-03-01", end="2031-04-30")
    assert team.times() == ["03-03 12:00", "03-19 16:00", "03-24 12:00", "03-31 12:00"]
    assert {(each.title, *each.participants) for each in events} == {("Team", "Luis")}
    assert [each.place for each in events] == ["", "", "Roof", ""]


def test_an_event_edit_changes_only_what_it_names(team):
    team.add_task("A")
    old = team.add_event("Talk", when="2031-03-03 10:00", minutes=45, people=["María"], place="Room 1").event
    new = team.edit_event("Talk", status="tentative", people=["Luis"], without=["María"], tasks=["A"]).event
    assert vars(new) == vars(old) | {"status": "tentative", "participants": ["Luis"], "tasks": ["t-1"]}
    later = team.edit_event("Talk", when="a las 4 de la tarde", clear=["place"]).event
    assert (f"{later.start:%d %H:%M}-{later.end:%H:%M}", later.place) == ("03 16:00-16:45", "")


def test_a_clash_says_who_clashes_with_what_and_offers_slots(team):
    team.add_event("Budget", when="2031-03-03 10:00", people=["María"])
    error = refusal("clash", team.add_event, "Review", when="2031-03-03 10:30", people=["Luis", "María"])
    assert "“Review” clashes with “Budget” (Mon 2031-03-03 10:00–11:00) for María." in error.message
    assert [f"{slot.start:%H:%M}" for slot in error.details["slots"]] == ["11:00", "11:30", "12:00"]
    team.add_event("Next", when="2031-03-03 11:00", people=["María"])
    team.add_event("Reminder", when="2031-03-03 10:00", people=["María"], show_as="free")
    assert team.add_event("Review", when="2031-03-03 10:00", people=["María"], force=True).warnings[0].code == "clash"
    assert team.edit_event("Review", people=["Luis"]).warnings == []


def test_series_clash_with_far_off_events_and_with_each_other(team):
    team.add_event("Far off", when="2040-03-05 10:00", people=["María"])
    refusal("clash", team.add_event, "Weekly", when="2031-03-03 10:00", repeat="weekly", people=["María"])
    team.add_event("Weekly", when="2031-03-03 15:00", repeat="weekly", people=["Luis"])
    refusal("clash", team.add_event, "One", when="2045-03-06 15:30", people=["Luis"])
    # An hour apart for most of the year, these meet in the weeks when only New York has changed its clocks.
    abroad = {"when": "2031-03-03 10:00", "tz": "America/New_York", "repeat": "weekly", "people": ["Luis"]}
    assert "2031-03-10" in refusal("clash", team.add_event, "Abroad", **abroad).message
    refusal("clash", team.edit_event, "e-2@2031-03-10", when="2031-03-17 15:00")


def test_the_past_and_time_off_need_force_and_odd_hours_only_warn(team):
    refusal("in_the_past", team.add_event, "Old", when="2031-02-27 10:00")
    team.add_event("Old", when="2031-02-20 10:00", repeat="weekly", force=True)
    team.edit_event("e-1@2031-02-27", description="Minutes")
    team.time_off("Luis", "2031-03-04")
    refusal("clash", team.add_event, "Talk", when="2031-03-04 10:00", people=["Luis"])
    assert team.add_event("Talk", when="2031-03-08 10:00", people=["Luis"]).warnings[0].code == "outside_hours"
    team.time_off("Luis", "2031-03-04", remove=True)
    assert team.add_event("Chat", when="2031-03-04 10:00", people=["Luis"]).warnings == []


def test_a_range_books_its_first_slot_and_spelled_out_times_are_the_events_own(team):
    team.add_event("Busy", when="2031-03-03 09:00", minutes=135, people=["María"])
    expected = {
        "la próxima semana": "03 11:15-12:15",
        "Tuesday afternoon": "04 12:00-13:00",
        "Wednesday between 10 and 14": "05 10:00-11:00",
        "el jueves de diez a doce": "06 10:00-12:00",
        "7 March at 3 for 45 min": "07 15:00-15:45",
    }
    for when, times in expected.items():
        outcome = team.add_event("Talk", when=when, people=["María"])
        assert f"{outcome.event.start:%d %H:%M}-{outcome.event.end:%H:%M}" == times
        assert outcome.readings[0].phrase == when
    assert "Mon 2031-03-10 09:00" in refusal("no_free_slot", team.add_event, "Talk", when="2031-03-08").message


def test_a_series_with_no_hour_takes_one_that_is_free_every_time(team):
    team.add_event("Later", when="2031-03-17 09:00", people=["María"])
    assert f"{team.add_event('Weekly', when='every Monday', people=['María']).event.start:%d %H}" == "03 10"
    assert f"{team.add_event('Daily', when='every day', minutes=360).event.start:%a %H}" == "Mon 09"


def test_someone_working_alone_is_not_booked_twice_in_a_range(team):
    starts = [team.add_event(title, when="2031-03-03").event.start.hour for title in "AB"]
    assert (*starts, team.free(start="2031-03-03")[0].start.hour) == (9, 10, 11)


def test_whoever_asks_for_a_meeting_attends_unless_they_say_otherwise(team):
    luis = Team(me="Luis")
    assert luis.add_event("A", when="2031-03-03 09:00", people=["María"]).event.participants == ["María", "Luis"]
    assert luis.add_event("B", when="2031-03-03 12:00", without_me=True).event.participants == []
    assert Team(me="Nobody").add_event("C", when="2031-03-03 14:00").warnings[0].code == "unknown_me"


def test_free_respects_zones_hours_holidays_time_off_and_series(team):
    team.add_person("Joan", tz="new york", hours="mon-fri 9am-5pm", country="US")
    team.add_event("Daily", when="2031-01-06 15:00", minutes=45, repeat="daily", people=["María"], force=True)
    team.time_off("María", "2031-07-03 16:00 to 16:30")

    def starts(day):
        return [f"{slot.start:%H:%M}" for slot in team.free(people=["María", "Joan"], minutes=30, start=day, end=day)]

    assert starts(date(2031, 3, 3)) == ["15:45", "16:00", "16:30"]
    assert starts(date(2031, 3, 10)) == ["14:00", "14:30", "15:45", "16:00", "16:30"]
    assert starts(date(2031, 7, 3)) == ["16:30"]
    assert starts(date(2031, 7, 4)) == []


def test_free_offers_nothing_in_the_past_and_each_slot_once(team, clock):
    clock("2031-02-28T12:05+01:00")
    team.edit_person("Luis", hours="mon-sun 0-24")
    starts = [slot.start.timestamp() for slot in team.free(people=["Luis"], start="2031-02-01", end="2031-04-30")]
    assert starts[0] == datetime.fromisoformat("2031-02-28T12:15+01:00").timestamp()
    assert {later - earlier for earlier, later in pairwise(starts[1:])} == {1800}
    refusal("end_before_start", team.free, start="2031-03-05", end="2031-03-04")
    refusal("bad_value", team.free, minutes=0)


def test_removing_a_person_takes_them_off_everything_after_a_preview(team):
    team.add_task("A", assignee=["María", "Luis"])
    team.add_event("Weekly", when="2031-03-03 10:00", repeat="FREQ=WEEKLY;COUNT=2", people=["María", "Luis"])
    refusal("needs_confirmation", team.remove_person, "Luis")
    team.remove_person("Luis", yes=True)
    assert team.task("A").assignees == team.show_event("Weekly").event.participants == ["María"]
    refusal("duplicate_name", team.add_person, "maria")
    refusal("unknown_zone", team.add_person, "Ana", tz="Europe/Madird")
    assert "MD" in refusal("unknown_country", team.add_person, "Ana", country="ES-ZZ").message


def test_a_meeting_on_a_public_holiday_is_said_to_be(team):
    team.edit_person("Luis", country="ES")
    (warning,) = team.add_event("Talk", when="2031-05-01 10:00", people=["Luis"]).warnings
    assert "public holiday for Luis" in warning.message


@pytest.mark.parametrize(
    ("city", "zone"),
    [("Canarias", "Atlantic/Canary"), ("londres", "Europe/London"), ("Ciudad de Mexico", "America/Mexico_City")],
)
def test_a_zone_may_be_named_by_its_city_in_spanish(app, city, zone):
    app.add_person("Ana", tz=city)
    assert app.list_people()[0].tz == zone
