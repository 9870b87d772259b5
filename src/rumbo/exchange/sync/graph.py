"""An Outlook calendar, by Microsoft Graph (v1.0).

Its delta lists occurrences and not series, so a change to one is taken as a sign to read its series whole.
"""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.exchange.ical.entries import CalendarEntry, changed_fields, differences, overlay, with_exceptions
from rumbo.exchange.ical.properties import Component, named_zone
from rumbo.exchange.sync.http import Server, failure, unexpected
from rumbo.exchange.sync.remote import Refused, Remote, RemoteChanges, changed_meanwhile, mark_of
from rumbo.exchange.sync.vendor_events import Json, component, entry_from
from rumbo.messages import Message
from rumbo.project.records import Event
from rumbo.project.recurrence import FOREVER, extent, instant_of, rule_parts, rule_starts, wall_clock, write_rule
from rumbo.project.workdays import ONE_DAY

_DAYS = {day[:2].upper(): day for day in "monday tuesday wednesday thursday friday saturday sunday".split()}  # noqa: SIM905
_RANKS = {1: "first", 2: "second", 3: "third", 4: "fourth", -1: "last"}
_SHORTEST_MONTH = 28
_COMPARED = 400


def rule_from(recurrence: Json) -> str:
    pattern, reach = recurrence["pattern"], recurrence["range"]
    kind = pattern["type"]
    parts = {"FREQ": re.sub("absolute|relative", "", kind).upper(), "INTERVAL": str(pattern["interval"])}
    days = ",".join(day[:2].upper() for day in pattern.get("daysOfWeek") or [])
    if kind == "weekly":
        parts |= {"BYDAY": days, "WKST": (pattern.get("firstDayOfWeek") or "sunday")[:2].upper()}
    if kind.endswith("Yearly"):
        parts["BYMONTH"] = str(pattern["month"])
    if kind.startswith("relative"):
        rank = next(number for number, name in _RANKS.items() if name == (pattern.get("index") or "first"))
        parts |= {"BYDAY": days, "BYSETPOS": str(rank)} if "," in days else {"BYDAY": f"{rank}{days}"}
    if kind.startswith("absolute"):
        # In a month that lacks the day, Outlook takes the last one.
        day = pattern["dayOfMonth"]
        late = {"BYMONTHDAY": ",".join(map(str, range(_SHORTEST_MONTH, day + 1))), "BYSETPOS": "-1"}
        parts |= late if day > _SHORTEST_MONTH else {"BYMONTHDAY": str(day)}
    if reach["type"] == "numbered":
        parts["COUNT"] = str(reach["numberOfOccurrences"])
    elif reach["type"] == "endDate":
        parts["UNTIL"] = reach["endDate"].replace("-", "")
    return write_rule(parts)


def recurrence_from(series: Event) -> Json | None:
    """Refuses a series that Outlook would repeat on other days than Rumbo."""
    if not series.repeat and not series.extra:
        return None
    parts, start = rule_parts(series.repeat or ""), wall_clock(series, series.start)
    reach: Json = {"type": "noEnd", "startDate": str(start.date()), "recurrenceTimeZone": series.zone}
    if "COUNT" in parts:
        reach |= {"type": "numbered", "numberOfOccurrences": int(parts["COUNT"])}
    elif "UNTIL" in parts:
        last = max(rule_starts(series, series.start, FOREVER))
        reach |= {"type": "endDate", "endDate": str(last.astimezone(ZoneInfo(series.zone)).date())}
    if pattern := None if series.extra else _pattern(parts, start):
        recurrence = {"pattern": pattern, "range": reach}
        if _first_starts(series, rule_from(recurrence)) == _first_starts(series, series.repeat):
            return recurrence
    raise Refused("Outlook has no way to repeat it on those days", "Outlook no tiene forma de repetirlo en esos días")


