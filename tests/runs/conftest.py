import threading

import pytest

from rumbo import Rumbo
from rumbo.operations.documents.uploads import store_upload
from rumbo.operations.runs.queue import running_queue
from tests.waiting import wait_until
from tests.workflows.research.conftest import HARBOUR, author, docs, model

__all__ = ["author", "docs", "model"]


def settled(app, run):
    """The run, once it has paused or ended."""
    return wait_until(lambda: (now := app.show_run(run.run)).status != "running" and now)


def harbour(app):
    return store_upload(app, [(name, text.encode()) for name, text in HARBOUR.items()])


def dying(app):
    """A server that dies after storing a transition, before it tells the queue."""
    return app.varied(hand_over=lambda run: None)


@pytest.fixture
def server(database, model):
    app = Rumbo()
    with running_queue(app) as hand_over:
        yield app.varied(hand_over=hand_over)


@pytest.fixture
def held_plans(author):
    """The model answers no request for a plan until this is set."""
    release = threading.Event()
    author.on("ReportPlan")(lambda request: release.wait(600) and None)
    yield release
    release.set()
