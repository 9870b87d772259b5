"""Times every page of a real `rumbo serve` on a large project, then loads it with users and live runs.

python -m bench.server [--items 10000] [--visits 40] [--users 50] [--runs 20] [--seconds 60] [--think 3] [--behind]
    [--without PAGE ...]

The project began two weeks ago. With --behind it began eight weeks ago, so nearly every task is late and is forecast.
Every edit lengthens a task, so that the forecast and the odds are worked out again.
A page is timed alone, from request to last byte, once as it stands and once just after an edit. The server's CPU time
and memory are read as Linux gives them: on a busy machine, only those mean anything. Under load, each
user opens a page or, one time in ten, edits a task, then thinks for a while. Meanwhile that many research runs are
kept going against the scripted model, which takes a second a call. RUMBO_DATABASE_URL may name an empty database.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

from fastapi.routing import iter_route_contexts

from bench import project
from bench.many_runs import add_runs
from rumbo import Rumbo
from rumbo.operations.accounts.accounts import add_account
from rumbo.web.application import create_app
from tests.standins.model_server import ModelServer, Reply
from tests.standins.scripted_author import ScriptedAuthor
from tests.web.harbour import SECTIONS, start_research
from tests.web.live import client_of, served

TARGET_MS = 100
OWN_TARGETS_MS = {"/project/odds": 1000}  # Fetched once Today or the chart shows.
SEARCH = "/project/recover"  # It takes seconds, and only on a click.
VARIANTS = [
    "/calendar?view=month",
    "/calendar/free?people=Person+1&people=Person+2",
    "/calendar?view=day",
    "/?person=p-1",
    "/project/board?words=budget",
    "/project/list?sort=title&page=100",
    "/project/list?words=launch+survey",
    "/project/gantt?page=160",
]


def fill(app, items, folder, weeks_ago):
    """The project of bench/project.py, under way today."""
    today = datetime.now(app.settings.zone).date()
    project.MONDAY = today - timedelta(days=today.weekday(), weeks=weeks_ago)
    tasks, events = project.make_items(items)
    people = [{"name": name} for name in project.PEOPLE]
    (folder / "project.json").write_text(json.dumps({"people": people, "tasks": tasks, "events": events}))
    app.import_file(folder / "project.json", project="Large")


def pages_of(app, owner):
    """Every page that the application has, so that a new one is timed too."""
    run = start_research(owner, approve=True)
    owner.settled(run)
    preview = owner.call("task edit", task=f"t-{project.DEPENDENTS - 20}", days=4).json()["id"]
    change = owner.call("task edit", task="t-1", priority=1, description="Timed").json()["id"]
    ids = {"tasks": "t-500", "events": "e-1", "changes": change, "previews": preview, "runs": run}
    routes = (each for each in iter_route_contexts(create_app(app).routes) if "GET" in (each.methods or ()))
    pages = []
    for path in (each.path for each in routes if not each.path.startswith(("/api/", "/openapi"))):
        if "{" in path and path.split("/")[1] in ids:
            path = path[: path.index("{")] + ids[path.split("/")[1]] + path[path.index("}") + 1 :]
        if "{" in path:
            print(f"Not timed, for want of an example: {path}")
        elif path == SEARCH:
            print(f"{path}, once: {timed(owner.get, path)[0]:.0f} ms")
        else:
            pages.append(path)
    return pages + VARIANTS


def timed(request, *arguments, **named):
    began = time.perf_counter()
    answer = request(*arguments, **named)
    return (time.perf_counter() - began) * 1000, answer.status_code


def processor_ms(pid):
    """Linux has a clock of each process's CPU time, under this number."""
    return time.clock_gettime((~pid << 3) | 2) * 1000


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 2**20


def percentile(times, share):
    return sorted(times)[min(int(len(times) * share), len(times) - 1)]


def edit(user, chance, items):
    task = f"t-{chance.randint(1, items)}"
    return timed(user.call, "task edit", task=task, days=chance.choice([2, 3]), yes=True)


