"""Reaching each kind of calendar: the first time, to see that it is there, and at each sync."""

import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from httpx2 import BaseTransport, DigestAuth

from rumbo.exchange.sync import google, graph, signing_in
from rumbo.exchange.sync.caldav import CalDav
from rumbo.exchange.sync.feed import Feed
from rumbo.exchange.sync.http import Server
from rumbo.exchange.sync.links import Calendar, calendar_id
from rumbo.exchange.sync.remote import Source
from rumbo.exchange.sync.secrets import keep_secret, read_secret
from rumbo.exchange.sync.vendor_events import understood
from rumbo.exchange.sync.webdav import find_calendar
from rumbo.settings import Settings
from rumbo.store.failures import damaged


class Found(NamedTuple):
    """`identity` tells this calendar from every other of its kind. Only `address` and `title` may be shown."""

    identity: str
    address: str
    title: str
    secret: str


def find_caldav(address: str, user: str, password: str, name: str | None, transport: BaseTransport | None) -> Found:
    with closing(_with_password(address, user, password, transport)) as server:
        url, title = find_calendar(server, name)
    return Found(f"{user} {url}", url, title, password)


def find_feed(address: str, zone: ZoneInfo, transport: BaseTransport | None) -> Found:
    address = re.sub(r"(?i)^webcals?://", "https://", address)
    with closing(Server(address, None, transport=transport)) as server:
        return Found(address, server.url.host, Feed(server, zone).title() or server.url.host, address)


def find_google(calendar: str, secret: str, zone: ZoneInfo) -> Found:
    with closing(Server(google.API, signing_in.google_bearer(secret))) as server, understood(server):
        title = google.Google(server, calendar, zone).title()
    # Every account has a "primary", whose title is its e-mail address unless the user changed it.
    return Found(f"primary {title}" if calendar == "primary" else calendar, calendar, title, secret)


def find_microsoft(secret: str, zone: ZoneInfo, now: datetime) -> Found:
    secrets = [secret]
    with closing(Server(graph.API, signing_in.microsoft_bearer(secret, secrets.append))) as server, understood(server):
        identity, title = graph.Graph(server, zone, now).identity()
    return Found(identity, "primary", title, secrets[-1])


@contextmanager
def reaching(
    calendar: Calendar, settings: Settings, now: datetime, email: str, transport: BaseTransport | None
) -> Iterator[tuple[Source, Server]]:
    """The source is a `Provider` too, unless it is a published address."""
    secret, zone = read_secret(settings, calendar.id), settings.zone
    source: Source
    if calendar.kind == "caldav":
        if calendar.id != calendar_id(calendar.person, "caldav", f"{calendar.user} {calendar.address}"):
            raise damaged(ValueError(calendar.name))  # The password was not given for this address.
        server = _with_password(calendar.address, calendar.user, secret, transport)
        source = CalDav(server, zone, now, email or (calendar.user if "@" in calendar.user else ""))
    elif calendar.kind == "google":
        server = Server(google.API, signing_in.google_bearer(secret))
        source = google.Google(server, calendar.address, zone)
    elif calendar.kind == "microsoft":
        server = Server(graph.API, signing_in.microsoft_bearer(secret, partial(keep_secret, settings, calendar.id)))
        source = graph.Graph(server, zone, now)
    else:
        server = Server(secret, None, transport=transport)
        source = Feed(server, zone)
    with closing(server):
        yield source, server


def _with_password(address: str, user: str, password: str, transport: BaseTransport | None) -> Server:
    basic = f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"
    return Server(address, lambda: basic, DigestAuth(user, password), transport)
