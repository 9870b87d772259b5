"""From an address to a document: following redirects, and choosing a reader for what arrives."""

import mimetypes
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from httpx2 import URL, Response

from rumbo.errors import RumboError
from rumbo.sources.document import Document
from rumbo.sources.once import Once
from rumbo.sources.readers import is_readable, read_into
from rumbo.sources.readers.draft import Draft
from rumbo.sources.web.addresses import file_name, parse_url
from rumbo.sources.web.failures import WebError
from rumbo.sources.web.fetching import MAX_REDIRECTS, Fetcher, Visit

_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md"}
# What servers call a file whose kind they do not know.
_VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream", "text/plain")

Step = Document | Response | WebError


class Pages:
    """Each address is fetched and read once, also when several redirect to it."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._steps: Once[Step] = Once()

    def open(self, url: URL) -> tuple[str, Document]:
        """The address to cite, which follows permanent redirects only, and the document."""
        visit = Visit.to_page()
        cited = url
        for _ in range(MAX_REDIRECTS + 1):
            step = self._steps.get(str(url), partial(self._step, url, visit))
            if isinstance(step, WebError):
                raise step
            if isinstance(step, Document):
                return str(cited), step
            target = parse_url(step.headers["Location"], url)
            if cited == url and step.status_code in (301, 308):
                cited = target
            url = target
        raise WebError(
            "unreachable",
            f"The page redirects more than {MAX_REDIRECTS} times.",
            f"La página redirige más de {MAX_REDIRECTS} veces.",
        )

    def _step(self, url: URL, visit: Visit) -> Step:
        """A failure is returned as a new error, because a raised one would keep the page's bytes alive."""
        try:
            reply = self._fetcher.get(url, visit)
            if reply.has_redirect_location:
                return Response(reply.status_code, headers=reply.headers)
            return _read(reply.content, _name(url, reply), reply.charset_encoding)
        except WebError as error:
            return WebError(error.cause, error.reason.en, error.reason.es)
        except ValueError:  # From the parsers of headers and of robots.txt.
            return WebError(
                "unparsable",
                "The server's reply is malformed.",
                "La respuesta del servidor está mal formada.",
            )


def read_abstract(title: str, day: str | None, abstract: str) -> Document:
    return replace(_read(abstract.encode(), "abstract.txt", "utf-8"), title=title, date=day)


def _read(data: bytes, name: str, charset: str | None) -> Document:
    draft = Draft(name, charset)
    draft.keeps_links = True
    try:
        return read_into(draft, data)
    except RumboError as error:
        raise WebError("unparsable", error.text.en, error.text.es) from None


def _name(url: URL, reply: Response) -> str:
    """A file name whose suffix tells the format."""
    name = file_name(url)
    kind = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if reply.content.startswith(b"%PDF-"):
        suffix = ".pdf"
    elif kind in _VAGUE_TYPES and is_readable(name):
        return name
    else:
        suffix = _SUFFIXES.get(kind or "text/html") or mimetypes.guess_extension(kind) or PurePosixPath(name).suffix
    if not is_readable(f"page{suffix}"):
        raise WebError(
            "unparsable",
            f"Rumbo does not read this kind of file ({kind[:80]}).",
            f"Rumbo no lee este tipo de archivo ({kind[:80]}).",
        )
    return name if name.lower().endswith(suffix) else name + suffix
