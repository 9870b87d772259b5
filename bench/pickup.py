"""How soon another process takes an assistant's turn while it is busy with long runs, and the connections it needs.

    python -m bench.pickup [--runs 20] [--turns 20]

The worker and a real PostgreSQL are processes of their own. Each long run has eight sections waiting on the model.
"""

import argparse
import json
import os
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from bench.failover import Workers, documents, spread, watch_connections
from rumbo import Rumbo
from rumbo.operations.documents.uploads import store_upload
from rumbo.runs.queue import RunQueue, launched
from rumbo.runs.repository import run_by_id
from tests.standins.model_server import ModelServer
from tests.standins.postgres_server import PostgresServer
from tests.standins.scripted_author import ScriptedAuthor, is_research, section
from tests.waiting import wait_until

SECTIONS = 8


def measure(folder, runs, turns):
    author = ScriptedAuthor([section(f"Dredging {number}", "dredging cost") for number in range(SECTIONS)])
    done, held, heard, connections, taken, asked = threading.Event(), [], [], [], [], []
    author.on("Read")(lambda request: held.append(request) or (done.wait() and None))

    def answer(request):
        return author(request) if request.schema or is_research(request) else heard.append(time.monotonic()) or "Hello."

    with ExitStack() as stack:
        postgres, model = stack.enter_context(PostgresServer()), stack.enter_context(ModelServer(answer))
        os.environ.update(model.environment, RUMBO_DATABASE_URL=postgres.url, RUMBO_MODEL="openai:stand-in")
        app, workers = Rumbo(home=folder / "server"), Workers(folder, os.environ | {"RUMBO_LANG": "en"})
        stack.callback(done.set)
        stack.callback(workers.close)
        workers.start()
        wait_until(workers.are_ready)
        # A server that listens to no lane, so that the other process has to find everything by polling.
        queue = RunQueue(app.settings, app.db, lambda run, abandon: None)
        stack.enter_context(launched(app.settings, "server", {"unused": 60}, 1, done))
        server = app.varied(hand_over=queue.hand_over)
        threading.Thread(target=watch_connections, args=(postgres.url, connections, done)).start()
        for number in range(runs):
            upload = store_upload(app, documents(number))
            server.research(f"Dredging Port{number}x", docs=upload, lang="en", depth="deep", approve=True)
        wait_until(lambda: len(held) >= runs * SECTIONS)
        for _ in range(turns):
            began, turn = time.monotonic(), server.ask("Hello")
            while not run_by_id(app.db, turn.run).attempts:
                time.sleep(0.005)
            taken.append(time.monotonic() - began)
            wait_until(lambda turn=turn: app.show_run(turn.run).status == "done")
            asked.append(heard[-1] - began)
        return {
            "model_calls_held_open": len(held),
            "seconds_until_a_turn_is_taken": spread(taken),
            "seconds_until_it_asks_the_model": spread(asked),
            "most_connections_of_server_and_worker": max(connections),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--turns", type=int, default=20)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder), **vars(parser.parse_args())), indent=2))


if __name__ == "__main__":
    main()
