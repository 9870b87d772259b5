"""A LANGSMITH_TRACING left on for another program sends nothing away."""

import subprocess
import sys
from http.server import BaseHTTPRequestHandler

from tests.assistant.scripted import call
from tests.standins.loopback import Loopback

ASK = """
from langchain_core.tracers.langchain import wait_for_all_tracers
from rumbo import Rumbo
print(Rumbo().ask("Find a slot").status)
wait_for_all_tracers()
"""


def test_neither_a_model_call_nor_a_subagent_is_traced(model, monkeypatch):
    heard = []

    class Collector(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

        def do_POST(self):
            self.do_GET()

    model.says(call("delegate", agent="scheduler", brief="Find a slot"), "None.", "There is none.")
    with Loopback(Collector) as collector:
        for name, value in {"TRACING": "true", "API_KEY": "stand-in", "ENDPOINT": collector.url}.items():
            monkeypatch.setenv(f"LANGSMITH_{name}", value)
        asked = subprocess.run([sys.executable, "-c", ASK], capture_output=True, text=True, check=True, timeout=120)
    assert (asked.stdout, heard) == ("done\n", [])
