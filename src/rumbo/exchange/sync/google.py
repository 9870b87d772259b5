"""Google Calendar, by its REST API (v3). An entry's `raw` holds the event and its exceptions, by id."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import partial
from urllib.parse import quote
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.exchange.ical.entries import CalendarEntry, changed_fields, differences, falls_on, overlay, with_exceptions
from rumbo.exchange.ical.properties import Component, named_zone
from rumbo.exchange.ical.writing import exclude, new_component, on_its_clock, revise
from rumbo.exchange.sync.http import Server, unexpected
from rumbo.exchange.sync.remote import Remote, RemoteChanges, changed_meanwhile, mark_of, not_yours
from rumbo.exchange.sync.vendor_events import Json, component, entry_from
from rumbo.messages import Message
from rumbo.project.records import Event
from rumbo.project.recurrence import instant_of, midnight, wall_clock
from rumbo.project.series import is_series

API = "https://www.googleapis.com/calendar/v3/"
_TEXTS = {"name": "summary", "description": "description", "place": "location", "status": "status"}
# Guests already invited hear of changes, as they would from Google Calendar itself.
_TELL_GUESTS = {"sendUpdates": "all"}


class Google:
    def __init__(self, server: Server, calendar: str, zone: ZoneInfo) -> None:
        self._server, self._zone = server, zone
        self._events = f"calendars/{quote(calendar, safe='')}/events"

    def title(self) -> str:
        return str(self._server.read("GET", self._events, params={"maxResults": 1}).json()["summary"])

    def changes(self, cursor: str | None, known: Mapping[str, Remote]) -> RemoteChanges:
        query: Json = {"maxResults": 2500, "showDeleted": True} | ({"syncToken": cursor} if cursor else {})
        families: dict[str, Json] = defaultdict(dict)
        pages = set()
        while True:
            reply = self._server.read("GET", self._events, params=query, also=[410] if cursor else [])
            if reply.status == 410:
                return self.changes(None, known)
            page = reply.json()
            for item in page.get("items", []):
                families[item.get("recurringEventId", item["id"])][item["id"]] = item
            if "nextPageToken" not in page:
                break
            if page["nextPageToken"] in pages:
                raise unexpected(self._server.url.host)
            pages.add(page["nextPageToken"])
            query["pageToken"] = page["nextPageToken"]
        listing = RemoteChanges(page["nextSyncToken"], present=None if cursor else set(families))
        for key, items in families.items():
            earlier = json.loads(known[key].raw) if cursor and key in known else {}
            listing.add(key, partial(self._remote, key, earlier | items, listing.remarks))
        return listing

    def create(self, uid: str, entry: CalendarEntry) -> Remote:
        key, plain = mark_of(uid), with_exceptions(entry.main, {})
        body = _body(None, entry.main) | ({"recurrence": _recurrence(entry, set())} if is_series(entry.main) else {})
        reply = self._server.write("POST", self._events, json=body | {"id": key}, also=[409])
        item = reply.json()
        if reply.status == 409:  # A deleted event keeps its id, and can be brought back.
            taken = self._server.write("GET", self._address(key)).json()
            if taken["status"] != "cancelled":
                raise changed_meanwhile()
            item = self._patch(taken, {"recurrence": [], "attendees": []} | body)
        remote = self._written(key, {key: item})
        return self.update(remote, overlay(remote.entry, entry, differences(plain, entry))) if entry.edits else remote

    def update(self, remote: Remote, entry: CalendarEntry) -> Remote:
        key, items, old = remote.key, json.loads(remote.raw), remote.entry
        parts, before, after = differences(old, entry), old.exceptions(), entry.exceptions()
        instances = dict(self._exceptions(key, items, old.main))
        if key not in items and parts & {"time", "rule"}:
            raise not_yours()
        if "time" in parts:  # The occurrences will be new ones.
            items, instances, parts, before = {key: items[key]}, {}, {*parts, *after}, {}
        # Known exceptions go first, while their versions hold: a change to the series may renew them.
        for wall in sorted(wall for wall in instances if wall in parts and is_series(entry.main)):
            event = after.get(wall, entry.regular(wall))
            body = _body(before.get(wall), event) if event else {"status": "cancelled"}
            if body:
                items[instances[wall]["id"]] = self._patch(instances[wall], body)
        if key in items and (body := _series_body(old, entry, items[key], set(instances))):
            if any(wall in parts for wall in instances):
                items[key] = self._unchanged(key, items[key])
            items[key] = self._patch(items[key], body)
        for wall, event in sorted(after.items()):
            if event and wall in parts and wall not in instances:
                instance = self._instance(key, entry.main, wall)
                was = None if instance.get("status") == "cancelled" else entry.regular(wall)
                items[instance["id"]] = self._patch(instance, _body(was, event) or {"status": event.status})
        return self._written(key, items)

    def invite(self, remote: Remote, added: Sequence[str], dropped: Sequence[str]) -> Remote:
        items = json.loads(remote.raw)
        item = self._server.write("GET", self._address(remote.key)).json()
        guests = [each for each in item.get("attendees", []) if each.get("email", "").lower() not in dropped]
        there = {each.get("email", "").lower() for each in guests}
        guests += [{"email": email} for email in added if email not in there]
        return self._written(remote.key, items | {remote.key: self._patch(item, {"attendees": guests})})

    def delete(self, remote: Remote) -> None:
        items = json.loads(remote.raw)
        for item in [items[remote.key]] if remote.key in items else items.values():
            address, condition = self._address(item["id"]), {"If-Match": item["etag"]}
            self._server.write("DELETE", address, params=_TELL_GUESTS, headers=condition, also=(404, 410))

    def _address(self, id_: str) -> str:
        return f"{self._events}/{quote(id_, safe='')}"

    def _patch(self, item: Json, body: Json) -> Json:
        address, condition = self._address(item["id"]), {"If-Match": item["etag"]}
        return self._server.write("PATCH", address, params=_TELL_GUESTS, headers=condition, json=body).json()

    def _unchanged(self, key: str, item: Json) -> Json:
        """The series' present version, which editing an occurrence may renew, if it still says the same."""
        fresh = self._server.write("GET", self._address(key)).json()
        if differences(self._written(key, {key: item}).entry, self._written(key, {key: fresh}).entry):
            raise changed_meanwhile()
        return fresh

    def _instance(self, key: str, series: Event, wall: datetime) -> Json:
        query = {"originalStart": on_its_clock(series, instant_of(series, wall)).isoformat(), "showDeleted": True}
        found = self._server.write("GET", f"{self._address(key)}/instances", params=query).json().get("items")
        if not found:
            raise changed_meanwhile()
        return dict(found[0])

    def _exceptions(self, key: str, items: Json, series: Event) -> Iterator[tuple[datetime, Json]]:
        for item in (item for id_, item in items.items() if id_ != key):
            due = self._moment(item["originalStartTime"])
            yield wall_clock(series, due) if isinstance(due, datetime) else midnight(due, None), item

    def _written(self, key: str, items: Json) -> Remote:
        if (remote := self._remote(key, items, [])) is None:
            raise changed_meanwhile()
        return remote

    def _remote(self, key: str, items: Json, remarks: list[Message]) -> Remote | None:
        main = items.get(key)
        deciding = [main] if main else items.values()
        if all(each.get("status") == "cancelled" or each.get("eventType") == "workingLocation" for each in deciding):
            return None
        if main and len(items) > 1 and (alone := entry_from([self._component(main)], self._zone, [])):
            # Exceptions outlive the occurrences that they were for, when a series is moved or cut.
            placed = (item for wall, item in self._exceptions(key, items, alone.main) if falls_on(alone.main, wall))
            items = {item["id"]: item for item in (main, *placed)}
        entry = entry_from([self._component(item) for item in items.values()], self._zone, remarks)
        if entry is None:
            return None
        return Remote(key, main["etag"] if main else "", key, json.dumps(items), entry)

    def _component(self, item: Json) -> Component:
        attendees, organiser = item.get("attendees", []), item.get("organizer", {})
        declined = any(each.get("self") and each.get("responseStatus") == "declined" for each in attendees)
        times = {"DTSTART": "start", "DTEND": "end", "RECURRENCE-ID": "originalStartTime"}
        values: Json = {name: self._moment(item[field]) for name, field in times.items() if field in item}
        values |= {name.upper(): item.get(name) for name in _TEXTS.values()}
        values |= {"TRANSP": "TRANSPARENT" if declined else item.get("transparency")}
        chair = None if organiser.get("self") else organiser.get("email")
        return component(values, item.get("recurrence") or [], chair, (each.get("email") for each in attendees))

    def _moment(self, time: Json) -> date:
        if time.get("date"):
            return date.fromisoformat(time["date"])
        zone, moment = named_zone(time.get("timeZone") or "") or self._zone, datetime.fromisoformat(time["dateTime"])
        local = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        return local.astimezone(UTC) if local.fold else local


