"""The MCP server over HTTP, through the SDK's own client."""

from contextlib import ExitStack, asynccontextmanager

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from rumbo import Rumbo
from rumbo.tools.hooks import Hooks
from rumbo.tools.toolbox import Toolbox
from tests.mcp.conftest import YES, Connected


@pytest.fixture
def connect(server):
    @asynccontextmanager
    async def transport(token):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
            streamable_http_client(f"{server.url}/mcp", http_client=http) as streams,
        ):
            yield streams

    with ExitStack() as stack:
        yield lambda name, role, mode="auto": Connected(stack, transport(server.token(name, role=role)), YES, mode)


@pytest.mark.parametrize(("mode", "applied"), [("auto", True), ("legacy", False)])
def test_a_client_acts_as_its_account_and_only_a_newer_one_can_ask_its_person(connect, mode, applied):
    call = connect("Ana", "member", mode)
    assert call("task_add", title="Build")["applied"]
    assert call("history")["history"][0]["author"] == "Ana"
    assert call("task_remove", task="Build")["applied"] is applied


def test_a_role_limits_tools_and_paths_whatever_the_person_answers(connect, tmp_path):
    assert connect("Luis", "viewer")("task_add", title="Build")["error"]["code"] == "unknown_tool"
    assert connect("Ana", "member")("find", query="x", docs=[str(tmp_path)])["error"]["code"] == "forbidden"


def test_a_server_at_a_url_is_used_with_its_headers_and_a_refusal_shows_no_secret(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", server.token("Ana"))
    servers = {
        name: {"url": f"{server.url}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
        for name, token in {"team": "${TEAM_TOKEN}", "locked": "wrong-secret"}.items()
    }
    app = Rumbo(home=tmp_path / "other", mcp_servers=servers)
    with Toolbox(app, Hooks(app, "s")) as toolbox:
        assert "mcp__team__task_list" in toolbox.tools, toolbox.warnings
        result = toolbox.run(toolbox.prepare("mcp__team__task_list", {}, "call-1"), app)
    assert result.data == {"text": '{"tasks":[]}'}
    (warning,) = toolbox.warnings
    assert "“locked” failed" in warning
    assert "wrong-secret" not in warning


def test_what_one_token_has_read_does_not_vouch_for_another_of_the_same_account(app, connect):
    app.add_task("Paint", description="Two coats.")
    laptop, phone = connect("Ana", "member"), connect("Ana", "member")
    laptop("task_show", task="Paint")
    app.edit_task("Paint", description="Two coats.\nUse blue.")
    phone("task_show", task="Paint")
    assert laptop("task_edit", task="Paint", description="Three coats.")["error"]["code"] == "stale_edit"
    assert phone("task_edit", task="Paint", description="Three coats.\nUse blue.")["applied"]
