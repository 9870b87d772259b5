"""An account is an id: like names, renames and closed accounts hand nothing over, and cut nothing off."""

import pytest

from rumbo import Rumbo
from tests.project.fixtures import refusal
from tests.standins.calendar_server import StandIn
from tests.standins.model_server import Reply
from tests.web.diaries import MARCH, diary_of
from tests.web.harbour import code, model  # noqa: F401


@pytest.fixture
def connect(client):
    """Connects and syncs the calendar of that name."""
    with StandIn(diary_of) as feed:
        client.call("settings edit", fetch_allow=feed.url)

        def connected(who, name):
            assert who.call("me connect", kind="url", address=f"{feed.url}/{name}", name=name).is_success
            return who.call("sync").json()

        yield connected


def titles(who):
    return [each["title"] for each in who.call("event list", **MARCH).json()["events"]]


def calendars(who):
    return [each["name"] for each in who.call("calendar list").json()["calendars"]]


def people(who):
    return [each["name"] for each in who.call("person list").json()["people"]]


def test_an_owner_called_ana_gets_nothing_of_ana_lopez(server, client, connect, home):
    client.call("settings edit", me="Ana")
    lopez = server.client("Ana López")
    connect(lopez, "hers")

    assert (titles(client), calendars(client)) == (["Busy"], [])
    assert code(client.call("calendar disconnect", name="hers")) == (404, "unknown_calendar")
    assert client.call("event add", title="Mine", when="2031-03-11 10:00").json()["event"]["participants"] == []
    assert code(client.call("task add", title="Mine", assignee=["me"])) == (404, "unknown_person")
    assert Rumbo(home=home, me="Ana").list_calendars() == []
    assert titles(lopez) == ["Secret of hers", "Mine"]
    client.call("account remove", name="Ana López")
    assert code(client.call("task add", title="Mine", assignee=["me"])) == (404, "unknown_person")


def test_the_owner_cannot_take_the_name_of_an_accounts_person(server, client):
    server.client("Luis").call("person edit", person="Luis", name="Luis Gil")

    assert client.call("settings edit", me="luis gil").json()["error"]["code"] == "duplicate_name"


def test_a_renamed_person_keeps_their_calendar_and_is_still_me(server, client, connect, home):
    luis = server.client("Luis")
    connect(luis, "his")

    client.call("person edit", person="Luis", name="Lucho")

    assert (titles(luis), calendars(luis)) == (["Secret of his"], ["his"])
    assert luis.call("event add", title="Call", when="2031-03-11 10:00").json()["event"]["participants"] == ["Lucho"]
    assert "error" not in luis.call("sync").json()
    for name in ("Luis", "Lucho"):
        assert [each.name for each in Rumbo(home=home, me=name).list_calendars()] == ["his"]
    client.call("account edit", name="Luis", role="member")
    assert people(client) == ["Lucho"]


def test_a_terminals_name_follows_its_person_through_a_rename():
    maria = Rumbo(me="María")
    maria.add_person("María García")

    Rumbo(me="Luis").edit_person("María García", name="Mari")

    assert maria.add_event("Call", when="2031-03-11 10:00").event.participants == ["Mari"]


def test_the_owner_keeps_everything_through_naming_and_renaming_themselves(model, server, client, connect, home):  # noqa: F811
    model.answer = lambda request: Reply("Hello.")
    connect(client, "own")
    for name in ("Ana", "Ana María", "Eva"):
        client.call("ask", request=f"Before {name}")
        client.call("memory add", text=f"Before {name}")
        client.upload({f"{name}.md": b"Notes."})
        client.call("task add", title=name)
        assert client.call("settings edit", me=name).is_success

    for kind, key in (("conversation", "conversations"), ("memory", "memories"), ("upload", "uploads")):
        assert len(client.call(f"{kind} list").json()[key]) == 3
    assert titles(client) == ["Secret of own"]
    assert [client.call("undo").json()["changes"][0]["name"] for _ in range(3)] == ["Eva", "Ana María", "Ana"]
    assert len(Rumbo(home=home, me="Eva").list_conversations()) == 3
    assert Rumbo(home=home, me="Ana").list_conversations() == []
    assert server.client("Ana").call("memory list").json() == {"memories": []}


