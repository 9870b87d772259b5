"""Levels the PSPLIB projects through `import` and `schedule`, and checks the dates that come back.

python bench/psplib.py [--sets j30 j120] [--seconds 1] [--cp-sat PYTHON] [--every N] [--data FOLDER]

--cp-sat names a Python that has ortools. CP-SAT then gets each j120 project for the same time and cores.
Compiling the search and loading ortools are outside both clocks.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

MONDAY = date(2031, 3, 3)


def as_project(instance):
    tasks = instance["tasks"]
    return {
        "resources": [{"name": f"R{n}", "capacity": capacity} for n, capacity in enumerate(instance["capacities"])],
        "tasks": [
            {"key": task["id"], "title": f"Job {task['id']}", "days": task["duration"]}
            | {"needs": {f"R{n}": amount for n, amount in enumerate(task["demands"]) if amount}}
            | {"after": [other["id"] for other in tasks if task["id"] in other["successors"]]}
            for task in tasks
        ],
    }


def checked_length(instance, dated):
    """The working days that the schedule takes. Raises if it breaks a duration, a link or a capacity."""
    by_key, taken, worked = {task.key: task for task in dated}, Counter(), {}
    for task in instance["tasks"]:
        own = by_key[str(task["id"])]
        days = [own.start + timedelta(n) for n in range((own.finish - own.start).days + 1)]
        worked[task["id"]] = days = [day for day in days if day.weekday() < 5 and task["duration"]]
        assert own.start >= MONDAY, task
        assert len(days) == task["duration"], task
        for resource, amount in enumerate(task["demands"]):
            taken.update({(resource, day): amount for day in days})
        for follower in (by_key[str(id_)] for id_ in task["successors"]):
            assert follower.start > own.finish if own.days and follower.days else follower.start >= own.finish, task
    assert all(amount <= instance["capacities"][resource] for (resource, _), amount in taken.items())
    last = max(day for days in worked.values() for day in days)
    return sum((MONDAY + timedelta(n)).weekday() < 5 for n in range((last - MONDAY).days + 1))


def rumbo_length(instance, seconds):
    from rumbo import Rumbo

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "project.json").write_text(json.dumps(as_project(instance)))
        app = Rumbo(home=folder, database_url="", tz="UTC", country="")
        app.import_file(file)
        app.schedule(start=MONDAY, seconds=seconds, yes=True)
        length = checked_length(instance, app.list_tasks())
        app.db.close()
    return length


def serve_cp_sat(seconds):
    """Answers each instance on standard input with a length. It runs in the Python that has ortools."""
    from ortools.sat.python import cp_model

    for instance in map(json.loads, sys.stdin):
        model, tasks = cp_model.CpModel(), instance["tasks"]
        horizon = sum(task["duration"] for task in tasks)
        starts = {task["id"]: model.new_int_var(0, horizon, "") for task in tasks}
        spans = [model.new_fixed_size_interval_var(starts[task["id"]], task["duration"], "") for task in tasks]
        for task in tasks:
            for follower in task["successors"]:
                model.add(starts[follower] >= starts[task["id"]] + task["duration"])
        for resource, capacity in enumerate(instance["capacities"]):
            model.add_cumulative(spans, [task["demands"][resource] for task in tasks], capacity)
        model.minimize(starts[tasks[-1]["id"]])
        solver = cp_model.CpSolver()
        solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, os.cpu_count()
        found = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        print(round(solver.objective_value) if found else 0, flush=True)


def excess(lengths, bounds):
    return statistics.mean(100 * (length / bounds[name][1] - 1) for name, length in lengths.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", default=["j30", "j120"])
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--cp-sat", metavar="PYTHON")
    parser.add_argument("--every", type=int, default=1, help="take one project in N")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve_cp_sat(options.seconds)
    with (options.data / "psplib" / "best_known.csv").open() as table:
        bounds = {row["instance"]: (int(row["lower"] or 0), int(row["upper"])) for row in csv.DictReader(table)}
    command = [options.cp_sat, __file__, "--serve", "--seconds", str(options.seconds)]
    peer = options.cp_sat and subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    for name in options.sets:
        ours, theirs = {}, {}
        for file in sorted((options.data / "psplib" / name).glob("*.json"))[:: options.every]:
            instance = json.loads(file.read_text())
            ours[file.stem] = rumbo_length(instance, options.seconds)
            assert ours[file.stem] >= bounds[file.stem][0], file
            if peer and name == "j120":
                print(json.dumps(instance), file=peer.stdin, flush=True)
                theirs[file.stem] = int(peer.stdout.readline())
        at_best = sum(length <= bounds[each][1] for each, length in ours.items())
        print(
            f"{name}: {len(ours)} projects, all valid, {options.seconds:g} s on {os.cpu_count()} cores. "
            f"Mean excess over the best known {excess(ours, bounds):.3f}%; {at_best} at the best known.",
            flush=True,
        )
        if solved := {each: length for each, length in theirs.items() if length}:
            own, other = excess({each: ours[each] for each in solved}, bounds), excess(solved, bounds)
            print(f"  {len(solved)} solved by CP-SAT: CP-SAT {other:.3f}%, Rumbo {own:.3f}%, ratio {own / other:.2f}.")
    if peer:
        peer.communicate()
    return None


if __name__ == "__main__":
    main()
