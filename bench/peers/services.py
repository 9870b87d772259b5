"""The model, the search engine and the sites, on loopback. Every token is counted here, by one rule."""

import json
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from urllib.parse import parse_qs, urlsplit

from bench.peers.stand_in import StandIn, text_of
from rumbo.language.tokens import estimate_tokens

MODEL_SECONDS, TOKENS_IN_A_SECOND, TOKENS_OUT_A_SECOND = 0.5, 10_000, 80
SEARCH_SECONDS, PAGE_SECONDS = 1.0, 0.3
SITES = 20


@dataclass
class Bill:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self):
        return self.input_tokens + self.output_tokens


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, kind, content = answer(self.path, body and json.loads(body))
                with suppress(ConnectionError):  # The caller may have been killed.
                    self.send_response(status)
                    self.send_header("Content-Type", kind)
                    self.end_headers()
                    self.wfile.write(content)

            do_POST = do_GET  # noqa: N815

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        Thread(target=self.serve_forever, daemon=True).start()


class Services:
    """OpenAI's chat, Tavily's and SearXNG's search, and the pages."""

    def __init__(self, world):
        self.bill = Bill()
        self._world, self._model, self._lock = world, StandIn(world), Lock()
        self.url = f"http://{_Server(self._answer).address}"
        self.sites = [_Server(self._page).address for _ in range(SITES)]

    def _answer(self, path, body):
        if path.endswith("/chat/completions"):
            return self._chat(body)
        if path.endswith("/models"):
            return _json({"data": []})
        if not urlsplit(path).path.endswith("/search"):
            return 404, "text/plain", b"Not found"
        query = body["query"] if body else parse_qs(urlsplit(path).query)["q"][0]
        limit, whole = (body.get("max_results", 5), bool(body.get("include_raw_content"))) if body else (10, False)
        return _json({"query": query, "results": self._search(query, limit, whole)})

    def _chat(self, request):
        began, answer = time.monotonic(), self._model.reply(request)
        content = answer if isinstance(answer, str) else compact(answer)
        shapes = [request[key] for key in ("tools", "response_format") if key in request]
        read = estimate_tokens(text_of(request["messages"]) + "".join(map(compact, shapes)))
        written = estimate_tokens(content)
        with self._lock:
            self.bill.calls += 1
            self.bill.input_tokens += read
            self.bill.output_tokens += written
        _wait(began + MODEL_SECONDS + read / TOKENS_IN_A_SECOND + written / TOKENS_OUT_A_SECOND)
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        reply = {"id": "reply", "created": 0, "model": request["model"], "object": "chat.completion"}
        return _json(reply | {"choices": [choice], "usage": usage})

    def _search(self, query, limit, whole):
        began, world = time.monotonic(), self._world
        results = [
            {
                "url": f"http://{self.sites[zlib.crc32(path.encode()) % SITES]}/{path}",
                "title": world.pages[path].title,
                "content": world.snippet(path, query),
                "raw_content": world.texts[path] if whole else None,
            }
            for path in world.search(query, limit)
        ]
        _wait(began + SEARCH_SECONDS)
        return results

    def _page(self, path, _):
        time.sleep(PAGE_SECONDS)
        html = self._world.html.get(path.lstrip("/"))
        return (200, "text/html; charset=utf-8", html) if html else (404, "text/plain", b"Not found")


def _wait(until):
    time.sleep(max(0, until - time.monotonic()))


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _json(value):
    return 200, "application/json", json.dumps(value).encode()