def test_a_second_owner_has_none_of_the_first_owners_memories(server, client):
    client.call("memory add", text="I am looking for another job")

    assert server.client("Eva", "owner").call("memory list").json() == {"memories": []}


def test_someone_invited_keeps_what_they_had_in_the_terminal(server, home):
    Rumbo(home=home, me="Luis").add_memory("I prefer mornings")

    assert "mornings" in server.client("Luis").call("memory list").text


def test_an_invitation_by_a_persons_name_hands_over_nothing_kept_under_another(app, home):
    ana = Rumbo(home=home, me="Ana")
    ana.add_person("Ana Gil")
    ana.add_memory("I am looking for another job")
    app.edit_person("Ana Gil", name="Ana López")

    assert "“Ana”" in refusal("ambiguous_name", app.add_account, "Ana López").message


def test_an_accounts_person_is_not_removed_by_undo_or_otherwise(server, client):
    server.token("Luis")

    for answer in (client.call("undo"), client.call("person remove", person="Luis", yes=True)):
        assert code(answer) == (409, "has_account")
    client.call("account remove", name="Luis")
    assert people(client) == ["Luis"]
    assert client.call("person remove", person="Luis").is_success


def test_a_new_account_inherits_nothing_from_a_closed_one_of_its_name(server, client, connect):
    luis = server.client("Luis")
    luis.call("memory add", text="Secret of his memory")
    luis.upload({"Secret.md": b"His."})
    connect(luis, "his")
    client.call("account remove", name="Luis")

    new = server.client("luis")

    seen = [new.call(each) for each in ("memory list", "upload list", "calendar list", "history")]
    assert "Secret" not in "".join(each.text for each in seen)
    assert new.call("undo").json()["error"]["code"] == "nothing_to_undo"


def test_a_closed_account_is_reopened_only_on_request(server, client):
    server.client("Luis").call("memory add", text="I prefer mornings")
    client.call("account remove", name="Luis")

    assert client.call("account add", name="Luis", reopen=True).is_success

    assert "mornings" in server.client("Luis").call("memory list").text
    assert code(client.call("account add", name="Eva", reopen=True)) == (404, "unknown_account")


def test_closing_an_account_forgets_its_calendars_secret_and_events(server, client, connect, home):
    connect(server.client("Luis"), "his")
    connect(eva := server.client("Eva"), "hers")

    client.call("account remove", name="Luis")

    assert titles(eva) == ["Secret of hers"]
    assert [each.read_text()[-4:] for each in (home / "secrets").iterdir()] == ["hers"]


def test_a_member_who_was_made_a_viewer_disconnects_their_calendar(server, client, connect):
    connect(luis := server.client("Luis"), "his")
    client.call("account edit", name="Luis", role="viewer")

    assert luis.call("calendar disconnect", name="his").is_success
    assert titles(client) == []


def test_no_undo_brings_events_back_without_their_calendar(server, connect):
    luis = server.client("Luis")
    added = luis.call("task add", title="Pack").json()["id"]
    connect(luis, "his")
    luis.call("calendar disconnect", name="his")

    refused = luis.call("undo").json()["error"]
    assert (refused["code"], refused["earlier"]) == ("undo_blocked", added)
    connect(luis, "his")
    assert titles(luis) == ["Secret of his"]


def test_a_restore_names_the_accounts_that_it_lets_in(app, cli, tmp_path, monkeypatch):
    for name, role in (("Ana", "member"), ("Mallory", "owner"), ("Luis", "member")):
        app.add_account(name, role=role)
    app.remove_account("Luis")
    app.back_up(tmp_path / "theirs.zip")
    monkeypatch.setenv("RUMBO_HOME", str(tmp_path / "other"))
    Rumbo().add_account("Ana", role="viewer")

    asked = cli("restore", tmp_path / "theirs.zip")
    done = cli("restore", tmp_path / "theirs.zip", "--yes")

    assert "not here now: Mallory." in " ".join(asked.err.split())
    assert "tokens: Mallory (owner)\n" in done.out
    assert "Ana (viewer)" in done.out
    assert "Luis" not in done.out
