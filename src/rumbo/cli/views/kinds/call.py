"""An MCP client's call that waits for a person, in the terminal."""

import json

from rumbo.cli.screen import Screen
from rumbo.cli.views.kinds import RunView
from rumbo.mcp.calls import CallRun
from rumbo.messages import say


class CallView(RunView[CallRun]):
    def takes_feedback(self, run: CallRun) -> bool:
        return False

    def show_plan(self, run: CallRun, screen: Screen) -> None:
        screen.line((say("An MCP client asks to do this:", "Un cliente MCP pide hacer esto:"), "bold"))
        screen.line(run.topic, indent=2)
        for reason in run.plan["reasons"]:
            screen.line((reason, "yellow"))

    def show_result(self, run: CallRun, screen: Screen) -> None:
        result = run.result or {}
        if "run" in result:
            screen.line(say("See how it went: ", "Mira cómo ha ido: "), (f"rumbo runs show {result['run']}", "bold"))
        elif result.get("status") == "awaiting_approval":
            command = f"rumbo preview show {result['id']}"
            screen.line(say("Its changes wait for you: ", "Sus cambios te esperan: "), (command, "bold"))
        else:
            screen.line(say("The client can now read this:", "El cliente ya puede leer esto:"))
            screen.line(json.dumps(result, ensure_ascii=False, indent=2))


VIEW = CallView()
