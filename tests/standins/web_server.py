"""A small web on loopback: pages, and a search over them that answers as SearXNG does."""

import html
import json
import math
import mimetypes
import re
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from threading import Lock
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from rumbo.language.words import STOP_WORDS, words
from tests.standins.loopback import Loopback

PAGE_SIZE = 20


@dataclass
class Answer:
    """A dict body is sent as JSON. An iterator goes piece by piece; with no status, it is the whole reply."""

    body: str | bytes | dict | Iterable[bytes] = b""
    status: int | None = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


@dataclass
class Asked:
    method: str
    target: str
    path: str
    params: dict[str, str]
    headers: Message
    body: bytes
    time: float


class WebServer:
    """Serves `pages` by path. A page is HTML, bytes, an Answer, or a function from Asked to one of those.

    `queries` and `fetched` (paths, without robots.txt) record what was asked, and `requests` has it all.
    `fail` breaks the search or a page until `recover`; `search_delay` and `page_delay` slow them.
    """

    def __init__(self, pages, *, search_delay=0.0, page_delay=0.0, tls=None):
        self.pages = {f"/{path.lstrip('/')}": page for path, page in pages.items()}
        self.search_delay, self.page_delay = search_delay, page_delay
        self.queries, self.fetched, self.requests = [], [], []
        self.most_at_once = 0
        self._under_way = 0
        self._failures = {}
        self._indexed = {}
        self._lock = Lock()
        self._server = Loopback(_Handler, tls)
        self._server.web = self
        self.port = self._server.server_port

    def __enter__(self):
        self._server.__enter__()
        return self

    def __exit__(self, *_):
        self._server.__exit__()

    @property
    def environment(self):
        return {
            "RUMBO_SEARCH": "searxng",
            "RUMBO_SEARXNG_URL": f"http://127.0.0.1:{self.port}",
            "RUMBO_FETCH_ALLOW": f"127.0.0.1:{self.port}",
        }

    def url(self, path):
        return f"http://127.0.0.1:{self.port}/{quote(path.lstrip('/'), '/?=&%#')}"

    def fail(self, path="/search", status=500, *, times=math.inf, query=None):
        """Answers `status` to the path's next `times` requests; with `query`, to searches that have it."""
        self._failures[f"/{path.lstrip('/')}"] = [status, times, query]

    def recover(self):
        self._failures.clear()

    def answer(self, asked):
        searching = asked.path == "/search" and asked.path not in self.pages
        with self._lock:
            self.requests.append(asked)
            if searching and asked.params.get("pageno", "1") == "1":
                self.queries.append(asked.params.get("q", ""))
            elif not searching and asked.path != "/robots.txt":
                self.fetched.append(asked.path)
            failure = self._failures.get(asked.path)
            if failure and failure[1] > 0 and (failure[2] or "") in asked.params.get("q", ""):
                failure[1] -= 1
                return Answer(status=failure[0])
            self._under_way += 1
            self.most_at_once = max(self.most_at_once, self._under_way)
        try:
            page = self._search(asked) if searching else self.pages.get(asked.path, Answer(status=404))
            page = page(asked) if callable(page) else page
            answer = page if isinstance(page, Answer) else Answer(page)
            usual = self.search_delay if searching else self.page_delay * (asked.path != "/robots.txt")
            time.sleep(answer.delay + usual)
            return answer
        finally:
            with self._lock:
                self._under_way -= 1

    def _search(self, asked):
        if asked.params.get("format") != "json":
            return Answer(status=403)
        query = asked.params.get("q", "")
        wanted = set(words(re.sub(r"site:\S+", "", query))) - STOP_WORDS["en"] - STOP_WORDS["es"]
        index = {
            path: self._index(path, page)
            for path, page in list(self.pages.items())
            if isinstance(page, str | bytes) and path != "/robots.txt"
        }
        having = {word: sum(word in counts for _, _, counts in index.values()) for word in wanted}
        scores = {
            path: sum(
                math.log(1 + len(index) / having[word]) * counts[word] / (counts[word] + 1)
                for word in sorted(wanted & counts.keys())
            )
            for path, (_, _, counts) in index.items()
        }
        ranked = sorted((path for path in scores if scores[path]), key=lambda path: -scores[path])
        first = (int(asked.params.get("pageno", "1")) - 1) * PAGE_SIZE
        results = [
            {
                "url": self.url(path),
                "title": index[path][0],
                "content": max(index[path][1], key=lambda line: len(wanted.intersection(words(line))))[:300],
                "engine": "stand-in",
                "publishedDate": None,
            }
            for path in ranked[first : first + PAGE_SIZE]
        ]
        return {"query": query, "results": results, "answers": [], "unresponsive_engines": []}

    def _index(self, path, page):
        """A page's title, sentences and word counts. One made of bytes is found by the words of its path."""
        if (path, page) not in self._indexed:
            markup = page if isinstance(page, str) else path
            title = re.search(r"<(?:title|h1)[^>]*>([^<]*)", markup)
            text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
            name = html.unescape(title[1]) if title else path
            self._indexed[path, page] = (name, re.split(r"(?<=[.!?]) ", text), Counter(words(text)))
        return self._indexed[path, page]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        params = dict(parse_qsl(parts.query))
        asked = Asked(self.command, self.path, unquote(parts.path), params, self.headers, body, time.monotonic())
        answer = self.server.web.answer(asked)
        with suppress(OSError):  # The client may have given up.
            self._send(answer, mimetypes.guess_type(asked.path)[0])

    def do_POST(self):
        self.do_GET()

    def do_CONNECT(self):
        self.do_GET()

    def _send(self, answer, kind):
        body = answer.body
        if isinstance(body, dict):
            body, kind = json.dumps(body).encode(), "application/json"
        elif isinstance(body, str):
            body, kind = body.encode(), f"{kind or 'text/html'}; charset=utf-8"
        headers = {"Content-Type": kind or "text/html"}
        if isinstance(body, bytes):
            headers["Content-Length"], body = str(len(body)), [body]
        if answer.status:
            self.send_response_only(answer.status)
            for name, value in ({"Date": self.date_time_string()} | headers | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
        for piece in body:
            self.wfile.write(piece)
