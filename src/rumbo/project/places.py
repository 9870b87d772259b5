"""Time zones, and public holidays by country and region."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

from rumbo.errors import RumboError
from rumbo.language.words import fold
from rumbo.messages import Message
from rumbo.project.names import checked, nearest
from rumbo.project.records import EARLIEST, LATEST


@lru_cache(maxsize=1000)
def read_zone(name: str) -> ZoneInfo:
    """The zone with that name in any case, or with that city, in English or Spanish."""
    try:
        return ZoneInfo(checked(name))
    except (KeyError, ValueError, OSError):
        zones, wanted = sorted(available_timezones()), fold(name.strip()).replace(" ", "_")
    matches = [zone for zone in zones if wanted in (zone.lower(), zone.lower().rpartition("/")[2])]
    matches = matches or [zone for zone in zones if wanted == _spanish_city(zone)]
    if len(matches) == 1 and not wanted.startswith("gmt"):  # Etc/GMT+1 is an hour *behind*.
        return ZoneInfo(matches[0])
    example = nearest(name, zones, 80) or "Europe/Madrid"
    raise RumboError(
        "unknown_zone",
        f"“{name}” is not a time zone. Use a name such as {example}.",
        f"«{name}» no es una zona horaria. Usa un nombre como {example}.",
    )


def _spanish_city(zone: str) -> str:
    from babel import Locale

    return fold(Locale.parse("es").time_zones.get(zone, {}).get("city", zone)).replace(" ", "_")


def in_utc(time: datetime, zone: ZoneInfo) -> datetime:
    """A typed time, on the clock of `zone` if it has none. Refuses one that a clock change skips."""
    check_year(time.date())
    local = time if time.tzinfo else time.replace(tzinfo=zone)
    instant = local.astimezone(UTC)
    if instant.astimezone(local.tzinfo).replace(tzinfo=None) != local.replace(tzinfo=None):
        raise RumboError(
            "no_such_time",
            f"{local:%Y-%m-%d %H:%M} does not exist in {local.tzinfo}: the clocks skip it. Pick another time.",
            f"La hora {local:%Y-%m-%d %H:%M} no existe en {local.tzinfo}: el cambio de hora se la salta. Elige otra.",
        )
    return instant.replace(microsecond=0)


def check_year(day: date) -> date:
    if not EARLIEST <= day <= LATEST:
        raise RumboError(
            "bad_value",
            f"Dates go from the year {EARLIEST.year} to {LATEST.year}, and {day} is outside them.",
            f"Las fechas van del año {EARLIEST.year} al {LATEST.year}, y {day} queda fuera.",
        )
    return day


def read_country(code: str) -> str:
    """ "ES" or "ES-MD" from a code in any case; "" from "none"."""
    country = checked(code).upper()
    if country in ("", "NONE", "NINGUNO"):
        return ""
    public_holidays(country, 2000)
    return country


@lru_cache(maxsize=4096)
def public_holidays(code: str, year: int) -> Mapping[date, str]:
    import holidays

    country, _, region = code.upper().partition("-")
    hint = Message("Use a code such as ES, MX or US-CA.", "Usa un código como ES, MX o US-CA.")
    try:
        if len(country) in (2, 3):
            regions = holidays.country_holidays(country).subdivisions
            if not region or region in regions:
                return dict(holidays.country_holidays(country, subdiv=region or None, years=year))
            known = ", ".join(regions) or "-"
            hint = Message(f"The regions of {country}: {known}.", f"Las regiones de {country}: {known}.")
    except NotImplementedError:
        pass
    raise RumboError(
        "unknown_country",
        f"No public holidays are known for “{code}”. {hint.en}",
        f"No se conocen los festivos de «{code}». {hint.es}",
    )
