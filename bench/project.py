"""Times whole commands on a large project, beside Taskwarrior and khal holding the same items.

python bench/project.py [--items 10000] [--task PATH] [--khal PATH]

Each figure is the median of several runs, taken in turns, with output to a pipe. Python programs run
with their bytecode cached, as after an ordinary install. A peer that is not installed is left out.
"""

import argparse
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import date, datetime, timedelta
from itertools import count
from pathlib import Path

MONDAY = date(2031, 1, 6)
WEEK = (date(2031, 6, 2), date(2031, 6, 8))
DEPENDENTS = 1_000
PEOPLE = [f"Person {number}" for number in range(50)]
WORDS = ["Review", "design", "budget", "contract", "launch", "prototype", "survey", "supplier", "report"]


def make_items(items):
    """Tasks, of which the first heads a chain of dependents, and a year of events, one in 100 weekly."""
    chance = random.Random(0)
    tasks, events = [], []
    for number in range(items):
        title = f"{' '.join(chance.sample(WORDS, 3))} {number}"
        task = {"key": number, "title": title, "days": 1, "assignee": chance.choice(PEOPLE)}
        task |= {"priority": chance.randint(1, 3), "tags": [chance.choice(WORDS)], "start": str(MONDAY)}
        task |= {"after": [number - 1]} if 0 < number <= DEPENDENTS else {}
        task |= {"due": str(MONDAY + timedelta(chance.randrange(1500)))} if number % 3 == 0 else {}
        tasks.append(task)
        day = MONDAY + timedelta(weeks=chance.randrange(52), days=chance.randrange(5))
        event = {"title": title, "start": f"{day}T{chance.randrange(9, 17):02}:00", "minutes": 60}
        event |= {"repeat": "FREQ=WEEKLY"} if number % 100 == 0 else {}
        events.append(event | {"participants": chance.sample(PEOPLE, 2)})
    return tasks, events


def set_up_taskwarrior(program, tasks, folder, environment):
    (folder / "taskrc").write_text(f"data.location={folder / 'taskwarrior'}\nconfirmation=off\n")
    environment["TASKRC"] = str(folder / "taskrc")
    rows = [
        {"uuid": str(uuid.uuid4()), "description": task["title"], "status": "pending", "tags": task["tags"]}
        | {"entry": "20270101T000000Z", "priority": "HML"[task["priority"] - 1]}
        | ({"due": task["due"].replace("-", "") + "T120000Z"} if "due" in task else {})
        for task in tasks
    ]
    (folder / "taskwarrior.json").write_text(json.dumps(rows))
    run([program, "import", folder / "taskwarrior.json"], environment)


def set_up_khal(events, folder):
    (folder / "calendar").mkdir()
    for number, event in enumerate(events):
        start = datetime.fromisoformat(event["start"])
        lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:bench", "BEGIN:VEVENT", f"UID:{number}"]
        lines += [f"SUMMARY:{event['title']}", f"DTSTART;TZID=Europe/Madrid:{start:%Y%m%dT%H%M%S}"]
        lines += ["DURATION:PT1H", *([f"RRULE:{event['repeat']}"] if "repeat" in event else [])]
        (folder / f"calendar/{number}.ics").write_text("\r\n".join([*lines, "END:VEVENT", "END:VCALENDAR", ""]))
    (folder / "khal.conf").write_text(
        f"[calendars]\n[[bench]]\npath = {folder / 'calendar'}\n[sqlite]\npath = {folder / 'khal.db'}\n"
        "[locale]\nlocal_timezone = Europe/Madrid\ndefault_timezone = Europe/Madrid\ntimeformat = %H:%M\n"
        "dateformat = %Y-%m-%d\nlongdateformat = %Y-%m-%d\n"
        "datetimeformat = %Y-%m-%d %H:%M\nlongdatetimeformat = %Y-%m-%d %H:%M\n"
    )


def run(command, environment):
    """Seconds on the clock, seconds of processor, and lines printed."""
    used, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    seconds, now = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime, output.count(b"\n")


def commands_for(options, folder, environment):
    """Each timed command, as a function that gives its arguments."""
    tasks, events = make_items(options.items)
    rumbo = [Path(sys.executable).with_name("rumbo")]
    (folder / "project.json").write_text(json.dumps({"people": PEOPLE, "tasks": tasks, "events": events}))
    seconds, *_ = run([*rumbo, "import", folder / "project.json", "--yes"], environment)
    print(f"{options.items} tasks and {options.items} events imported in {seconds:.1f} s")
    serial, (first, last) = count(2), map(str, WEEK)
    detailed = ["--days", "2", "--assignee", PEOPLE[0], "--due", "next Friday", "--after", "t-500"]
    commands = {
        "rumbo task list": lambda: [*rumbo, "task", "list"],
        "rumbo task list --json": lambda: [*rumbo, "task", "list", "--json"],
        "rumbo event list (a week)": lambda: [*rumbo, "event", "list", "--from", first, "--to", last],
        "rumbo task add": lambda: [*rumbo, "task", "add", f"New {next(serial)}"],
        "rumbo task add (four options)": lambda: [*rumbo, "task", "add", f"New {next(serial)}", *detailed],
        "rumbo slip (1,000 dependents)": lambda: [*rumbo, "task", "edit", "t-1", "-y", f"--days={next(serial)}"],
        "rumbo free (a week)": lambda: [*rumbo, "free", "--with", PEOPLE[0], "--with", PEOPLE[1], "--from", first],
        "rumbo status": lambda: [*rumbo, "status"],
    }
    if options.task:
        set_up_taskwarrior(options.task, tasks, folder, environment)
        commands["task list"] = lambda: [options.task, "list"]
        commands["task add"] = lambda: [options.task, "add", f"New {next(serial)}"]
    if options.khal:
        set_up_khal(events, folder)
        commands["khal list (a week)"] = lambda: [options.khal, "-c", folder / "khal.conf", "list", first, last]
    return commands


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--task", default=shutil.which("task"))
    parser.add_argument("--khal", default=shutil.which("khal"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        unwanted = ("RUMBO_", "PYTHONDONTWRITEBYTECODE")
        environment = {key: value for key, value in os.environ.items() if not key.startswith(unwanted)}
        environment |= {"RUMBO_HOME": f"{name}/home", "RUMBO_TZ": "Europe/Madrid", "RUMBO_LANG": "en"}
        environment["RUMBO_COUNTRY"] = "none"
        environment["PYTHONPYCACHEPREFIX"] = f"{name}/bytecode"
        commands = commands_for(options, Path(name), environment)
        # The first round fills the caches, khal's among them, and does not count.
        _, *rounds = [
            {label: run(command(), environment) for label, command in commands.items()} for _ in range(options.runs + 1)
        ]
    medians = {
        label: [statistics.median(column) for column in zip(*(each[label] for each in rounds), strict=True)]
        for label in commands
    }
    print(f"{'':32}{'seconds':>8}{'CPU':>8}{'lines':>8}")
    for label, (seconds, processor, lines) in medians.items():
        print(f"{label:32}{seconds:8.3f}{processor:8.3f}{lines:8.0f}")
    for ours, peer in (("rumbo task list", "task list"), ("rumbo event list (a week)", "khal list (a week)")):
        if peer in medians:
            clock, processor, _ = (a / b for a, b in zip(medians[ours], medians[peer], strict=True))
            print(f"{ours} / {peer}: {clock:.2f} ({processor:.2f} in CPU)")


if __name__ == "__main__":
    main()
