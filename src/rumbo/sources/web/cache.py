"""Pages kept on disk between runs. A cache that cannot be read or written is only slower."""

import os
import re
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from hashlib import sha256
from pathlib import Path
from threading import Lock
from time import time

import msgspec
from httpx2 import Request, Response

from rumbo.atomic_write import save_file
from rumbo.errors import RumboError
from rumbo.settings import Settings

MAX_BYTES = 256 * 2**20
_LONGEST_FRESH = 3600
_KEPT_HEADERS = (b"content-type", b"etag", b"last-modified", b"cache-control", b"vary")


class CachedReply(msgspec.Struct):
    """`age` is how old the reply already was when it was `checked`."""

    headers: list[tuple[bytes, bytes]]
    body: bytes
    checked: float
    age: float

    def reply(self) -> Response:
        return Response(200, headers=self.headers, content=self.body)

    @property
    def is_fresh(self) -> bool:
        headers = self.reply().headers
        control = headers.get("Cache-Control", "").lower()
        lifetime = re.search(r"\bmax-age=(\d+)", control)
        if not lifetime or "no-cache" in control or "*" in headers.get("Vary", ""):
            return False
        return 0 <= time() - self.checked < min(float(lifetime[1]) - self.age, _LONGEST_FRESH)

    def conditions(self) -> dict[bytes, bytes]:
        """The headers that ask for the page only if it has changed."""
        asking = {b"etag": b"If-None-Match", b"last-modified": b"If-Modified-Since"}
        return {asking[name]: value for name, value in self.headers if name in asking}


class PageCache:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = Lock()
        self._room = 0

    def load(self, request: Request) -> CachedReply | None:
        try:
            path = self._path(request)
            stored = msgspec.msgpack.decode(path.read_bytes(), type=CachedReply)
            os.utime(path)
        except (OSError, RumboError, msgspec.DecodeError):
            return None
        return stored

    def save(self, request: Request, reply: Response, confirmed: CachedReply | None = None) -> None:
        """Keeps a 200, or renews the copy that a 304 has `confirmed`."""
        headers = [(name.lower(), value) for name, value in reply.headers.raw if name.lower() in _KEPT_HEADERS]
        if confirmed:
            headers += [(name, value) for name, value in confirmed.headers if name not in dict(headers)]
        stored = CachedReply(headers, confirmed.body if confirmed else reply.content, time(), _age(reply))
        with suppress(OSError, RumboError):
            path = self._path(request)
            forbidden = "no-store" in reply.headers.get("Cache-Control", "").lower()
            if forbidden or not (stored.is_fresh or stored.conditions()):
                path.unlink(missing_ok=True)
                return
            content = msgspec.msgpack.encode(stored)
            save_file(path, content)
            with self._lock:
                self._room -= len(content)
                if self._room < 0:
                    self._room = MAX_BYTES - _evict(path.parent)

    def _path(self, request: Request) -> Path:
        # A site may answer in the language that was asked for.
        key = f"{request.url} {request.headers['Accept-Language']}"
        return self._settings.folder("pages") / sha256(key.encode()).hexdigest()


def _age(reply: Response) -> float:
    """The greater of what the caches on its way declare and what its date shows (RFC 9111, 4.2.3)."""
    declared = re.match(r"[0-9]+", reply.headers.get("Age", ""))
    apparent = 0.0
    with suppress(ValueError, OverflowError):
        apparent = time() - parsedate_to_datetime(reply.headers.get("Date", "")).replace(tzinfo=UTC).timestamp()
    return max(float(declared[0]) if declared else 0, apparent)


def _evict(folder: Path) -> int:
    """Keeps the most recently used pages, leaving a tenth of the room free. Returns their size."""
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    kept = 0
    for _, size, path in sorted(files, reverse=True):
        if kept + size <= MAX_BYTES * 0.9:
            kept += size
        else:
            path.unlink(missing_ok=True)
    return kept
