"""The `serve` command, in a process of its own, and MCP over HTTP with the real client."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import httpx2
import mcp
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client

from rumbo.project import forecast
from rumbo.runs import lifecycle
from rumbo.web import server as web_server
from tests.project.fixtures import clock
from tests.waiting import wait_until
from tests.web.harbour import start_research
from tests.web.live import client_of, served, serving

__all__ = ["clock"]


def test_serve_prints_one_line_stops_cleanly_and_loses_nothing():
    with served() as first:
        assert first["url"].startswith("http://127.0.0.1:")
        assert first["link"].startswith(first["url"] + "/sign-in#")
        assert first["token"] not in first["link"]
        with client_of(first["url"], first["token"]) as client:
            run = start_research(client, approve=True)

    with served(signal.SIGINT) as second, client_of(second["url"], first["token"]) as client:
        assert client.settled(run)["status"] == "done"


def test_a_port_in_use_or_a_wrong_address_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert cli("serve", "--port", taken.getsockname()[1], "--json").json["error"]["code"] == "cannot_listen"
    assert cli("serve", "--port", 99999, "--json").json["error"]["code"] == "cannot_listen"
    assert cli("serve", "--public-url", "https://example.org/rumbo", "--json").json["error"]["code"] == "bad_address"


def test_accounts_and_tokens_are_managed_from_the_terminal(cli, server):
    made = cli("account", "add", "María García", "--monthly-usd", "2,5", "--json").json
    bearer = {"Authorization": f"Bearer {made['token']}"}
    assert server.client(None).get("/api/me/show", headers=bearer).json()["account"]["monthly_usd"] == 2.5
    assert "0.00 / 2.50" in cli("account", "list").out
    assert cli("account", "add", "maria garcia", "--json").json["error"]["code"] == "duplicate_name"
    assert cli("account", "add", "María", "--json").json["error"]["code"] == "ambiguous_name"
    assert cli("account", "remove", "owner").status == 1
    assert made["id"] in cli("token", "list").out

    assert cli("token", "revoke", made["id"]).status == 0

    assert server.client(None).get("/api/me/show", headers=bearer).status_code == 401


def over_mcp(server, token, *calls):
    """The tools offered, and each call's result."""

    async def talk():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as http,
            mcp.Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            names = {each.name for each in (await client.list_tools()).tools}
            return names, [await client.call_tool(*each) for each in calls]

    with start_blocking_portal() as portal:
        return portal.call(talk)


def test_mcp_acts_as_the_tokens_account_and_role(server, client, tmp_path):
    (note := tmp_path / "note.md").write_text("The code of the safe is 4711.")

    offered, (added, found) = over_mcp(
        server, server.token("Ana"), ("task_add", {"title": "Ship"}), ("find", {"query": "safe", "docs": [str(note)]})
    )
    to_viewer, _ = over_mcp(server, server.token("Vera", "viewer"))

    assert not added.is_error
    assert client.call("history").json()["history"][0]["author"] == "Ana"
    assert found.is_error
    assert "Only an owner" in found.content[0].text
    assert "task_list" in to_viewer
    assert "task_add" in offered - to_viewer
    assert not [each for each in offered if each.startswith(("account", "token", "settings", "me_"))]


def test_each_days_forecast_is_made_before_anyone_asks(app, clock, monkeypatch):
    monkeypatch.setattr(web_server, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(forecast, "_latest", [])
    with web_server.preloading_forecast(app):
        for day in ("2031-03-03", "2031-03-04"):
            clock(f"{day}T00:00+01:00")
            wait_until(lambda day=day: [str(each.today) for each in forecast._latest[:1]] == [day])


def test_more_requests_than_connections_are_all_answered_for_an_account_known_only_by_name(database, monkeypatch):
    monkeypatch.setenv("RUMBO_ME", "Ana")
    with served() as server, client_of(server["url"], server["token"]) as client:
        client.call("person add", name="Ana López").raise_for_status()
        with ThreadPoolExecutor(30) as pool:
            assert set(pool.map(lambda _: client.call("check-in list").status_code, range(90))) == {200}


def test_an_approval_waits_for_a_worker_that_is_slow_to_let_go_of_its_paused_run(app, monkeypatch):
    monkeypatch.setattr(lifecycle, "_PATIENCE_IF_RUNNING", 0)
    with serving(app, queued=True) as live, ThreadPoolExecutor(1) as pool:
        client = live.client()
        run = start_research(client)
        assert client.settled(run)["status"] == "awaiting_approval"
        with lifecycle.holding(app.settings, run, 5):
            approval = pool.submit(client.call, "runs approve", run=run)
            assert not wait([approval], 0.5).done
        assert (approval.result().is_success, client.settled(run)["status"]) == (True, "done")
