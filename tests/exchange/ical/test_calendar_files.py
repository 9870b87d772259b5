import pytest

from rumbo import Rumbo
from tests.project.fixtures import refusal

WEEKLY = "UID:a SUMMARY:Sync DTSTART;TZID=Europe/Madrid:20310317T100000 DURATION:PT1H RRULE:FREQ=WEEKLY;COUNT=4"
MOVED = "UID:a SUMMARY:Late RECURRENCE-ID:20310324T090000Z DTSTART;TZID=Europe/Madrid:20310325T120000 DURATION:PT1H"
CUSTOM_ZONE = (
    "BEGIN:VTIMEZONE TZID:Customized_Time_Zone BEGIN:STANDARD DTSTART:16010101T020000 TZOFFSETFROM:{1} TZOFFSETTO:{0} "
    "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11 END:STANDARD BEGIN:DAYLIGHT DTSTART:16010101T020000 TZOFFSETFROM:{0} "
    "TZOFFSETTO:{1} RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3 END:DAYLIGHT END:VTIMEZONE"
)


@pytest.fixture
def ics(tmp_path):
    """Writes components whose lines are separated by spaces, with _ for a space."""

    def write(*components, kind="VEVENT", head="", name="calendar.ics", encoding="utf-8"):
        body = " ".join(f"BEGIN:{kind} {each} END:{kind}" for each in components)
        lines = f"BEGIN:VCALENDAR VERSION:2.0 {head} {body} END:VCALENDAR".split()
        (tmp_path / name).write_bytes("\r\n".join(lines).replace("_", " ").encode(encoding))
        return tmp_path / name

    return write


def told(outcome):
    return " ".join(each.message for each in outcome.warnings)


@pytest.mark.parametrize(
    "zone",
    [
        "Eastern_Standard_Time",
        "/mozilla.org/20050126/US/Eastern",
        '"(UTC-05:00)_Eastern_Time_(US_&_Canada)"',
        "(UTC-05:00)_Eastern_Time_(US_&_Canada)",
        "Customized_Time_Zone",
    ],
)
def test_a_series_keeps_its_own_zones_hour_whatever_the_zone_is_called(team, ics, zone):
    event = f"UID:a SUMMARY:Call DTSTART;TZID={zone}:20310303T100000 RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=3"

    team.import_file(ics(event, head=CUSTOM_ZONE.format("-0500", "-0400")))

    assert team.times() == ["03-03 16:00", "03-17 15:00", "03-31 16:00"]


@pytest.mark.parametrize("start", [":2031-03-04T09:00:00Z", ";TZID=Europe/Madrid:2031-03-04T10:00", ":20310304T1000"])
def test_a_time_typed_by_hand_may_have_dashes_or_no_seconds(team, ics, start):
    team.import_file(ics(f"UID:a SUMMARY:Call DTSTART{start} DURATION:PT1H"))

    assert team.times() == ["03-04 10:00"]


def test_two_files_may_define_one_zone_name_differently(team, ics):
    for uid, offsets in (("a", ("-0500", "-0400")), ("b", ("-0800", "-0700"))):
        event = f"UID:{uid} SUMMARY:Call DTSTART;TZID=Customized_Time_Zone:20310303T100000"
        team.import_file(ics(event, head=CUSTOM_ZONE.format(*offsets)))

    assert team.times() == ["03-03 16:00", "03-03 19:00"]


def test_utc_floating_and_unknown_zones_are_told_apart(team, ics):
    starts = (":20310303T100000Z", ":20310304T100000", ";TZID=Narnia:20310305T100000")

    outcome = team.import_file(ics(*(f"SUMMARY:Call DTSTART{start}" for start in starts)))

    assert team.times() == ["03-03 11:00", "03-04 10:00", "03-05 10:00"]
    assert "Unknown time zone, read as Europe/Madrid: “Narnia”" in told(outcome)


@pytest.mark.parametrize(
    ("more", "days"),
    [
        ("RRULE:FREQ=WEEKLY;BYDAY=WE;UNTIL=20310312", "03 05 12"),
        ("RRULE:FREQ=DAILY;COUNT=3 EXDATE;VALUE=DATE:20310304", "03 05"),
        ("RRULE:FREQ=DAILY;COUNT=9;UNTIL=20310304T235959Z", "03 04"),
        ("RRULE:FREQ=WEEKLY;COUNT=-1;UNTIL=20310311T000000Z;", "03 10"),
        ("RDATE;VALUE=PERIOD:20310308T090000Z/PT3H", "03 08"),
        ("RRULE:FREQ=DAILY;COUNT=2 RRULE:FREQ=WEEKLY;COUNT=2", "03 04 10"),
        ("RRULE:FREQ=DAILY;UNTIL=20300101T000000Z", ""),
        ("RRULE:FREQ=SECONDLY", "03"),
    ],
)
def test_rules_are_read_as_their_writers_meant(team, ics, tmp_path, more, days):
    team.import_file(ics(f"UID:a SUMMARY:Call DTSTART;TZID=Europe/Madrid:20310303T100000 {more}"))
    team.export_file(tmp_path / "out.ics")

    assert team.times() == [f"03-{day} 10:00" for day in days.split()]
    assert not team.import_file(tmp_path / "out.ics").changes


