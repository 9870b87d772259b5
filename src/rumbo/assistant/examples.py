"""Worked turns that open a small model's conversation."""

import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path

from rumbo.assistant.messages import Said, from_person

_FILE = Path(__file__).parent / "prompts" / "examples.toml"
# Like a real turn's, or the model takes the date and the person's name for part of the request.
_NOTE = 'Now: Monday 2020-06-01 10:00 UTC.\nThe person is Dana ("me" in tools).'


def worked_examples(tools: Collection[str]) -> Iterator[Said]:
    """Those whose tool is on offer."""
    for number, turn in enumerate(tomllib.loads(_FILE.read_text(encoding="utf-8"))["turns"]):
        if turn["tool"] in tools:
            id, failed = f"example{number:02}", "error" in turn
            yield from_person(turn["request"], _NOTE)
            yield {
                "role": "assistant",
                "content": "",
                "calls": [{"id": id, "name": turn["tool"], "args": turn["arguments"]}],
            }
            yield {"role": "tool", "content": turn["error" if failed else "result"], "answers": id, "failed": failed}
            yield {"role": "assistant", "content": turn["answer"]}