def _pattern(parts: dict[str, str], start: datetime) -> Json | None:
    """The nearest pattern, which the caller checks."""
    frequency = parts["FREQ"].lower()
    codes = re.findall(r"([+-]?\d*)([A-Z]{2})", parts.get("BYDAY", ""))
    days = [_DAYS[code] for _, code in codes]
    pattern: Json = {"interval": int(parts.get("INTERVAL", 1))}
    if frequency == "weekly" or (frequency == "daily" and days):
        days = days or [list(_DAYS.values())[start.weekday()]]
        return pattern | {"type": "weekly", "daysOfWeek": days, "firstDayOfWeek": _DAYS[parts.get("WKST", "MO")]}
    if frequency not in ("monthly", "yearly"):
        return pattern | {"type": "daily"}
    pattern |= {"month": start.month} if frequency == "yearly" else {}
    if days:
        rank = _RANKS.get(int(codes[0][0] or parts.get("BYSETPOS", "0").split(",")[0]))
        return pattern | {"type": f"relative{frequency.title()}", "daysOfWeek": days, "index": rank} if rank else None
    day = int(parts.get("BYMONTHDAY", str(start.day)).split(",")[-1])
    return pattern | {"type": f"absolute{frequency.title()}", "dayOfMonth": 31 if day < 0 else day}


def _first_starts(series: Event, rule: str | None) -> list[datetime]:
    return list(islice(rule_starts(replace(series, repeat=rule), series.start, FOREVER), _COMPARED))


API = "https://graph.microsoft.com/v1.0/"
_PAST, _FUTURE, _WINDOW_LIFE = timedelta(days=90), timedelta(days=3 * 365), timedelta(days=30)
_PREFER = {"Prefer": 'IdType="ImmutableId", outlook.timezone="UTC", outlook.body-content-type="text"'}
# An expired link may come with any status of the 400s, and one of these codes.
_LAPSED = ("syncstate", "resync")
_FIELDS = (
    "id,type,subject,body,location,start,end,isAllDay,isCancelled,showAs,isOrganizer,organizer,attendees,"
    "isOnlineMeeting,originalStart,originalStartTimeZone,recurrence,transactionId"
)
_WHOLE = {
    "$select": f"{_FIELDS},cancelledOccurrences,exceptionOccurrences",
    "$expand": f"exceptionOccurrences($select={_FIELDS})",
}


class _Delta(NamedTuple):
    items: dict[str, Json]
    link: str


