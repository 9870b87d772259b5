"""Time and memory of a large batch against a stand-in model, and what it repeats after being killed halfway.

python -m bench.batch [--items 2000] [--concurrency 8] [--documents] [--only speed|kill]

The stand-in takes 0.5 s a call, plus the prompt at 10,000 tokens/s and the reply at 80 tokens/s. The ideal is the sum
of those waits over the concurrency. The time is the whole command's, from starting Python to saving the table.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from tests.standins.model_server import ModelServer, Reply, Request, count_tokens
from tests.standins.scripted_clerk import ScriptedClerk, kind_of

TERMS = "The supplier delivers on working days and replaces faulty goods at its own cost. "


class TimedClerk:
    def __init__(self, half: int) -> None:
        self.clerk, self.waits, self.halfway = ScriptedClerk(), [], threading.Event()
        self._half = half

    def __call__(self, request: Request) -> Reply:
        content = self.clerk(request)
        wait = 0.5 + request.input_tokens / 10_000 + count_tokens(json.dumps(content)) / 80
        self.waits.append(wait)
        if len(self.waits) >= self._half:
            self.halfway.set()
        return Reply(content, delay=wait)


def write_items(folder: Path, count: int, as_documents: bool) -> Path:
    texts = [f"The price is {1000 + n:,} euros a year. {'There is a penalty. ' * (n % 2)}" for n in range(count)]
    (docs := folder / "docs").mkdir()
    if as_documents:
        for number, text in enumerate(texts):
            (docs / f"{number}.md").write_text(f"# Contract {number}\n\n{text}\n\n" + f"{TERMS * 5}\n\n" * 10)
    else:
        (docs / "rows.csv").write_text("Id,Terms\n" + "".join(f'{n},"{t}{TERMS * 3}"\n' for n, t in enumerate(texts)))
    return docs


def measure(options: argparse.Namespace, kill: bool) -> None:
    clerk = TimedClerk(options.items // 2)
    with tempfile.TemporaryDirectory() as name, ModelServer(clerk) as server:
        folder = Path(name)
        docs, table = write_items(folder, options.items, options.documents), folder / "table.json"
        settings = {
            "HOME": folder / "home",
            "DATABASE_URL": "",
            "MODEL": "openai:stand-in",
            "CONCURRENCY": options.concurrency,
        }
        environment = os.environ | server.environment | {f"RUMBO_{key}": str(value) for key, value in settings.items()}

        def start(*arguments: object) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", "rumbo", *map(str, arguments)]
            return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        began = time.monotonic()
        process = start("batch", "Review the contracts", "--docs", docs, "--yes", "--out", table)
        if kill:
            while not clerk.halfway.wait(1):
                assert process.poll() is None, "the batch ended early"
            process.kill()
            process.wait()
            process = start("runs", "resume", "last")
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        assert status == 0, f"the batch ended with status {status}"
        quoted = sum(row["cells"]["Price"]["status"] == "quoted" for row in json.loads(table.read_text())["rows"])
        assert quoted == options.items, f"only {quoted} rows have their quote"
        asked = Counter(each.user for each in server.requests if kind_of(each) == "Row")
    calls = f"{options.items} items, {len(server.requests)} calls, concurrency {options.concurrency}"
    if kill:
        print(f"killed halfway: {calls}; {asked.total() - len(asked)} calls repeated")
        return
    ideal, megabytes = (
        sum(clerk.waits) / options.concurrency,
        used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    )
    print(
        f"{calls} (most at once: {server.most_at_once}); {seconds:.1f} s against an ideal of {ideal:.1f} s: "
        f"{seconds / ideal:.3f} times; CPU {used.ru_utime + used.ru_stime:.1f} s; peak {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--concurrency", type=int, default=8)
    parser.add_argument("--documents", action="store_true", help="a file of 700 words for each item, not a row")
    parser.add_argument("--only", choices=["speed", "kill"])
    given = parser.parse_args()
    for part in [given.only] if given.only else ["speed", "kill"]:
        measure(given, kill=part == "kill")
