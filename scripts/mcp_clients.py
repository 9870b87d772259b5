"""Drives `rumbo mcp` with each agent framework's real client, by running its example in docs/mcp.md.

The model is a scripted stand-in on loopback. Usage: python scripts/mcp_clients.py [--environments DIR] [NAME]...
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from rumbo import Rumbo  # noqa: E402
from tests.docs.blocks import blocks_of  # noqa: E402
from tests.standins.model_server import ModelServer, ToolCall  # noqa: E402

EXAMPLES = {each.attributes["client"]: each.body for each in blocks_of("docs/mcp.md") if "client" in each.attributes}
CLAIM = "The launch costs 50,000 euros."
SCRIPT = [
    ("task_add", {"title": "Launch", "due": "el próximo viernes"}),
    ("task_show", {"task": "Lanch party"}),
    ("task_remove", {"task": "old draft"}),
    ("find", {"query": "launch cost"}),
    ("check", {"claim": CLAIM, "evidence": ["The launch costs 40,000 euros."]}),
]
NOTHING_ELSE_LEAVES = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
}


def environment_for(name: str, environments: Path) -> Path:
    """Its Python, with what the example's first line says to install."""
    folder = environments / name.lower().replace(" ", "-")
    python, ready = folder / "bin" / "python", folder / "installed"
    if not ready.exists():
        packages = EXAMPLES[name].splitlines()[0].removeprefix("# pip install ").split()
        subprocess.run(["uv", "venv", "-q", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--python", python, *packages], check=True)
        ready.touch()
    return python


class ScriptedModel:
    """Makes the calls in order, and keeps what the framework told it of each."""

    def __init__(self) -> None:
        self.results: list[str] = []

    def __call__(self, request):
        offered = {name.removeprefix("mcp__rumbo__"): name for name in request.tools}
        if "task_add" not in offered:
            return "There are no tools."
        self.results = [str(each) for each in request.messages if each["role"] == "tool"]
        if len(self.results) == len(SCRIPT):
            return "All finished."
        tool, arguments = SCRIPT[len(self.results)]
        return ToolCall(offered[tool], arguments)


def drive(name: str, python: Path, folder: Path) -> dict[str, bool]:
    app = Rumbo(home=folder / "home", tz="Europe/Madrid")
    app.add_task("Old draft")
    for inner in ("bin", "work", "user"):
        (folder / inner).mkdir()
    (folder / "work" / "budget.md").write_text("The launch costs 40,000 euros.")
    (folder / "example.py").write_text(EXAMPLES[name])
    # Clients pass on few variables, so the command itself points at the scratch home.
    command = shlex.join(["env", f"RUMBO_HOME={folder / 'home'}", "RUMBO_TZ=Europe/Madrid", sys.executable])
    (folder / "bin" / "rumbo").write_text(f'#!/bin/sh\nexec {command} -m rumbo "$@"\n')
    (folder / "bin" / "rumbo").chmod(0o755)
    model = ScriptedModel()
    with ModelServer(model, window=1_000_000) as server:
        variables = {"PATH": f"{folder / 'bin'}{os.pathsep}{os.defpath}", "HOME": str(folder / "user")}
        example = subprocess.run(
            [python, folder / "example.py"],
            cwd=folder / "work",
            env=variables | server.environment | NOTHING_ELSE_LEAVES,
            input="y\n",
            capture_output=True,
            text=True,
            timeout=300,
        )
    if example.returncode or len(model.results) < len(SCRIPT):
        print(example.stdout[-2000:], example.stderr[-4000:], *model.results, sep="\n", file=sys.stderr)
        return {"the example runs to its end": False}
    return observed(app, EXAMPLES[name], example.stdout, model.results)


def observed(app: Rumbo, code: str, printed: str, results: list[str]) -> dict[str, bool]:
    _, misspelt, removal, found, checked = results
    tasks = {each.title: each for each in app.list_tasks()}
    checks = {
        "the example runs to its end": "All finished." in printed,
        "a task is added from a date phrase": "Launch" in tasks and tasks["Launch"].due.weekday() == 4,
        "an error reaches the model": "unknown_task" in misspelt,
        "a document is searched": "40,000" in found,
        "a wrong figure is caught": bool(re.search(r"supported\W+false", checked, re.IGNORECASE)),
    }
    if "input(" in code:
        return checks | {"a removal is put to the person": "t-1 Old draft" in printed and "Old draft" not in tasks}
    waiting = re.search(r"rumbo confirm (c-\d+)", removal)
    waited = bool(waiting and "Old draft" in tasks and app.confirm(waiting[1]).applied)
    if not waited:
        print(removal, file=sys.stderr)
    return checks | {"a removal waits for rumbo confirm": waited}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Of: {', '.join(EXAMPLES)}")
    parser.add_argument("--environments", type=Path, default=Path.home() / ".cache" / "rumbo-mcp-clients")
    arguments = parser.parse_args()
    failed = False
    for name in arguments.names or EXAMPLES:
        python = environment_for(name, arguments.environments.absolute())
        with tempfile.TemporaryDirectory() as folder:
            for check, passed in drive(name, python, Path(folder)).items():
                print(f"{'ok' if passed else 'FAILED':7}{name}: {check}", flush=True)
                failed |= not passed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
