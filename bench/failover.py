"""Runs on three workers and a real PostgreSQL, while workers are killed and the database is restarted.

    python -m bench.failover [--runs 200] [--kills 6] [--restarts 2]

Each worker has its own home folder and its own key for the stand-in model, which therefore knows who is working on
which run without asking Rumbo. The documents are uploads, so no disk is shared.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from statistics import median
from unittest.mock import patch

import psycopg

from rumbo import Rumbo
from rumbo.operations.documents.uploads import store_upload
from rumbo.operations.runs.queue import health
from tests.standins.model_server import ModelServer
from tests.standins.postgres_server import PostgresServer
from tests.standins.scripted_author import ScriptedAuthor, section
from tests.waiting import wait_until

SECTIONS = [section("Dredging", "dredging cost"), section("Cranes", "electric cranes")]


@dataclass
class Call:
    run: int
    worker: str
    prompt: str
    began: float
    ended: float


class Witness:
    """The model. It notes who asks about which run, and when."""

    def __init__(self, seconds):
        self.calls = []
        self._seconds = seconds
        self._author = ScriptedAuthor(SECTIONS)

    def __call__(self, request):
        run = int(re.search(r"Port(\d+)x", request.system + request.user)[1])
        now = time.monotonic()
        worker = request.headers["authorization"].rpartition("-")[2]
        self.calls.append(Call(run, worker, request.system + request.user, now, now + self._seconds))
        time.sleep(self._seconds)
        return self._author(request)

    def open_calls(self, worker=None):
        now = time.monotonic()
        return [call for call in [*self.calls] if call.ended > now and worker in (None, call.worker)]


class Workers:
    def __init__(self, folder, environment):
        self.alive = {}
        self.killed_at = {}
        self._folder = folder
        self._environment = environment

    def start(self):
        name = f"w{len(self.alive) + len(self.killed_at)}"
        own = {"RUMBO_HOME": str(self._folder / name), "OPENAI_API_KEY": f"sk-stand-in-0123456789-{name}"}
        with (self._folder / f"{name}.log").open("w") as log:
            command = [sys.executable, "-m", "rumbo", "worker"]
            self.alive[name] = subprocess.Popen(command, env=self._environment | own, stderr=log)

    def are_ready(self):
        assert all(process.poll() is None for process in self.alive.values()), self.logs()
        return all("waiting for runs" in (self._folder / f"{name}.log").read_text() for name in self.alive)

    def kill(self, name):
        process = self.alive.pop(name)
        process.kill()
        self.killed_at[name] = time.monotonic()
        process.wait()

    def logs(self):
        return "".join(path.read_text() for path in sorted(self._folder.glob("*.log")))

    def close(self):
        for name in [*self.alive]:
            self.kill(name)


def documents(number):
    port = f"Port{number}x"
    dredging = f"# Dredging {port}\n\nThe dredging of {port} will cost 4.2 million euros. It takes seven months."
    cranes = f"# Cranes for {port}\n\n{port} will buy three electric cranes. Each of the cranes lifts 65 tonnes."
    return [("dredging.md", dredging.encode()), ("cranes.md", cranes.encode())]


def submit(app, number):
    """As a server that dies between storing a run and telling the queue: only a sweep can find it."""
    server = app.varied(hand_over=lambda run: None)
    upload = store_upload(server, documents(number))
    return server.research(f"The works at Port{number}x", docs=upload, lang="en", approve=True).run


def watch_connections(url, counts, done):
    while not done.wait(0.2):
        with suppress(psycopg.Error), psycopg.connect(url) as connection:
            query = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"
            counts.append(connection.execute(query).fetchone()[0])


def overlaps(calls, killed_at, outages=()):
    """Runs with two calls open at once that came from different workers, or asked the same.

    A killed worker's calls end with it. So does a call in flight at one of the `outages`, which its worker abandons.
    """
    by_run = defaultdict(list)
    for call in calls:
        ends = [call.ended, killed_at.get(call.worker, call.ended), *(down for down, up in outages if call.began < up)]
        by_run[call.run].append(replace(call, ended=min(ends)))

    def clash(a, b):
        return (a.worker != b.worker or a.prompt == b.prompt) and max(a.began, b.began) < min(a.ended, b.ended)

    return sorted(run for run, own in by_run.items() if any(clash(a, b) for a, b in combinations(own, 2)))


def seconds_to_next_call(calls, runs, since):
    return [min(call.began for call in calls if call.run == run and call.began > since) - since for run in runs]


def spread(seconds):
    return (
        {"runs": len(seconds), "median": round(median(seconds), 2), "most": round(max(seconds), 2)} if seconds else {}
    )


def trial(folder, runs, kills, restarts, at_once, model_seconds):
    witness, connections, done = Witness(model_seconds), [], threading.Event()
    with ExitStack() as stack:
        postgres, model = stack.enter_context(PostgresServer()), stack.enter_context(ModelServer(witness))
        shared = {"RUMBO_DATABASE_URL": postgres.url, "RUMBO_MODEL": "openai:stand-in", "RUMBO_LANG": "en"}
        stack.enter_context(patch.dict(os.environ, model.environment))
        app = Rumbo(home=folder / "server", database_url=postgres.url, model="openai:stand-in")
        workers = Workers(folder, os.environ | shared)
        stack.callback(workers.close)
        stack.callback(done.set)
        threading.Thread(target=watch_connections, args=(postgres.url, connections, done)).start()
        for _ in range(3):
            workers.start()
        wait_until(workers.are_ready)

        def kill():
            wait_until(workers.are_ready)
            keep_busy()
            name = wait_until(lambda: Counter(call.worker for call in witness.open_calls()).most_common(1))[0][0]
            workers.kill(name)
            since = workers.killed_at[name]
            cut = {call.run for call in witness.calls if call.worker == name and call.ended > since}
            wait_until(
                lambda: cut <= {call.run for call in witness.calls if call.worker != name and call.began > since}
            )
            takeovers.extend(seconds_to_next_call([c for c in witness.calls if c.worker != name], cut, since))
            workers.start()

        def restart():
            keep_busy()
            wait_until(witness.open_calls)
            postgres.stop("fast" if len(outages) % 2 else "immediate")
            down = time.monotonic()
            cut = {call.run for call in witness.open_calls()}
            postgres.start()
            up = time.monotonic()
            outages.append((down, up))
            wait_until(lambda: cut <= {call.run for call in witness.calls if call.began > up})
            recoveries.extend(seconds_to_next_call(witness.calls, cut, up))

        def unfinished():
            state = health(app)
            return len(ids) if state.database != "ok" else app.db.execute_sql(count_running).fetchone()[0]

        def keep_busy():
            for _ in range(min(at_once - unfinished(), runs - len(ids))):
                ids.append(submit(app, len(ids)))

        def fed(count):
            keep_busy()
            return len(ids) >= count

        count_running = "SELECT count(*) FROM run WHERE status = 'running'"
        ids, takeovers, recoveries, outages, began = [], [], [], [], time.monotonic()
        blows = sorted(
            [(n / kills, kill) for n in range(kills)] + [((n + 0.6) / restarts, restart) for n in range(restarts)],
            key=lambda blow: blow[0],
        )
        for place, (_, blow) in enumerate(blows, 1):
            wait_until(lambda place=place: fed(runs * place // (len(blows) + 1)))
            blow()
        wait_until(lambda: fed(runs))
        wait_until(lambda: not unfinished())
        seconds = time.monotonic() - began
        results = [app.show_run(run) for run in ids]
        whole = [f"Port{number}x" in repr(run.report) for number, run in enumerate(results)]
        return {
            "runs": len(ids),
            "statuses": dict(Counter(run.status for run in results)),
            "with_their_own_report": sum(whole),
            "run_twice_at_once": overlaps(witness.calls, workers.killed_at, outages),
            "went_on_while_an_abandoned_call_was_open": overlaps(witness.calls, workers.killed_at),
            "model_calls": len(witness.calls),
            "workers_killed": len(workers.killed_at),
            "seconds_from_kill_to_next_call": spread(takeovers),
            "seconds_of_each_outage": [round(up - down, 2) for down, up in outages],
            "seconds_from_restart_to_next_call": spread(recoveries),
            "most_connections": max(connections),
            "tracebacks": workers.logs().count("Traceback"),
            "seconds": round(seconds),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--kills", type=int, default=6)
    parser.add_argument("--restarts", type=int, default=2)
    parser.add_argument("--at-once", type=int, default=20, help="unfinished runs at any time")
    parser.add_argument("--model-seconds", type=float, default=1.5)
    with tempfile.TemporaryDirectory() as folder:
        figures = trial(Path(folder), **vars(parser.parse_args()))
    print(json.dumps(figures, indent=2))
    is_whole = figures["statuses"] == {"done": figures["runs"]} and figures["with_their_own_report"] == figures["runs"]
    is_prompt = all(figures[f"seconds_from_{blow}_to_next_call"].get("most", 0) <= 5 for blow in ("kill", "restart"))
    sys.exit(0 if is_whole and is_prompt and not figures["run_twice_at_once"] else 1)


if __name__ == "__main__":
    main()
