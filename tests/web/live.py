"""Rumbo's server for tests, in a thread or in a process of its own."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Event, Thread

import httpx2

from rumbo.operations.accounts import accounts
from rumbo.operations.runs.queue import running_queue
from rumbo.web.application import create_app
from rumbo.web.server import Server, bind
from tests.waiting import wait_until


class Client(httpx2.Client):
    def call(self, command, revision="*", /, **arguments):
        """`call("task add", title="Ship")` gives the response."""
        headers = {"If-Match": revision} if revision else {}
        return self.post("/api/" + command.replace(" ", "/"), json=arguments, headers=headers)

    def upload(self, files):
        """Takes {name: content}, and gives the reference."""
        answer = self.post("/api/uploads", files=[("files", each) for each in files.items()])
        assert answer.status_code == 201, answer.text
        return answer.json()["upload"]

    def settled(self, run, every=0.05):
        """The run, once it has paused or ended."""
        return wait_until(
            lambda: (shown := self.call("runs show", run=run).json())["status"] != "running" and shown, every
        )


def client_of(url, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)


class Live:
    def __init__(self, workspace, application, url, stack):
        self.workspace, self.application, self.url, self._stack = workspace, application, url, stack

    def token(self, name="owner", role="member", **account):
        """The account is made if there is none of that name."""
        if name in [each.name for each in accounts.list_accounts(self.workspace)]:
            return accounts.add_token(self.workspace, name).token
        return accounts.add_account(self.workspace, name, role=role, **account).token

    def client(self, name="owner", role="member", **account):
        """With no name, it has no token."""
        return self._stack.enter_context(client_of(self.url, name and self.token(name, role, **account)))


@contextmanager
def serving(workspace, queued=False):
    workspace, started = workspace.varied(), Event()
    with ExitStack() as stack:
        listener = stack.enter_context(bind("127.0.0.1", 0))
        if queued:
            # The queue refuses to start in a thread with an event loop, which Playwright leaves in this one.
            aside, queue = stack.enter_context(ThreadPoolExecutor(1)), ExitStack()
            stack.callback(lambda: aside.submit(queue.close).result())
            workspace.hand_over = aside.submit(queue.enter_context, running_queue(workspace)).result()
        application = create_app(workspace)
        server = Server(application, started.set)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        assert started.wait(60)
        stack.callback(thread.join, 30)
        stack.callback(setattr, server, "should_exit", True)
        yield Live(workspace, application, f"http://127.0.0.1:{listener.getsockname()[1]}", stack)


@contextmanager
def served(stop=signal.SIGTERM):
    """What `rumbo serve --json` prints, and its pid. Unless it is killed, it must end cleanly and print no more."""
    command = [sys.executable, "-m", "rumbo", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield json.loads(process.stdout.readline()) | {"pid": process.pid}
        finally:
            process.send_signal(stop)
            rest, _ = process.communicate(timeout=120)
    assert stop == signal.SIGKILL or (process.returncode, rest) == (0, ""), rest
