"""A series that "this and the following" has split is still one, and an all-day event can be cut short."""

import pytest


@pytest.fixture
def split(team):
    """Five Mondays from 3 March at 10, of which the last three are at 11."""
    team.add_event("Huddle", when="2031-03-03 10:00", repeat="FREQ=WEEKLY;COUNT=5")
    team.edit_event("e-1@2031-03-17", when="11:00", scope="following")
    return team


def events(team):
    return team.list_events(start="2031-03-01", end="2031-04-30")


@pytest.mark.parametrize("named", ["e-1@2031-03-10", "e-2@2031-03-24", "Huddle"])
def test_the_whole_series_is_edited_and_removed_from_any_part(split, named):
    split.edit_event(named, place="Room 2", people=["Luis"], minutes=30, scope="all")

    assert {(each.place, *each.participants, (each.end - each.start).seconds) for each in events(split)} == {
        ("Room 2", "Luis", 1800)
    }
    assert split.times() == ["03-03 10:00", "03-10 10:00", "03-17 11:00", "03-24 11:00", "03-31 11:00"]
    split.remove_event(named, scope="all")
    assert split.times() == []


@pytest.mark.parametrize(
    ("change", "times"),
    [
        ({"when": "12:00"}, "03-03 12, 03-10 12, 03-17 12, 03-24 12, 03-31 12"),
        ({"when": "2031-03-11 10:00"}, "03-04 10, 03-11 10, 03-18 11, 03-25 11, 04-01 11"),
        ({"repeat": "FREQ=WEEKLY;BYDAY=MO,FR;COUNT=6"}, "03-03 10, 03-07 10, 03-10 10, 03-14 10, 03-17 11, 03-21 11"),
        ({"repeat": "FREQ=WEEKLY;COUNT=1"}, "03-03 10"),
        ({"clear": ["repeat"]}, "03-03 10"),
    ],
)
def test_a_new_time_or_rule_reaches_every_part_and_doubles_nothing(split, change, times):
    split.edit_event("e-1@2031-03-10", scope="all", **change)

    assert ", ".join(each[:8] for each in split.times()) == times


def test_this_and_the_following_reaches_a_part_that_was_split_off_earlier(split):
    split.edit_event("e-1@2031-03-10", title="Stand-up", scope="following")
    assert [each.title for each in events(split)] == ["Huddle", *["Stand-up"] * 4]

    split.remove_event("e-3@2031-03-10", scope="following")
    assert split.times() == ["03-03 10:00"]


@pytest.mark.parametrize(
    ("change", "days"),
    [
        ({"when": "2031-03-04"}, (4, 5)),
        ({"when": "2031-03-05 .. 2031-03-05"}, (5, 6)),
        ({"when": "2031-03-05", "all_day": True}, (5, 6)),
        ({"when": "2031-03-11"}, (11, 14)),
    ],
)
def test_an_all_day_event_is_cut_to_one_day_and_keeps_its_length_when_only_moved(team, change, days):
    team.add_event("Fair", when="2031-03-04 .. 2031-03-06", all_day=True)

    fair = team.edit_event("Fair", **change).event

    assert (fair.start.day, fair.end.day) == days
