import json
import threading
from http.server import BaseHTTPRequestHandler
from typing import get_args

import pytest

from rumbo import Rumbo, RumboError
from rumbo.tools.hooks import Event, Hooks
from tests.standins.loopback import Loopback


def hooked(app, event, *handlers, matcher=None):
    return app.with_settings(hooks={event: [{"matcher": matcher, "hooks": list(handlers)}]})


def command(line, **more):
    return {"type": "command", "command": line} | more


def deciding(decision, **more):
    specific = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "Policy"}
    return lambda given: {"hookSpecificOutput": specific | more}


@pytest.fixture
def endpoint():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(json.dumps(server.reply).encode())

    with Loopback(Handler) as server:
        server.received, server.status, server.reply = [], 200, {}
        server.hook = {"type": "http", "url": f"{server.url}/"}
        yield server


@pytest.mark.parametrize("event", get_args(Event))
def test_every_event_reaches_every_kind_of_hook_with_the_same_input(app, home, endpoint, event):
    called = []
    app = hooked(app, event, command("cat > seen.json"), endpoint.hook, called.append)
    verdict = Hooks(app, "s-1").fire(event, prompt="¿Qué?")
    assert (verdict.blocked, verdict.messages) == (None, ())
    assert called == [json.loads((home / "seen.json").read_text())] == [body for _, body in endpoint.received]
    assert called[0].items() >= {"session_id": "s-1", "hook_event_name": event, "prompt": "¿Qué?"}.items()
    assert called[0].keys() >= {"cwd", "transcript_path", "permission_mode"}


@pytest.mark.parametrize("event", get_args(Event))
def test_exit_code_2_blocks_what_can_be_blocked_and_warns_otherwise(app, event):
    verdict = Hooks(hooked(app, event, command("echo No >&2; exit 2")), "s").fire(event)
    warns = event in ("SessionStart", "SessionEnd", "Notification")
    assert (verdict.blocked, verdict.messages) == ((None, ("No",)) if warns else ("No", ()))


@pytest.mark.parametrize("hook", [command("echo Policy >&2; exit 2"), deciding("deny")])
def test_a_denied_tool_does_not_run_and_the_model_is_told_why(app, model_for, hook):
    model = model_for(hooked(app, "PreToolUse", deciding("allow"), hook, matcher="task_add"))
    assert model("task_add", title="x").data == {"error": {"code": "blocked_by_hook", "message": "Policy"}}
    assert model("task_list").data == {"tasks": []}


@pytest.mark.parametrize(
    "hook",
    [
        command("exit 1"),
        command("no-such-program"),
        command("sleep 60; true", timeout=0.1),
        command("echo '{\"decision\": '"),
        deciding("denied"),
        lambda given: 1 / 0,
        lambda given: False,
        lambda given: exit(0),
        {"type": "python", "function": lambda given: threading.Event().wait(60), "timeout": 0.1},
        {"type": "python", "function": "absent.py:guard"},
    ],
)
def test_a_hook_that_fails_blocks_a_tool_and_only_warns_elsewhere(app, hook):
    assert "hook failed" in Hooks(hooked(app, "PreToolUse", hook), "s").fire("PreToolUse", tool_name="x").blocked
    verdict = Hooks(hooked(app, "Stop", hook), "s").fire("Stop")
    assert verdict.blocked is None
    assert "hook failed" in verdict.messages[0]


def test_an_http_hook_decides_and_gets_only_the_variables_allowed(app, endpoint, monkeypatch):
    monkeypatch.setenv("HOOK_TOKEN", "abc"), monkeypatch.setenv("OTHER", "secret")
    hook = endpoint.hook | {"headers": {"X-Key": "$HOOK_TOKEN/${OTHER}"}, "allowedEnvVars": ["HOOK_TOKEN"]}
    hooks = Hooks(hooked(app, "PreToolUse", hook), "s")
    endpoint.reply = deciding("deny")({})
    assert hooks.fire("PreToolUse", tool_name="x").blocked == "Policy"
    assert endpoint.received[0][0]["X-Key"] == "abc/"
    endpoint.status, endpoint.reply = 500, {}
    assert "HTTP 500" in hooks.fire("PreToolUse", tool_name="x").blocked