def test_a_uid_is_the_same_event_in_a_later_file_of_another_name(team, ics):
    team.import_file(ics(WEEKLY, MOVED, "UID:b SUMMARY:Lunch DTSTART:20310303T120000Z"))
    assert team.times() == ["03-03 13:00", "03-17 10:00", "03-25 12:00", "03-31 10:00", "04-07 10:00"]

    later = (WEEKLY.replace("Sync", "Weekly") + " EXDATE:20310331T080000Z", "UID:b STATUS:CANCELLED")
    team.import_file(ics(*later, name="later.ics"))

    assert team.times() == ["03-17 10:00", "03-24 10:00", "04-07 10:00"]
    team.undo(yes=True)
    assert len(team.times()) == 5


def test_an_update_to_one_occurrence_leaves_the_rest_of_its_series(team, ics):
    team.import_file(ics(WEEKLY))

    team.import_file(ics(MOVED))
    team.import_file(ics("UID:a RECURRENCE-ID:20310331T080000Z", head="METHOD:CANCEL"))

    assert team.times() == ["03-17 10:00", "03-25 12:00", "04-07 10:00"]


def test_an_edit_of_this_and_the_following_reaches_them(team, ics):
    team.import_file(ics(WEEKLY, MOVED.replace("RECURRENCE-ID", "RECURRENCE-ID;RANGE=THISANDFUTURE")))

    assert team.times() == ["03-17 10:00", "03-25 12:00", "04-01 12:00", "04-08 12:00"]


def test_attendees_are_known_by_address_then_by_name_and_the_rest_is_listed(team, ics):
    team.edit_person("Luis", email="luis@example.com")
    guests = (
        "ATTENDEE;CN=L._Gómez:MAILTO:Luis@example.com ATTENDEE;CN=maria:mailto:m@example.com "
        "ATTENDEE;CN=Luis:mailto:other@example.com ATTENDEE;CUTYPE=ROOM:mailto:room@example.com "
        "ATTENDEE;PARTSTAT=DECLINED:mailto:no@example.com"
    )
    file = ics(f"{WEEKLY} {guests} URL:https://example.com BEGIN:VALARM END:VALARM", encoding="windows-1252")

    outcome = team.import_file(file)

    assert team.show_event("Sync").event.participants == ["Luis", "María", "Luis (other@example.com)"]
    assert "Not carried over: URL (1), VALARM (1)" in told(outcome)
    assert not team.import_file(file).changes


def test_a_project_survives_export_and_import_with_its_text_as_text(team, tmp_path):
    text = "One; two, «tres»\nEND:VEVENT\nC:\\new " + "ñ" * 90
    team.add_task("Launch", due="2031-03-20", priority=1, tags=["a, b", "c"], description=text)
    team.add_task("Build", parent="Launch", days=2, assignee=["María"])
    team.add_task("Old")
    team.finish_task("Old")
    team.add_event("Sync", when="2031-03-17 10:00", repeat="every Monday", people=["Luis"], description=text)
    team.edit_event("Sync", on="2031-03-24", when="12:00")
    team.remove_event("Sync", on="2031-04-07")
    team.add_event("Fair", when="2031-03-04", all_day=True, repeat="FREQ=WEEKLY;UNTIL=20310311")
    other = Rumbo(home=tmp_path / "other", database_url="")

    exported = team.export_file(tmp_path / "out.ics")
    other.import_file(tmp_path / "out.ics")

    def summary(app):
        events = app.list_events(start="2031-03-01", end="2031-04-30")
        return [(e.title, e.start, e.end, e.participants, e.description) for e in events], [
            (t.title, t.status, t.due, t.priority, t.tags, t.assignees, t.description, bool(t.parent))
            for t in sorted(app.list_tasks(all=True), key=lambda t: t.title)
        ]

    assert summary(other) == summary(team.app)
    assert "durations" in told(exported)
    assert not team.import_file(tmp_path / "out.ics").changes


def test_control_characters_pasted_into_a_name_do_not_spoil_an_export(app, tmp_path):
    app.add_person("Eva\x1b", email="eva@example.org")
    app.add_task("Pay\x0b rent", assignee=["p-1"])
    assert "Control characters were left out of: “Pay rent”" in told(app.export_file(tmp_path / "out.ics"))
    other = Rumbo(home=tmp_path / "other")
    other.import_file(tmp_path / "out.ics")
    assert [(task.title, task.assignees) for task in other.list_tasks()] == [("Pay rent", ["Eva"])]


def test_one_bad_event_is_named_and_the_others_import(team, ics):
    outcome = team.import_file(ics(WEEKLY, "UID:b SUMMARY:Broken DTSTART:20311345T100000", "UID:c SUMMARY:Dateless"))

    assert len(team.times()) == 4
    assert "“Broken” was left out" in told(outcome)
    assert "“Dateless” was left out" in told(outcome)


@pytest.mark.parametrize("text", ["", "<html></html>", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nEND:VEVENT\n"])
def test_what_is_not_a_whole_calendar_is_refused(team, tmp_path, text):
    (tmp_path / "bad.ics").write_text(text)

    assert "bad.ics" in refusal("bad_file", team.import_file, tmp_path / "bad.ics").message


def test_to_dos_that_are_each_others_parents_are_refused(team, ics):
    file = ics("UID:a SUMMARY:A RELATED-TO:b", "UID:b SUMMARY:B RELATED-TO:a", kind="VTODO")

    refusal("cycle", team.import_file, file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_spaces_at_the_ends_of_lines_are_ignored_except_in_a_fold(tmp_path, encoding):
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "UID:a", "DTSTART:20310304T100000Z", "SUMMARY:Year", " review"]
    path = tmp_path / "pasted.ics"
    path.write_text(" \n".join([*lines, "END:VEVENT", "END:VCALENDAR"]), encoding)
    app = Rumbo()

    app.import_file(path, yes=True)

    assert [each.title for each in app.list_events(start="2031-03-04")] == ["Year review"]
