"""Times `rumbo schedule` as a whole command on a large project whose people have their own calendars.

python bench/levelling.py [--tasks 5000] [--people 50] [--runs 3]

Each run starts from the same imported project. A first, untimed run compiles the search.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

MONDAY = date(2031, 3, 3)
WEEKS = ["mon-fri 9-17", "mon-thu 8-18", "tue-sat 9-17", "mon-thu 9-17; fri 9-13", "mon-fri 9-14", "mon-wed, fri 9-17"]
COUNTRIES = ["ES-MD", "ES-CT", "MX", "US-CA", "DE", "none"]
PHASE = 50


def make_project(size, headcount, with_hours):
    """Phases of 50 tasks with every kind of link, shares, pairs, equipment, deadlines and a few pins."""
    chance = random.Random(0)
    days_ahead = 5 * size // headcount

    def some_day(since=0):
        return MONDAY + timedelta(chance.randrange(since, days_ahead))

    def a_week_from(day):
        return {"start": str(day), "end": str(day + timedelta(6))}

    people = [
        {"name": f"Person {n}", "hours": chance.choice(WEEKS), "country": chance.choice(COUNTRIES), "time_off": off}
        for n in range(headcount)
        for off in [[a_week_from(some_day()) for _ in range(4)]]
    ]
    resources = [{"name": f"Rig {n}", "capacity": chance.randint(2, 4)} for n in range(headcount // 5)]
    tasks = []
    for number in range(size):
        task, place = {"key": number, "title": f"Task {number}"}, number % PHASE
        tasks.append(task)
        if not place:
            task["after"] = [number - 25 * PHASE] if number >= 25 * PHASE and number // PHASE % 50 >= 25 else []
            continue
        names = [each["name"] for each in chance.sample(people, 1 + (chance.random() < 0.1))]
        task |= {"parent": number - place, "priority": chance.randint(1, 3)}
        task["assignees"] = [{"name": name, "share": chance.choice([100, 100, 100, 50])} for name in names]
        short = with_hours and chance.random() < 0.2
        task |= {"hours": chance.randint(1, 12)} if short else {"days": chance.randint(0, 5)}
        task["after"] = [
            {
                "task": other,
                "type": chance.choice(["fs"] * 7 + ["ss", "ff", "sf"]),
                "lag": chance.choice([0] * 6 + [2, -1]),
            }
            for other in chance.sample(range(number - place + 1, number), min(place - 1, chance.randint(0, 3)))
        ]
        if chance.random() < 0.1:
            task["needs"] = {chance.choice(resources)["name"]: 1}
        if chance.random() < 0.05:
            task["due"] = str(some_day(days_ahead // 4))
        if not task["after"] and chance.random() < 0.02:
            task |= {"start": str(some_day()), "pinned": True}
    return {"people": people, "resources": resources, "tasks": tasks}


def run(home, *arguments):
    """The command's JSON, its seconds, its CPU seconds, and its peak memory in MB."""
    environment = os.environ | {"RUMBO_HOME": str(home), "RUMBO_DATABASE_URL": "", "RUMBO_TZ": "Europe/Madrid"}
    environment["RUMBO_COUNTRY"] = "none"
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "rumbo", *map(str, arguments), "--yes", "--json"]
    began = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    assert status == 0, printed[-500:]
    return printed, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def overbooked_days(tasks, capacity):
    """A count apart from Rumbo's own, over the tasks of whole days. Pins may clash among themselves."""
    taken, movable = Counter(), set()
    for task in (task for task in tasks if task["days"]):
        start, finish = date.fromisoformat(task["start"]), date.fromisoformat(task["finish"])
        for day in (start + timedelta(n) for n in range((finish - start).days + 1)):
            for name, amount in (task["shares"] | task["needs"]).items():
                taken[name, day] += amount
                movable.update([] if task["pinned"] else [(name, day)])
    return sum(taken[name, day] > capacity.get(name, 100) for name, day in movable)


def measure(project, runs, folder):
    (folder / "project.json").write_text(json.dumps(project))
    run(folder / "imported", "import", folder / "project.json")
    homes = [shutil.copytree(folder / "imported", folder / str(number)) for number in range(runs + 1)]
    _, *timed = [run(home, "schedule", "--start", MONDAY) for home in homes]
    printed, seconds, cpu, memory = zip(*timed, strict=True)
    result = json.loads(printed[-1])
    assert result["applied"]
    assert not overbooked_days(result["tasks"], {each["name"]: each["capacity"] for each in project["resources"]})
    due = sum(bool(task["due"]) for task in result["tasks"])
    print(
        f"  {statistics.median(seconds):.2f} s (slowest {max(seconds):.2f} s; CPU {statistics.median(cpu):.2f} s), "
        f"{max(memory):.0f} MB. Finish {result['finish']}, {len(result['missed'])} of {due} deadlines missed.",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=5000)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for with_hours, kind in ((False, "in whole days"), (True, "a fifth of them in hours")):
        print(f"{options.tasks} tasks, {kind}, and {options.people} people:", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            measure(make_project(options.tasks, options.people, with_hours), options.runs, Path(folder))


if __name__ == "__main__":
    main()