def _body(old: Event | None, new: Event) -> Json:
    changed = changed_fields(old, new)
    body: Json = {name: getattr(new, field) for field, name in _TEXTS.items() if field in changed}
    if "busy" in changed:
        body["transparency"] = "opaque" if new.busy else "transparent"
    for edge in ("start", "end") if "time" in changed else ():
        text = on_its_clock(new, getattr(new, edge)).isoformat()
        time = {"date": text} if new.all_day else {"dateTime": text, "timeZone": new.zone}
        body[edge] = dict.fromkeys(("date", "dateTime", "timeZone")) | time  # A patch keeps what is not null.
    return body


def _series_body(old: CalendarEntry, new: CalendarEntry, item: Json, exceptions: set[datetime]) -> Json:
    body, held = _body(old.main, new.main), {instant_of(new.main, wall) for wall in exceptions}
    if (lines := _recurrence(new, held)) != _recurrence(old, held):
        body["recurrence"] = lines and lines + [each for each in item.get("recurrence", []) if "EXRULE" in each]
    return body


def _recurrence(entry: CalendarEntry, cancelled: set[datetime]) -> list[str]:
    """An occurrence that Google holds as a `cancelled` exception needs no EXDATE."""
    event = new_component("VEVENT", "", entry.main.start)
    revise(event, None, entry.main)
    exclude(event, replace(entry, main=replace(entry.main, skipped=tuple(set(entry.main.skipped) - cancelled))))
    return [str(line) for line in event.content_lines() if line.startswith(("RRULE", "RDATE", "EXDATE"))]
