"""Keys stay in the server, and what is one person's stays theirs."""

import os
import socket
import stat

import pytest

from rumbo import Rumbo
from rumbo.operations.admin.keys import SERVICES, use_saved_keys
from rumbo.settings import load_settings
from tests.standins.calendar_server import StandIn
from tests.standins.model_server import KEYS, ModelServer, Reply, ToolCall
from tests.standins.web_server import Answer, WebServer
from tests.web.harbour import code, model, start_research  # noqa: F401

KEY = "typed-in-the-page-0123456789"
DIARY = b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Dentist\n"
DIARY += b"DTSTART:20310310T090000Z\nDURATION:PT1H\nEND:VEVENT\nEND:VCALENDAR\n"
MARCH = {"start": "2031-03-01", "end": "2031-03-31"}


@pytest.fixture(autouse=True)
def _forget_saved_keys(tmp_path):
    yield
    use_saved_keys(load_settings(home=tmp_path / "empty"))


def test_a_key_typed_in_settings_is_used_and_never_comes_back(server, client, home):
    with ModelServer(lambda request: Reply(f"Incorrect key: {request.headers}", status=401)) as vendor:
        answers = [
            client.call("settings key", service="openai", key=KEY, address=f"{vendor.url}/v1"),
            client.call("setup", model="openai:stand-in"),
            client.call("doctor"),
            client.call("runs trace", run=start_research(client)),
            client.call("settings show"),
            client.call("find", query="key", docs=[client.upload({"notes.md": f"The key is {KEY}.".encode()})]),
            client.get("/settings/model"),
        ]

    assert KEY in str(vendor.requests[0].headers)
    assert [each.url for each in answers if KEY in each.text or not each.is_success] == []
    assert stat.S_IMODE((home / "secrets" / "keys.json").stat().st_mode) == 0o600
    for path in (home, home / "secrets" / "keys.json", home / "locks" / ".." / "config.toml"):
        assert code(client.call("find", query="openai", docs=[str(path)])) == (403, "forbidden")


def test_a_new_address_never_gets_the_old_key(client, monkeypatch):
    client.call("settings key", service="openai", key=KEY)
    client.call("settings key", service="openai", address="http://127.0.0.1:9/v1")
    assert "OPENAI_API_KEY" not in os.environ

    monkeypatch.setenv("ANTHROPIC_API_KEY", KEYS["ANTHROPIC_API_KEY"])
    assert code(client.call("settings key", service="anthropic", address="http://127.0.0.1:9")) == (
        409,
        "set_in_environment",
    )


def test_every_service_with_a_key_can_be_given_one(client):
    for name in SERVICES:
        assert client.call("settings key", service=name, key=KEY).is_success

    assert {each["key"] for each in client.call("settings show").json()["keys"]} == {"saved"}


@pytest.mark.parametrize(
    "change",
    [
        {"country": "Narnia"},
        {"search": "nope"},
        {"search": "tavily"},
        {"max_usd": 0},
        {"searxng_url": "x"},
        {"me": "Ana"},
        {"hooks": {}},
    ],
)
def test_a_setting_that_would_not_work_is_not_saved(server, client, home, change):
    server.token("Ana")

    assert client.call("settings edit", **change).is_client_error
    assert not (home / "config.toml").exists()


def test_conversations_their_turns_and_memories_are_private_even_from_the_owner(model, queued_server):  # noqa: F811
    model.answer = lambda request: Reply("Noted.")
    ana, others = queued_server.client("Ana"), [queued_server.client("Luis"), queued_server.client()]
    ana.call("memory add", text="I am looking for another job")
    turn = ana.settled(ana.call("ask", request="Help me with my job interview").json()["run"])
    assert "interview" in ana.call("conversation list").text
    assert "another job" in ana.call("memory list").text

    for other in others:
        asked = [
            *(other.call(f"{each} list") for each in ("conversation", "memory", "runs")),
            *(other.call(f"runs {each}", run=run) for each in ("show", "trace") for run in (turn["run"], "last")),
            other.call("conversation show", conversation=turn["conversation"]),
            other.call("conversation remove", conversation=turn["conversation"]),
            other.call("ask", request="Go on", conversation=turn["conversation"]),
        ]
        assert [each.status_code for each in asked] == [200] * 3 + [404] * 7
        assert "job" not in "".join(each.text for each in asked)


