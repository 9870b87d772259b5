"""Published calendars for a `StandIn` to serve: the one at /NAME has a single event, "Secret of NAME"."""

MARCH = {"start": "2031-03-01", "end": "2031-03-31"}


def diary_of(asked):
    name = asked.path.strip("/")
    event = f"UID:{name}\nSUMMARY:Secret of {name}\nDTSTART:20310310T090000Z\nDURATION:PT1H"
    return 200, f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n".encode()
