"""Scores `free` on NATURAL PLAN's calendar scheduling cases (Google DeepMind, CC BY 4.0).

python bench/meetings.py [--data ../shared/data]
"""

import argparse
import json
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from rumbo import Rumbo
from rumbo.operations.project.events import free
from rumbo.operations.project.transfer import import_file

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
MONDAY = date(2131, 3, 5)


def day_of(weekday):
    return MONDAY + timedelta(WEEKDAYS.index(weekday))


def moment(weekday, clock):
    return f"{day_of(weekday)}T{clock.replace('24:00', '23:59')}"


def as_project(case):
    """Stated preferences are entered as events of the first person."""
    hours = f"{','.join(case['days'])} {'-'.join(case['hours'])}"
    blocked = [(name, each) for name, ranges in case["busy"].items() for each in ranges]
    blocked += [(next(iter(case["busy"])), each) for each in case["avoid"]]
    return {
        "people": [{"name": name, "hours": hours} for name in case["busy"]],
        "events": [
            {"title": "Busy", "start": moment(day, start), "end": moment(day, end), "participants": [name]}
            for name, (day, start, end) in blocked
        ],
    }


def is_valid(case, day, start, end):
    def minutes(clock):
        return int(clock[:2]) * 60 + int(clock[3:])

    blocked = [each for ranges in (*case["busy"].values(), case["avoid"]) for each in ranges]
    return (
        minutes(end) - minutes(start) == case["minutes"]
        and day in case["days"]
        and case["hours"][0] <= start < end <= case["hours"][1]
        and not any(day == other and start < last and first < end for other, first, last in blocked)
    )


def solve(case):
    """Every slot that Rumbo offers, as [weekday, start, end]."""
    with tempfile.TemporaryDirectory() as folder:
        app = Rumbo(home=folder, database_url="", tz="Europe/Madrid", country="", me="")
        file = Path(folder, "case.json")
        file.write_text(json.dumps(as_project(case)))
        import_file(app, file)
        slots = free(app, people=list(case["busy"]), minutes=case["minutes"], start=MONDAY, end=day_of("Friday"))
        app.db.close()
    return [[WEEKDAYS[slot.start.weekday()], f"{slot.start:%H:%M}", f"{slot.end:%H:%M}"] for slot in slots]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    lines = (parser.parse_args().data / "meetings/cases.jsonl").read_text(encoding="utf-8").splitlines()
    started = time.perf_counter()
    solved = [(case, solve(case)) for case in map(json.loads, lines)]
    valid = sum(bool(slots) and all(is_valid(case, *slot) for slot in slots) for case, slots in solved)
    earliest = [slots[:1] == [case["answer"]] for case, slots in solved if case["earliest"]]
    offered = sum(case["answer"] in slots for case, slots in solved)
    print(f"Some slot offered, and every one valid: {valid} of {len(solved)}")
    print(f"The earliest, where it is asked for:    {sum(earliest)} of {len(earliest)}")
    print(f"The published answer among the slots:   {offered} of {len(solved)}")
    print(f"{time.perf_counter() - started:.0f} s, with a new database for each case")


if __name__ == "__main__":
    main()