def test_a_members_assistant_cannot_read_server_files_on_a_worker(model, queued_server, tmp_path):  # noqa: F811
    (note := tmp_path / "note.md").write_text("The code of the safe is 4711.")
    model.answer = lambda request: (
        Reply("Done.") if request.results else ToolCall("find", {"query": "safe", "docs": [str(note)]})
    )

    for name in ("Ana", "owner"):
        client = queued_server.client(name)
        client.settled(client.call("ask", request=f"Find the safe in {note}", yes=True).json()["run"])
        assert ("4711" in model.requests[-1].results[0]) == (name == "owner")


@pytest.fixture
def diary():
    with StandIn(lambda asked: (200, DIARY)) as feed:
        yield feed


def test_a_members_calendar_cannot_be_on_the_servers_own_network(server, diary):
    answer = server.client("Ana").call("me connect", kind="url", address=f"{diary.url}/a.ics")

    assert code(answer) == (422, "bad_address")
    assert not diary.exchanges


def test_the_servers_calendar_secret_is_not_lent(client, diary, monkeypatch):
    monkeypatch.setenv("RUMBO_CALENDAR_SECRET", "the-servers-own")

    assert code(client.call("me connect", kind="caldav", address=diary.url, user="me")) == (422, "secret_needed")


def test_a_private_calendar_stays_private_even_if_its_person_is_renamed(server, client, diary):
    client.call("settings edit", fetch_allow=diary.url)
    ana, eve = server.client("Ana"), server.client("Eve")
    assert ana.call("me connect", kind="url", address=f"{diary.url}/private-5e8c.ics").is_success
    ana.call("sync")
    assert "Dentist" in ana.call("event list", **MARCH).text

    eve.call("person edit", person="Eve", name="Somebody")
    assert eve.call("person edit", person="Ana", name="Eve").is_success

    for other in (eve, client):
        seen = [other.call("event list", **MARCH), other.call("history"), other.call("calendar list")]
        seen += [other.get(f"/api/downloads/project?format={each}") for each in ("json", "ics")]
        assert "Busy" in seen[0].text
        assert [each.url for each in seen if "Dentist" in each.text or "5e8c" in each.text] == []


@pytest.fixture
def resolver(monkeypatch):
    """Maps names to addresses. Any other name is unknown, and a connection that would leave loopback fails the test."""
    names, resolve, outside = {"127.0.0.1": "127.0.0.1"}, socket.getaddrinfo, []

    def made_up(host, port, *more, **named):
        if host not in names:
            outside.append(host)
            raise OSError("not one of this test's servers")
        return resolve(names[host], port, *more, **named)

    monkeypatch.setattr(socket, "getaddrinfo", made_up)
    yield names
    assert not outside


def test_a_members_calendar_cannot_redirect_to_the_servers_own_network(server, client, diary, resolver):
    resolver["wiki.example"] = "127.0.0.1"
    port = diary.url.rpartition(":")[2]
    for target in (f"{diary.url}/a.ics", f"https://wiki.example:{port}/a.ics"):
        with WebServer({"a.ics": Answer(status=302, headers={"Location": target})}) as allowed:
            client.call("settings edit", fetch_allow=allowed.url(""))
            answer = server.client("Ana").call("me connect", kind="url", address=allowed.url("a.ics"))

        assert code(answer) == (422, "bad_address")
        assert allowed.fetched
    assert not diary.exchanges


def test_a_members_calendar_is_judged_again_at_each_sync(server, client, diary, resolver, home):
    port, ana = diary.url.rpartition(":")[2], server.client("Ana")
    resolver["localhost"] = "127.0.0.1"
    client.call("settings edit", fetch_allow=f"127.0.0.1:{port}")
    assert ana.call("me connect", kind="url", address=f"http://localhost:{port}/a.ics").is_success
    assert ana.call("sync").json()["applied"]
    asked = len(diary.exchanges)

    client.call("settings edit", fetch_allow="")

    assert ana.call("sync").json()["error"]["code"] == "bad_address"
    assert Rumbo(home=home, me="Ana").sync().error["code"] == "bad_address"
    assert len(diary.exchanges) == asked
