"""WebDAV's questions and answers (RFC 4918), and finding a calendar from a server's address (RFC 6764)."""

from collections.abc import Collection
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from lxml import etree

from rumbo.errors import RumboError
from rumbo.exchange.sync.http import Reply, Server, unexpected
from rumbo.messages import quoted
from rumbo.project.names import name_key
from rumbo.project.wording import listed

_NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_SIGNPOSTS = ("c:calendar-home-set", "d:current-user-principal")
_TRAITS = "<d:resourcetype/><d:displayname/><c:supported-calendar-component-set/>"
_NOT_HERE = (404, 405, 501)
# The web site at a server's own address may forbid a method that it does not know.
_NOT_WEBDAV_AT_ALL = (*_NOT_HERE, 400, 403)


class Answer(NamedTuple):
    """What a multistatus reply says of one resource. `path` is spelled one way, whatever the server's."""

    path: str
    status: int
    element: Any

    def text(self, name: str) -> str:
        return next(filter(None, (each.strip() for each in self.select(f"{name}/text()"))), "")

    def select(self, path: str) -> list[Any]:
        return list(self.element.xpath(f"d:propstat/d:prop/{path}", namespaces=_NAMESPACES))


def ask(server: Server, root: str, inner: str, depth: str, address: str = "", also: Collection[int] = ()) -> Reply:
    spaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
    body = f'<?xml version="1.0" encoding="utf-8"?><{root} {spaces}>{inner}</{root}>'
    headers = {"Depth": depth, "Content-Type": "application/xml; charset=utf-8"}
    method = "PROPFIND" if root == "d:propfind" else "REPORT"
    return server.read(method, address, content=body.encode(), headers=headers, also=also)


def answers(reply: Reply) -> tuple[list[Answer], str]:
    """Also the sync token, if the reply has one."""
    try:
        root = etree.fromstring(reply.body, etree.XMLParser(resolve_entities=False, no_network=True))
        found = [
            Answer(path_of(each.findtext("{DAV:}href")), int(each.findtext("{DAV:}status", "- 200").split()[1]), each)
            for each in root.iterfind("{DAV:}response")
        ]
    except (etree.XMLSyntaxError, ValueError, IndexError, AttributeError):
        raise unexpected(reply.url.host) from None
    if root.tag != "{DAV:}multistatus":
        raise unexpected(reply.url.host)
    return found, root.findtext("{DAV:}sync-token", "").strip()


def path_of(href: str) -> str:
    return "/".join(quote(unquote(step), safe="@") for step in urlsplit(href.strip()).path.split("/"))


def find_calendar(server: Server, name: str | None) -> tuple[str, str]:
    """The address and title of the calendar at the server's address, or of the account's one of that name."""
    found = _calendars_from(server, "", _NOT_WEBDAV_AT_ALL) or _calendars_from(server, "/.well-known/caldav", _NOT_HERE)
    named = {url: title for url, title in found.items() if name and name_key(title) == name_key(name)}
    if len(chosen := named or found) == 1:
        return next(iter(chosen.items()))
    if not found:
        raise RumboError(
            "unknown_calendar",
            f"No calendar of events was found at that address of {server.url.host}. Check the address and --user.",
            f"No hay ningún calendario de eventos en esa dirección de {server.url.host}. Revísala, y también --user.",
        )
    titles = listed([quoted(title) for title in found.values()])
    raise RumboError(
        "ambiguous_name",
        f"That account has several calendars: {titles.en}. Choose one with --name, or give its own address.",
        f"Esa cuenta tiene varios calendarios: {titles.es}. Elige uno con --name o indica su propia dirección.",
        details={"candidates": [{"name": title, "address": url} for url, title in found.items()]},
    )


def _calendars_from(server: Server, address: str, misses: Collection[int]) -> dict[str, str]:
    """From wherever it starts, by way of the user's principal, to the collection that holds their calendars."""
    wanted = f"<d:prop>{_TRAITS}{''.join(f'<{name}/>' for name in _SIGNPOSTS)}</d:prop>"
    depth = "0"
    for _ in range(3):
        reply = ask(server, "d:propfind", wanted, depth, address, also=misses)
        found = answers(reply)[0] if reply.status == 207 else []
        calendars = {
            str(reply.url.join(each.path.rstrip("/") + "/")): each.text("d:displayname")
            or unquote(each.path.rstrip("/").rpartition("/")[2])
            for each in found
            if each.select("d:resourcetype/c:calendar")
            if "VEVENT" in (each.select("c:supported-calendar-component-set/c:comp/@name") or ["VEVENT"])
        }
        if calendars or depth == "1" or not found:
            return calendars
        home, principal = (found[0].text(f"{name}/d:href") for name in _SIGNPOSTS)
        address, depth = home or principal or str(reply.url), "0" if principal and not home else "1"
    return {}