def test_a_callback_written_for_the_sdk_works_unchanged(app):
    async def callback(input_data, tool_use_id, context):
        return {"continue_": False, "stopReason": tool_use_id}

    verdict = Hooks(hooked(app, "PreToolUse", callback), "s").fire("PreToolUse", tool_name="x", tool_use_id="c-7")
    assert verdict.stop == "c-7"


@pytest.mark.parametrize(
    ("matcher", "matches"),
    [("task_add", True), ("task", False), ("free|task_add", True), ("task_.*", True), ("^add", False), ("*", True)],
)
def test_a_matcher_is_exact_names_or_a_regular_expression(app, matcher, matches):
    hooks = Hooks(hooked(app, "PreToolUse", deciding("deny"), matcher=matcher), "s")
    assert bool(hooks.fire("PreToolUse", tool_name="task_add").blocked) == matches


def test_plain_output_is_context_for_a_prompt_and_not_for_a_stop(app):
    for event, context in [("UserPromptSubmit", "Sprint 4"), ("SessionStart", "Sprint 4"), ("Stop", "")]:
        assert Hooks(hooked(app, event, command("echo Sprint 4")), "s").fire(event).context == context


def test_a_hook_can_rewrite_the_input_which_is_checked_again(app, model_for):
    model = model_for(hooked(app, "PreToolUse", deciding(None, updatedInput={"title": "Tidy"})))
    assert model("task_add", title="untidy").data["changes"][0]["name"] == "Tidy"
    model = model_for(hooked(app, "PreToolUse", deciding(None, updatedInput={"title": "x", "yes": True})))
    assert model("task_add", title="x").data["error"]["code"] == "bad_arguments"


def test_ask_outranks_yes_and_allow_counts_as_yes(app, model_for):
    app.add_task("Build")
    asking = model_for(hooked(app, "PreToolUse", deciding("allow"), deciding("ask")))
    asking("task_edit", task="Build", priority=1)
    assert asking.waits(yes=True) == asking.waits_before("task_list", yes=True) == {"hook"}
    allowing = model_for(hooked(app, "PreToolUse", deciding("allow")))
    allowing("task_remove", task="Build")
    assert (allowing.waits(), allowing.waits(read_outside=True)) == (set(), {"removal", "outside_text"})


def test_post_tool_use_sees_the_result_and_can_replace_it_or_add_to_it(app, model_for):
    def hook(given):
        counted = {"count": len(given["tool_response"]["tasks"])}
        return {"decision": "block", "reason": "Careful", "hookSpecificOutput": {"updatedToolOutput": counted}}

    app.add_task("Build")
    assert model_for(hooked(app, "PostToolUse", hook))("task_list").data == {"count": 1, "hook": "Careful"}


@pytest.mark.parametrize(
    "hooks",
    [
        {"PreTooluse": []},
        {"Stop": [{"hooks": [{"type": "prompt"}]}]},
        {"Stop": [{"matcher": "(", "hooks": []}]},
        {"Stop": [{"command": "true"}]},
    ],
)
def test_a_mistake_in_the_configuration_is_refused(app, hooks):
    with pytest.raises(RumboError, match="hooks are not valid"):
        Hooks(app.with_settings(hooks=hooks), "s")


def test_the_working_folder_supplies_neither_hooks_nor_their_scripts(app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.toml").write_text('[[hooks.Stop]]\nhooks = [{type = "command", command = "touch ran"}]')
    (tmp_path / "guard.sh").write_text(f"touch {tmp_path}/ran")
    Hooks(Rumbo(), "s").fire("Stop")
    Hooks(hooked(app, "Stop", command("sh guard.sh")), "s").fire("Stop")
    assert not list(tmp_path.rglob("ran"))


DENIAL = json.dumps(deciding("deny")({}))


def test_a_denial_is_not_lost_to_the_way_that_it_is_given(app):
    def strict(given, tool_use_id, context):
        return {}

    for line in (f"echo '\ufeff{DENIAL}'", f"echo hi; echo '{DENIAL}'", """echo '{"permissionDecision": "deny"}'"""):
        assert Hooks(hooked(app, "PreToolUse", command(line)), "s").fire("PreToolUse", tool_name="undo").blocked
    wrapped = hooked(app, "PreToolUse", lambda *arguments: strict(*arguments))
    assert not Hooks(wrapped, "s").fire("PreToolUse", tool_name="undo").blocked


def test_a_permission_decision_is_about_tools_alone(app):
    assert not Hooks(hooked(app, "Stop", deciding("deny")), "s").fire("Stop").blocked
