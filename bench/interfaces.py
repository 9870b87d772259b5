"""Times each feature through the command line, Python, HTTP and MCP, at the usual size and at ten times it.

python -m bench.interfaces [--items 1000] [--only "task list" find]

The usual size is that many tasks and events, and a twentieth as many documents of 40 passages. Each interface gets a
new process and its own copy of the project. "Cold" is a feature's first call there, which for `find` builds the
index; "warm" is the median of the next three. Runs need no model, and `ask` has one that answers at once.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from bench import indexing, server
from rumbo import Rumbo
from rumbo.cli.parameters import parameters_of
from rumbo.registry import every_operation
from tests.standins.model_server import ModelServer, ToolCall
from tests.web.live import client_of, served

WARM_CALLS = 3
OPERATIONS = {each.name: each for each in every_operation()}
CLAIM = {"claim": "The yard has 350 welders.", "evidence": ["The Vigo yard employs 340 welders."]}


def features(folder):
    """For each operation, its arguments on the nth call."""
    docs, later = [str(folder / "docs")], datetime.now(UTC).date() + timedelta(weeks=60)
    return {
        "when": lambda n: {"phrase": f"in {n + 2} weeks at 4 pm"},
        "status": lambda n: {},
        "task list": lambda n: {},
        "task show": lambda n: {"task": f"t-{n + 50}"},
        "task add": lambda n: {"title": f"New {n}", "assignee": ["Person 1"], "days": 2},
        "task edit": lambda n: {"task": f"t-{n + 50}", "title": f"Renamed {n}"},
        "undo": lambda n: {},
        "history": lambda n: {},
        "event list": lambda n: {},
        "event add": lambda n: {"title": f"Talk {n}", "when": str(later + timedelta(weeks=n)) + " 20:00"},
        "free": lambda n: {"people": ["Person 1", "Person 2"], "minutes": 30},
        "gantt": lambda n: {},
        "what-if": lambda n: {"longer": [f"t-50:{n + 1}"]},
        "check": lambda n: CLAIM,
        "find": lambda n: {"query": f"{['socket', 'thread', 'import'][n % 3]} errors raised", "docs": docs},
        "research": lambda n: {
            "topic": "How are socket errors raised?",
            "docs": docs,
            "model": "none",
            "approve": True,
        },
        "plan": lambda n: {"goal": "Open the shop", "outline": str(folder / "steps.txt"), "model": "none"},
        "batch": lambda n: {
            "instruction": "Find the timeout",
            "docs": docs,
            "columns": ["timeout"],
            "model": "none",
            "approve": True,
        },
        "runs list": lambda n: {},
        "ask": lambda n: {"request": "What is late?"},
    }


@contextmanager
def command_line():
    def call(name, arguments):
        words = []
        for parameter in parameters_of(OPERATIONS[name]):
            given = arguments.get(parameter.name, [])
            for value in given if isinstance(given, list) else [given]:
                flag = [each for each in parameter.opts[:1] if each.startswith("-")]
                words += flag if value is True else [*flag, str(value)]
        subprocess.run(
            [sys.executable, "-m", "rumbo", *name.split(), *words, "--json"], check=True, capture_output=True
        )

    yield call


@contextmanager
def python():
    app = Rumbo()
    yield lambda name, arguments: OPERATIONS[name].function(app, **arguments)


@contextmanager
def http():
    with served() as listening, client_of(listening["url"], listening["token"]) as client:

        def call(name, arguments):
            answer = client.call(name, **arguments)
            assert answer.is_success, answer.text
            if answer.status_code == 202:
                assert client.settled(answer.json()["run"], every=0.02)["status"] != "failed"

        yield call


@contextmanager
def mcp():
    program = StdioServerParameters(command=sys.executable, args=["-m", "rumbo", "mcp"], env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(program)) as client:
        tools = {tool.name for tool in portal.call(client.list_tools).tools}

        def call(name, arguments):
            """False for what is no tool, and for runs, which there wait for a person."""
            tool = name.replace(" ", "_").replace("-", "_")
            if tool not in tools or "model" in arguments:
                return False
            result = portal.call(client.call_tool, tool, arguments)
            assert not result.is_error, result
            return True

        yield call


INTERFACES = {"command": command_line, "Python": python, "HTTP": http, "MCP": mcp}


def time_all(interface, folder, names):
    """Each feature's cold and warm milliseconds."""
    home = shutil.copytree(folder / "home", folder / interface)
    os.environ |= {"RUMBO_HOME": str(home), "RUMBO_DOCUMENTS": str(folder / "docs")}
    times = {}
    with INTERFACES[interface]() as call:
        for name in names:
            taken = []
            for number in range(1 + WARM_CALLS):
                began = time.perf_counter()
                if call(name, features(folder)[name](number)) is False:
                    break
                taken.append(1000 * (time.perf_counter() - began))
            times[name] = taken and (taken[0], statistics.median(taken[1:]))
            print(interface, name, *(f"{each:.0f}" for each in times[name]), file=sys.stderr)
    return times


def measure(items, options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        app = Rumbo(home=folder / "home")
        server.fill(app, items, folder, weeks_ago=2)
        app.close()
        indexing.write_folder(folder / "docs", indexing.sentences_of(options.manual), files=items // 20, passages=40)
        (folder / "steps.txt").write_text("Find a site, 3 days\nFit it out, 10 days\nHire staff, 5 days\n")
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            return {each: pool.submit(time_all, each, folder, options.only).result() for each in options.through}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1000)
    parser.add_argument("--only", nargs="+", default=list(features(Path())))
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--manual", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    options = parser.parse_args()
    with ModelServer(lambda request: "Nothing." if request.results else ToolCall("status", {})) as model:
        os.environ |= model.environment | {"RUMBO_MODEL": "openai:stand-in", "RUMBO_TZ": "Europe/Madrid"}
        for items in (options.items, 10 * options.items):
            times = measure(items, options)
            print(f"\n{items} items, ms cold / warm".ljust(31) + "".join(f"{each:>16}" for each in times), flush=True)
            for name in options.only:
                cells = [each[name] and "{:.0f} / {:.0f}".format(*each[name]) for each in times.values()]
                print(f"{name:30}" + "".join(f"{cell or '-':>16}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
