import logging

import pytest

from rumbo import Rumbo
from rumbo.exchange.sync.http import secure
from tests.exchange.sync.agenda import at, here
from tests.project.fixtures import refusal
from tests.standins.calendar_server import TOKEN
from tests.standins.radicale_calendar import PASSWORD
from tests.standins.sign_in_server import CLIENT_SECRET, REFRESH_TOKEN


def test_a_teammate_sees_only_busy_time(database, maria, connect, cli, monkeypatch, tmp_path):
    outside = connect("google")
    outside.add("Oncologist", at(3, 9), weeks=2)
    outside.edit("Oncologist", at(10, 9), place="Oncology ward")
    synced = maria.sync()
    maria.edit_event("e-1", description="Oncology notes")
    monkeypatch.setenv("RUMBO_ME", "Luis")
    luis, files = Rumbo(), [tmp_path / f"out.{suffix}" for suffix in ("json", "ics", "csv", "xml")]
    commands = [
        ("event", "list", "--from", "2031-03-01", "--to", "2031-03-31"),
        *(("event", "show", name) for name in ("e-1", "e-2", "Oncolgist")),
        ("event", "add", "Clash", "--when", "2031-03-03 09:00", "--with", "María"),
        ("event", "edit", "e-1", "--title", "Mine"),
        ("event", "remove", "e-1"),
        ("undo", synced.id),
        ("undo", "c-5"),
        ("history",),
        ("history", synced.id),
        ("status",),
        ("person", "off", "María", "2031-03-03"),
        ("person", "remove", "María"),
        ("calendar", "list"),
        ("sync",),
        *(("export", file) for file in files),
    ]

    assert luis.free(people=["María"], start="2031-03-03", end="2031-03-03")[0].start == at(3, 10)
    outcomes = [cli(*command, *form) for command in commands for form in ((), ("--json",))]

    assert "Oncolog" not in "".join([*(each.out + each.err for each in outcomes), *(f.read_text() for f in files)])
    assert 2 not in {each.status for each in outcomes}
    assert here(luis) == ["03-03 09 Busy", "03-10 09 Busy"]
    refusal("not_yours", luis.remove_event, "e-1")
    assert maria.show_event("e-1").event.description == "Oncology notes"


def test_a_teammates_change_keeps_what_they_cannot_see(maria, connect):
    connect("google").add("Dentist", at(3))
    maria.sync()
    maria.add_task("Floss")
    maria.edit_event("Dentist", tasks=["Floss"])
    luis = Rumbo(me="Luis")

    luis.remove_task("Floss", yes=True)
    luis.undo(yes=True)
    luis.remove_person("María", yes=True)
    assert here(luis) == []
    luis.undo(yes=True)

    assert here(Rumbo(me="maria")) == ["03-03 10 Dentist"]


@pytest.mark.parametrize("kind", ["caldav", "google", "microsoft"])
def test_secrets_are_only_in_a_file_that_the_user_alone_reads(maria, connect, kind, home, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    outside = connect(kind)
    outside.add("Visit", at(3))
    maria.sync()
    outside.instead = lambda asked: (401, {"error": asked.headers["Authorization"]})

    shown = f"{maria.sync()} {maria.list_calendars()} {caplog.text} {capsys.readouterr()}".encode()

    (kept,) = (home / "secrets").iterdir()
    elsewhere = shown + b"".join(each.read_bytes() for each in home.rglob("*") if each.is_file() and each != kept)
    header = outside.exchanges[-1].headers["Authorization"].split()[1]
    assert not [each for each in (PASSWORD, TOKEN, REFRESH_TOKEN, CLIENT_SECRET, header) if each.encode() in elsewhere]
    assert (kept.stat().st_mode & 0o777, kept.parent.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize("address", ["http://calendar.invalid/", "https://me:pw@calendar.invalid/", "file:///x", "x"])
def test_an_address_that_would_expose_a_secret_is_refused(address):
    assert "pw" not in refusal("bad_address", secure, address).message


@pytest.mark.parametrize("kind", ["google", "microsoft"])
def test_a_sign_in_that_has_lapsed_is_renewed_or_reported(maria, connect, sign_in, kind):
    def short_lived(asked):
        status, reply = sign_in.answer(asked)
        return status, reply | {"expires_in": 60}

    sign_in.instead = short_lived
    connect(kind)
    assert maria.sync().ok
    assert REFRESH_TOKEN in sign_in.exchanges[-1].body

    sign_in.instead = lambda asked: (400, {"error": "invalid_grant"}) if asked.method == "POST" else None

    error = maria.sync().error
    assert (error["code"], "“invalid_grant”" in error["message"]) == ("calendar_denied", True)
    assert ("seven days" in error["message"]) == (kind == "google")


def test_a_teammate_cannot_put_an_event_back_on_someones_calendar(maria, connect):
    connect("google").add("Dentist", at(3))
    maria.sync()
    removal = maria.remove_event("Dentist")

    refusal("not_yours", Rumbo(me="Luis").undo, removal.id)

    assert maria.undo(removal.id).applied