class Graph:
    """Its cursor is the day on which the window was set, and the link to the next delta."""

    def __init__(self, server: Server, zone: ZoneInfo, now: datetime) -> None:
        self._server, self._zone, self._now = server, zone, now.astimezone(UTC)

    def identity(self) -> tuple[str, str]:
        calendar = self._server.read("GET", "me/calendar", headers=_PREFER).json()
        return calendar["id"], calendar["name"]

    def changes(self, cursor: str | None, known: Mapping[str, Remote]) -> RemoteChanges:
        set_on, _, link = (cursor or "").partition(" ")
        current = link and self._now.date() - date.fromisoformat(set_on) < _WINDOW_LIFE
        if delta := self._delta(link) if current else None:
            removed = {id_ for id_, item in delta.items.items() if "@removed" in item}
            series = {key for key, each in known.items() if each.entry.main.repeat}
            # An unknown id may be an occurrence of any series.
            doubted = (removed & known.keys()) | (series if removed - known.keys() else set())
        else:
            first, last = (f"{edge:%Y-%m-%dT%H:%M:%SZ}" for edge in (self._now - _PAST, self._now + _FUTURE))
            if (delta := self._delta(f"me/calendarView/delta?startDateTime={first}&endDateTime={last}")) is None:
                raise unexpected(self._server.url.host)
            set_on = str(self._now.date())
            doubted = {key for key, each in known.items() if extent(each.entry.main)[1] > self._now - _PAST}
            if doubted and not delta.items:
                return RemoteChanges(present=set())
        listing = RemoteChanges(f"{set_on} {delta.link}")
        listed = {
            item.get("seriesMasterId") or id_: item for id_, item in delta.items.items() if "@removed" not in item
        }
        for key in sorted(doubted | listed.keys()):
            # What leaves the window is listed as removed too, so only the event's own address can tell.
            item = listed[key] if listed.get(key, {}).get("type") == "singleInstance" else self._whole(key)
            listing.add(key, partial(self._remote, item, listing.remarks))
        return listing

    def create(self, uid: str, entry: CalendarEntry) -> Remote:
        body = _body(None, entry.main, {}) | {"recurrence": recurrence_from(entry.main), "transactionId": mark_of(uid)}
        remote = self._written(self._server.write("POST", "me/events", json=body, headers=_PREFER).json()["id"])
        exceptions = differences(with_exceptions(entry.main, {}), entry)
        return self.update(remote, overlay(remote.entry, entry, exceptions)) if exceptions else remote

    def update(self, remote: Remote, entry: CalendarEntry) -> Remote:
        item, old = json.loads(remote.raw), remote.entry
        parts, before, after = differences(old, entry), old.exceptions(), entry.exceptions()
        body = _body(old.main, entry.main, item)
        if renewed := bool(parts & {"time", "rule"} and (old.main.repeat or entry.main.repeat or entry.main.extra)):
            body["recurrence"] = recurrence_from(entry.main)
        elif any(wall in parts and event is None for wall, event in before.items()):
            raise Refused(
                "Outlook cannot bring back a deleted occurrence. Remove it here, and add a single event",
                "Outlook no puede recuperar una repetición eliminada. Elimínala aquí y añade un evento suelto",
            )
        if body:
            self._patch(item, body)
        elif differences(old, self._written(remote.key).entry):
            raise changed_meanwhile()
        if renewed:  # Outlook may have dropped the exceptions.
            before = self._written(remote.key).entry.exceptions()
            parts = {wall for wall, event in after.items() if before.get(wall, True) is not None}
        for wall in sorted(part for part in parts if isinstance(part, datetime)):
            instance = self._instance(remote.key, entry.main, wall)
            if (event := after.get(wall, entry.regular(wall))) is None:
                self._delete(instance)
            elif change := _body(before.get(wall) or entry.regular(wall), event, item):
                self._patch(instance, change)
        return self._written(remote.key)

    def invite(self, remote: Remote, added: Sequence[str], dropped: Sequence[str]) -> Remote:
        item = json.loads(self._written(remote.key).raw)
        guests = {_address(each): each for each in item.get("attendees") or [] if _address(each) not in dropped}
        new = [{"emailAddress": {"address": email}, "type": "required"} for email in added if email not in guests]
        self._patch(item, {"attendees": [*guests.values(), *new]})
        return self._written(remote.key)

    def delete(self, remote: Remote) -> None:
        self._delete(json.loads(remote.raw))

    def _delta(self, link: str) -> _Delta | None:
        """None if Graph no longer knows the link."""
        items: dict[str, Json] = {}
        followed = set()
        while link not in followed:
            followed.add(link)
            reply = self._server.read(
                "GET", link, headers={"Prefer": f"{_PREFER['Prefer']}, odata.maxpagesize=200"}, also=(400, 404, 410)
            )
            if reply.status == 410 or (reply.status != 200 and reply.error_name.lower().startswith(_LAPSED)):
                return None
            if reply.status != 200:
                raise failure(reply)
            page = reply.json()
            items |= {item["id"]: item for item in page["value"]}
            if "@odata.nextLink" not in page:
                return _Delta(items, page["@odata.deltaLink"])
            link = page["@odata.nextLink"]
        raise unexpected(self._server.url.host)

    def _whole(self, key: str) -> Json | None:
        reply = self._server.read("GET", _event(key), params=_WHOLE, headers=_PREFER, also=[404])
        if reply.status == 404:
            if reply.json()["error"]["code"] != "ErrorItemNotFound":  # It is the mailbox that is missing.
                raise unexpected(self._server.url.host)
            return None
        item = page = reply.json()
        more = page.get("exceptionOccurrences@odata.nextLink")
        while more:
            page = self._server.read("GET", more, headers=_PREFER).json()
            item["exceptionOccurrences"] += page["value"]
            more = page.get("@odata.nextLink")
        return item

    def _written(self, key: str) -> Remote:
        if (remote := self._remote(self._whole(key), [])) is None:
            raise changed_meanwhile()
        return remote

    def _instance(self, key: str, series: Event, wall: datetime) -> Json:
        due = instant_of(series, wall)
        edits = (self._whole(key) or {}).get("exceptionOccurrences") or []
        query = {"startDateTime": (due - ONE_DAY).isoformat(), "endDateTime": (due + 2 * ONE_DAY).isoformat()}
        address = f"{_event(key)}/instances"
        near = self._server.write("GET", address, params=query | {"$select": _FIELDS}, headers=_PREFER).json()["value"]
        for each in (*edits, *near):
            # A day has one occurrence at most, and a whole day may start at the midnight of another zone.
            if abs(datetime.fromisoformat(each["originalStart"]) - due) <= ONE_DAY / 2:
                return dict(each)
        raise changed_meanwhile()

    def _patch(self, item: Json, body: Json) -> None:
        self._server.write("PATCH", _event(item["id"]), json=body, headers=_PREFER | {"If-Match": item["@odata.etag"]})

    def _delete(self, item: Json) -> None:
        self._server.write(
            "DELETE", _event(item["id"]), headers=_PREFER | {"If-Match": item["@odata.etag"]}, also=[404]
        )

    def _remote(self, item: Json | None, remarks: list[Message]) -> Remote | None:
        if item is None:
            return None
        recurrence = item.get("recurrence")
        names = (recurrence and recurrence["range"].get("recurrenceTimeZone"), item.get("originalStartTimeZone"))
        zone = next(filter(None, (named_zone(name or "") for name in names)), self._zone)
        lines = [f"RRULE:{rule_from(recurrence)}"] if recurrence else []
        for id_ in item.get("cancelledOccurrences") or []:
            lines.append(f"EXDATE;VALUE=DATE:{id_.rpartition('.')[2].replace('-', '')}")
        components = [_component(item, zone, lines)]
        for edit in item.get("exceptionOccurrences") or []:
            components.append(_component(edit, zone, []))
            components[-1].add("RECURRENCE-ID", datetime.fromisoformat(edit["originalStart"]).astimezone(UTC))
        entry = entry_from(components, self._zone, remarks)
        if entry is None:
            return None
        return Remote(item["id"], item["@odata.etag"], item.get("transactionId") or "", json.dumps(item), entry)