def time_pages(owner, pid, pages, options):
    def visit(page):
        used = processor_ms(pid)
        return timed(owner.get, page)[0], processor_ms(pid) - used

    print(f"\n{'Page (ms)':<52}{'first':>8}{'median':>8}{'p95':>8}{'CPU':>6}{'p95 after an edit':>20}{'CPU':>6}")
    chance, slow = random.Random(0), []
    for page in pages:
        first, status = timed(owner.get, page)
        still = [*zip(*(visit(page) for _ in range(options.visits)), strict=True)]
        after = zip(*(edit(owner, chance, options.items) and visit(page) for _ in range(options.visits)), strict=True)
        figures = first, percentile(still[0], 0.5), *(percentile(each, 0.95) for each in (*still, *after))
        note = "" if status == 200 else f"  status {status}"
        print("{:<52}{:>8.0f}{:>8.0f}{:>8.0f}{:>6.0f}{:>20.0f}{:>6.0f}".format(page, *figures) + note, flush=True)
        if max(figures[2::2]) >= OWN_TARGETS_MS.get(page, TARGET_MS) or note:
            slow.append(page)
    print(f"{len(pages) - len(slow)} of {len(pages)} pages meet their target at the 95th percentile.")
    return not slow


def load(users, pid, pages, options):
    until = time.monotonic() + options.seconds

    def browse(number):
        chance, answers = random.Random(number), []
        time.sleep(chance.uniform(0, options.think))
        while time.monotonic() < until:
            user, is_edit = users[number], chance.random() < 0.1
            answers.append(edit(user, chance, options.items) if is_edit else timed(user.get, chance.choice(pages)))
            time.sleep(chance.uniform(0, 2 * options.think))
        return answers

    def research(number):
        user, ends = users[number % len(users)], []
        while time.monotonic() < until:
            run = start_research(user)
            if (status := user.settled(run, every=0.5)["status"]) == "awaiting_approval":
                user.call("runs approve", run=run).raise_for_status()
                status = user.settled(run, every=0.5)["status"]
            ends.append(status)
        return ends

    with ThreadPoolExecutor(len(users) + options.runs) as pool:
        researching, browsing = pool.map(research, range(options.runs)), pool.map(browse, range(len(users)))
        memory = [megabytes(pid)] + [time.sleep(options.seconds / 5) or megabytes(pid) for _ in range(5)]
        times, statuses = zip(*(answer for each in browsing for answer in each), strict=True)
        ends = Counter(end for each in researching for end in each)
    print(f"\n{len(users)} users and {options.runs} runs at once, for {options.seconds} s:")
    print(f"  {len(times)} requests, statuses {dict(Counter(statuses))}")
    print(f"  median {percentile(times, 0.5):.0f} ms, p95 {percentile(times, 0.95):.0f} ms; runs {dict(ends)}")
    print(f"  the server's memory, from start to end: {memory} MB")
    return set(statuses) == {200} and set(ends) == {"done"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"items": 10_000, "visits": 40, "users": 50, "runs": 20, "seconds": 60, "think": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--without", nargs="+", default=[], metavar="PAGE")
    parser.add_argument("--behind", action="store_true")
    options, author = parser.parse_args(), ScriptedAuthor(SECTIONS)
    with tempfile.TemporaryDirectory() as folder, ModelServer(lambda each: Reply(author(each), delay=1)) as model:
        os.environ |= model.environment | {"RUMBO_MODEL": "openai:stand-in", "RUMBO_LANG": "en"}
        os.environ |= {"RUMBO_HOME": f"{folder}/home", "RUMBO_TZ": "Europe/Madrid"}
        app = Rumbo()
        fill(app, options.items, Path(folder), 8 if options.behind else 2)
        tokens = [add_account(app, f"Person {number}").token for number in range(options.users)]
        of_runs = add_runs() if options.visits else []
        with served() as server:
            owner = client_of(server["url"], server["token"])
            pages = pages_of(app, owner)
            is_quick = not options.visits or time_pages(owner, server["pid"], pages + of_runs, options)
            users = [client_of(server["url"], token) for token in tokens]
            holds = not users or load(
                users,
                server["pid"],
                [each for each in pages if each not in options.without and users[0].get(each).status_code == 200],
                options,
            )
        print(f"  at most {model.most_at_once} calls to the model at once")
    sys.exit(0 if is_quick and holds else 1)


if __name__ == "__main__":
    main()
