import pytest

from rumbo import Rumbo

CALENDAR = """\
BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:visit
DTSTART:20310304T090000Z
DTEND:20310304T100000Z
CLASS:{}
SUMMARY:Divorce lawyer
LOCATION:Divorce court
ATTENDEE;CN=Divorce Ltd:mailto:office@example.org
END:VEVENT
END:VCALENDAR
"""


def titles(app):
    return [each.title for each in app.list_events(start="2031-03-01", end="2031-03-09")]


@pytest.mark.parametrize("kind", ["PRIVATE", "confidential"])
def test_a_private_event_in_a_file_is_busy_time_to_others(database, saved, kind):
    ana, luis = Rumbo(me="Ana"), Rumbo(me="Luis")
    ana.add_person("Ana")
    ana.import_file(saved(CALENDAR.format(kind), "mine.ics"))
    assert (titles(ana), titles(luis), titles(Rumbo())) == (["Divorce lawyer"], ["Busy"], ["Busy"])
    assert "Divorce" not in str((luis.list_events(start="2031-03-01"), luis.list_people(), luis.history()))
    ana.import_file(saved(CALENDAR.format(kind).replace("lawyer", "hearing"), "mine.ics"))
    assert titles(ana) == ["Divorce hearing"]
    for each in (ana, luis):
        each.close()


@pytest.mark.parametrize("suffix", ["ics", "json", "xlsx"])
def test_an_export_has_private_titles_only_when_asked(app, saved, tmp_path, suffix):
    app.import_file(saved(CALENDAR.format("PRIVATE"), "mine.ics"))
    for private, seen in ((False, "Busy"), (True, "Divorce lawyer")):
        file, other = tmp_path / f"{private}.{suffix}", tmp_path / f"home-{private}"
        app.export_file(file, private=private)
        Rumbo(home=other).import_file(file)
        assert (titles(Rumbo(home=other)), titles(Rumbo(home=other, me="Eva"))) == ([seen], ["Busy"])
        app.import_file(file)
        assert titles(app) == ["Divorce lawyer"]
