"""What the calendar stand-ins share: a loopback server that records its exchanges and can be made to fail."""

import json
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.standins.loopback import Loopback

TOKEN = "access-token-3f9a"


@dataclass
class Exchange:
    method: str
    path: str
    query: dict
    headers: object
    body: object
    status: int = 0
    reply: object = None
    staged: object = None


class StandIn(Loopback):
    """`answer` gives a status and JSON or bytes, and may add headers. `instead` may answer first."""

    def __init__(self, answer=None, tls=None):
        self.answer = answer or self.answer
        self.exchanges = []
        self.instead = lambda asked: None
        self.loses_reply = lambda asked: False
        standin = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                url, data = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                body = json.loads(data) if "json" in self.headers.get("Content-Type", "") else data.decode()
                asked = Exchange(self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, body)
                standin.exchanges.append(asked)
                asked.staged = standin.instead(asked)
                asked.status, reply, *headers = asked.staged or standin.answer(asked)
                data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                asked.reply = reply if isinstance(reply, bytes) else json.loads(data)
                if not standin.loses_reply(asked):
                    self.send_response(asked.status)
                    for name, value in {"Content-Length": len(data), **dict(*headers)}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(data)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_PROPFIND = do_REPORT = serve  # noqa: N815

        super().__init__(Handler, tls)

    def writes(self):
        return [each for each in self.exchanges if each.method in ("POST", "PUT", "PATCH", "DELETE")]
