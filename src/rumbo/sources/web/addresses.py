"""Parses web addresses and checks them: the domains that a user allows or blocks, and no private networks."""

import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Self

from httpx2 import URL, InvalidURL

from rumbo.errors import RumboError
from rumbo.sources.web.errors import WebError

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*|[\da-f.]*:[\da-f:.]+")
_TRACKING = re.compile(
    rb"(?:utm_\w+|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|msclkid|yclid|twclid|ttclid|igshid"
    rb"|srsltid|mc_cid|mc_eid|mkt_tok|_hsenc|_hsmi|_ga|_gl|ref_src)(?:=|$)",
    re.IGNORECASE,
)

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some supported versions of Python take most of this range for public.
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


def parse_url(text: str, base: URL | None = None) -> URL:
    """The http(s) address, without its fragment, password or tracking parameters."""
    text = text.strip()
    try:
        url = base.join(text) if base else URL(text if _SCHEME.match(text) else f"https://{text.removeprefix('//')}")
        if url.scheme not in ("http", "https"):
            raise WebError(
                "refused", "Only http and https addresses are read.", "Solo se leen direcciones http y https."
            )
        if not _HOST.fullmatch(host_of(url)) or not 0 < port_of(url) < 65536:
            raise InvalidURL(text)
        query = b"&".join(part for part in url.query.split(b"&") if not _TRACKING.match(part))
        return url.copy_with(
            userinfo=b"", path=url.raw_path.partition(b"?")[0].decode(), query=query or None, fragment=None
        )
    except (InvalidURL, ValueError):
        raise WebError("unreachable", "It is not a valid web address.", "No es una dirección web válida.") from None


def host_of(url: URL) -> str:
    """The host in ASCII and lower case, without a final dot."""
    return url.raw_host.decode("ascii").lower().removesuffix(".")


def port_of(url: URL) -> int:
    return url.port if url.port is not None else 443 if url.scheme == "https" else 80


def file_name(url: URL) -> str:
    return url.path.rstrip("/").rpartition("/")[2] or host_of(url)


@dataclass(frozen=True)
class Domains:
    """A domain stands for its subdomains too. Blocking wins, and allowing none allows all."""

    allow: tuple[str, ...] = ()
    block: tuple[str, ...] = ()

    @classmethod
    def parse(cls, allow: Iterable[str], block: Iterable[str]) -> Self:
        return cls(_domains(allow), _domains(block))

    def check(self, url: URL) -> None:
        host = host_of(url)
        if _is_within(host, self.block):
            raise WebError("excluded", f"{host} is a blocked domain.", f"{host} es un dominio bloqueado.")
        if self.allow and not _is_within(host, self.allow):
            raise WebError(
                "excluded",
                f"{host} is not among the allowed domains.",
                f"{host} no está entre los dominios permitidos.",
            )


def _is_within(host: str, domains: tuple[str, ...]) -> bool:
    return f".{host}".endswith(tuple(f".{domain}" for domain in domains))


def _domains(entries: Iterable[str]) -> tuple[str, ...]:
    typed = (part for entry in entries for part in entry.split(","))
    return tuple(dict.fromkeys(_domain(part.strip()) for part in typed if part.strip()))


def _domain(typed: str) -> str:
    try:
        host = host_of(parse_url(typed.lstrip("*.")))
    except WebError:
        raise RumboError(
            "bad_domain",
            f"“{typed}” is not a domain. Write one such as example.org.",
            f"«{typed}» no es un dominio. Escribe uno como example.org.",
        ) from None
    # Whoever pastes www.example.org means the site.
    return host.removeprefix("www.") if host.count(".") > 1 else host


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    carried = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
    return is_public(carried) if carried else address in _GLOBAL_UNICAST and address.is_global


class Guard:
    """`fetch_allow` lists the private host:port pairs that may be reached all the same."""

    def __init__(self, fetch_allow: str) -> None:
        self._listed = {pair for entry in fetch_allow.replace(",", " ").split() for pair in _pairs(entry)}

    def lists(self, url: URL) -> bool:
        return (host_of(url), port_of(url)) in self._listed

    def addresses(self, url: URL) -> list[str]:
        """The only IP addresses that a request for this URL may connect to.

        They are judged as the resolver gives them, so no spelling of a host matters. Connecting by
        name afterwards would ask the resolver again, and it could answer differently.
        """
        host, port = host_of(url), port_of(url)
        try:
            found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except OSError:
            raise WebError(
                "unreachable", f"The host {host} was not found.", f"No se encontró el servidor {host}."
            ) from None
        permitted = [
            address
            for address in dict.fromkeys(found)
            if self.lists(url) or (address, port) in self._listed or is_public(ip_address(address))
        ]
        if not permitted:
            pair = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            raise WebError(
                "refused",
                f"{host} is a private address. If you trust it, add {pair} to RUMBO_FETCH_ALLOW.",
                f"{host} es una dirección privada. Si es de confianza, añade {pair} a RUMBO_FETCH_ALLOW.",
            )
        return permitted


def _pairs(entry: str) -> set[tuple[str, int]]:
    """A host with no port stands for the two usual ones."""
    spellings = [entry] if re.match(r"\w+://", entry) else [f"http://{entry}", f"https://{entry}"]
    try:
        return {(host_of(url), port_of(url)) for url in map(parse_url, spellings)}
    except WebError:
        raise RumboError(
            "bad_setting",
            f"“{entry}” in RUMBO_FETCH_ALLOW is not a host:port pair, such as wiki.example.org:8080.",
            f"«{entry}», en RUMBO_FETCH_ALLOW, no es un par servidor:puerto, como wiki.example.org:8080.",
        ) from None
