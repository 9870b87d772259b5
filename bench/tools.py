"""What the tools cost: the list in tokens, `rumbo mcp` until it has listed them, and calls as the project grows."""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import anyio
from mcp import Client, StdioServerParameters

from rumbo import Rumbo, registry
from rumbo.language.tokens import estimate_tokens
from rumbo.tools.declared import declared_tools

CALLS = [
    ("task_list", lambda n: {}),
    ("status", lambda n: {}),
    ("task_show", lambda n: {"task": "Task 7"}),
    ("task_add", lambda n: {"title": f"New {n}", "assignee": "Ana"}),
]


async def measure(tasks: int, home: Path) -> None:
    contents = {
        "people": [{"name": "Ana"}],
        "tasks": [{"title": f"Task {n}", "assignee": "Ana", "due": "2031-03-03"} for n in range(tasks)],
    }
    (home / "project.json").write_text(json.dumps(contents))
    Rumbo(home=home, database_url="", tz="UTC").import_file(home / "project.json")
    variables = os.environ | {"RUMBO_HOME": str(home), "RUMBO_DATABASE_URL": "", "RUMBO_TZ": "UTC"}
    began = perf_counter()
    async with Client(StdioServerParameters(command=sys.executable, args=["-m", "rumbo", "mcp"], env=variables)) as mcp:
        await mcp.list_tools()
        print(f"{tasks} tasks: tools listed {perf_counter() - began:.2f} s after starting")
        for tool, arguments in CALLS:
            seconds = []
            for number in range(7):
                began = perf_counter()
                result = await mcp.call_tool(tool, arguments(number))
                seconds.append(perf_counter() - began)
                assert not result.is_error, result
            print(f"  {tool:10} {median(seconds) * 1000:5.0f} ms {estimate_tokens(result.content[0].text):5} tokens")


if __name__ == "__main__":
    for small in (False, True):
        tools = [each.definition for each in declared_tools(registry, small)]
        print(f"{len(tools)} tools: {estimate_tokens(json.dumps(tools, separators=(',', ':')))} tokens (4 bytes each)")
    for size in (10, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            anyio.run(measure, size, Path(folder))
