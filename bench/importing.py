"""CPU time to export a large project in each format, and to import it, twice, into an empty home.

python bench/importing.py [TASKS]
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rumbo import Rumbo


def project(size: int) -> dict[str, object]:
    """Phases of twenty tasks, each waiting for the one before, shared among fifty people."""
    tasks: list[dict[str, object]] = []
    for number in range(size):
        task: dict[str, object] = {"key": number, "title": f"Task {number}", "tags": [f"area {number % 7}"]}
        if number % 20:
            task |= {"parent": number - number % 20, "days": 1 + number % 5, "assignee": f"Person {number % 50}"}
            task |= {"after": [number - 1] if number % 20 > 1 else [], "description": f"What task {number} is for."}
        tasks.append(task)
    return {"tasks": tasks}


def seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "start.json").write_text(json.dumps(project(size)))
        source = Rumbo(home=folder / "source", database_url="")
        source.import_file(folder / "start.json")
        print(f"{size} tasks; CPU seconds\nformat  export  import   again")
        for suffix in ("json", "csv", "xlsx", "xml"):
            file, target = folder / f"project.{suffix}", Rumbo(home=folder / suffix, database_url="")
            steps = (source.export_file, target.import_file, target.import_file)
            print(f"{suffix:6}" + "".join(f"{seconds(partial(step, file)):8.1f}" for step in steps))
            assert len(target.list_tasks()) == size


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
