import json
import signal
import subprocess
import sys
from itertools import pairwise

from tests.project.fixtures import Team

WRITERS, ROUNDS = 8, 12
WRITER = f"""
import json, sys
from rumbo import RumboError
from rumbo.operations.project.events import add_event
from rumbo.operations.project.people import add_person
from rumbo.operations.project.tasks import add_task
from rumbo.operations.core.workspace import Workspace
from rumbo import registry
from rumbo.settings import load_settings

app = Workspace(load_settings(), registry)
print("ready", flush=True)
sys.stdin.readline()

def attempt(operation, title, **options):
    try:
        operation(app, title, **options)
    except RumboError as error:
        assert error.code in ("clash", "duplicate_name"), error
    else:
        print(json.dumps(title), flush=True)

attempt(add_person, "María")
for turn in range({ROUNDS}):
    name = f"{{sys.argv[1]}}.{{turn}}"
    attempt(add_task, f"task {{name}}")
    attempt(add_event, f"fixed {{name}}", when=f"2931-03-{{turn + 1:02}} 20:00", people=["María"])
    attempt(add_event, f"any {{name}}", when="2931-04-01..2931-06-30", people=["María"])
"""


def test_eight_writers_some_killed_lose_nothing_acknowledged_and_book_nobody_twice(database):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, str(number)], stdin=-1, stdout=-1, text=True)
        for number in range(WRITERS)
    ]
    for writer in writers:
        assert writer.stdout.readline() == "ready\n"
    for writer in writers:  # They race to create the database, too.
        print(file=writer.stdin, flush=True)
    lines = []
    for number, victim in enumerate(writers[:3]):
        lines += [victim.stdout.readline() for _ in range(2 + number)]
        victim.kill()
    for writer in writers:
        with writer:
            lines += writer.stdout.readlines()
    assert {writer.returncode for writer in writers[:3]} <= {-signal.SIGKILL, 0}
    assert [writer.returncode for writer in writers[3:]] == [0] * 5

    team = Team()
    events = team.list_events(start="2931-03-01", end="2931-06-30")
    stored = [each.title for each in (*team.list_tasks(), *events)] + [each.name for each in team.list_people()]
    assert {json.loads(line) for line in lines} <= set(stored)
    assert len(stored) == len(set(stored)) > 5 * 2 * ROUNDS
    assert all(earlier.end <= later.start for earlier, later in pairwise(events))
    assert sum(event.title.startswith("fixed") for event in events) == ROUNDS
    assert sorted(entry.changes[0].name for entry in team.history(limit=1000)) == sorted(stored)