def _event(id_: str) -> str:
    return f"me/events/{quote(id_, safe='')}"


def _address(person: Json | None) -> str:
    return str(((person or {}).get("emailAddress") or {}).get("address") or "").lower()


def _component(item: Json, zone: ZoneInfo, recurrence: list[str]) -> Component:
    def moment(time: Json) -> date:
        given = datetime.fromisoformat(time["dateTime"]).replace(tzinfo=named_zone(time["timeZone"]) or UTC)
        if item.get("isAllDay"):
            return (given + ONE_DAY / 2).date()
        return given.astimezone(UTC) if given.astimezone(zone).fold else given.astimezone(zone)

    values = {
        "SUMMARY": item.get("subject"),
        "DESCRIPTION": (item.get("body") or {}).get("content"),
        "LOCATION": (item.get("location") or {}).get("displayName"),
        "DTSTART": moment(item["start"]),
        "DTEND": moment(item["end"]),
        "STATUS": "CANCELLED" if item.get("isCancelled") else "TENTATIVE" if item.get("showAs") == "tentative" else "",
        "TRANSP": "TRANSPARENT" if item.get("showAs") in ("free", "workingElsewhere") else "",
    }
    organiser = None if item.get("isOrganizer") else _address(item.get("organizer"))
    return component(values, recurrence, organiser, map(_address, item.get("attendees") or []))


def _body(old: Event | None, new: Event, item: Json) -> Json:
    changed = changed_fields(old, new)
    if "description" in changed and item.get("isOnlineMeeting"):
        raise Refused(
            "a new description would break its online meeting. Undo that change, and make it in Outlook",
            "otra descripción estropearía su reunión en línea. Deshaz ese cambio y hazlo en Outlook",
        )
    shown_as = {"showAs": "free" if not new.busy else "tentative" if new.status == "tentative" else "busy"}
    forms: dict[str, Json] = {
        "name": {"subject": new.name},
        "description": {"body": {"contentType": "text", "content": new.description}},
        "place": {"location": {"displayName": new.place}},
        "status": shown_as,
        "busy": shown_as,
        "time": {"isAllDay": new.all_day, "start": _time(new, new.start), "end": _time(new, new.end)},
    }
    return {name: value for field in changed & forms.keys() for name, value in forms[field].items()}


def _time(event: Event, instant: datetime) -> Json:
    wall, zone = wall_clock(event, instant), event.zone
    if wall.fold:
        wall, zone = instant.replace(tzinfo=None), "UTC"
    return {"dateTime": wall.isoformat(), "timeZone": zone}
