"""No test here can connect to the addresses that it names: see the `network` fixture."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo import RumboError
from rumbo.sources.web import fetcher, transport
from rumbo.sources.web.addresses import is_public
from tests.sources.web.samples import about, causes_of, drip, in_turn, redirect, sources_of
from tests.standins.web_server import Answer

PRIVATE = [
    *("127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.7.7", "169.254.7.7", "100.64.0.9", "0.0.0.0"),
    *("192.0.0.77", "198.18.0.9", "224.0.0.77", "255.255.255.255"),
    *("::1", "::", "fe80::7", "fe80::7%1", "fd12::7", "fec0::7", "ff0e::7", "2001::7"),
    *("::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::a01:203", "64:ff9b:1::7", "2002:a01:203::"),
]


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_for_a_private_address_is_refused_without_a_connection(open_web, network, address):
    network.names["inner.example"] = [address]
    reading = open_web().read(["http://inner.example/"])
    assert causes_of(reading) == ["refused"]
    assert "inner.example:80 to RUMBO_FETCH_ALLOW" in reading.unreadable[0].reason.en
    assert network.attempts == []


@given(st.ip_addresses(v=4) | st.ip_addresses(network="10.0.0.0/8"))
def test_an_ipv4_address_is_judged_alike_inside_an_ipv6_one(address: IPv4Address):
    carriers = [f"::ffff:{address}", f"64:ff9b::{address}", (0x2002 << 112) | (int(address) << 80)]
    assert {is_public(IPv6Address(carrier)) for carrier in carriers} == {is_public(address)}


def test_ordinary_addresses_are_public():
    assert is_public(ip_address("93.184.216.1"))
    assert is_public(ip_address("2606:2800:220:1::1"))


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "127.0.0.1.", "１２７.0.0.1"),
        *("[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "LOCALHOST", "site.example@127.0.0.1", "%31%32%37.0.0.1"),
    ],
)
def test_no_spelling_reaches_a_server_that_is_not_listed(serve, open_web, network, host):
    inner = serve({"a": about("salaries")})
    network.names["localhost"] = ["127.0.0.1"]
    reading = open_web().read([f"http://{host}:{inner.port}/a"])
    assert (len(reading.unreadable), network.attempts, inner.requests) == (1, [], [])


def test_listing_one_port_opens_no_other_through_redirects_or_robots(serve, open_web, network):
    inner = serve({"a": about("salaries")})
    listed = serve({"hop": redirect(inner.url("a")), "robots.txt": redirect(inner.url("a"))})
    assert causes_of(open_web(listed).read([listed.url("hop"), inner.url("a")])) == ["refused"] * 2
    assert set(network.attempts) == {("127.0.0.1", listed.port)}


def test_a_listed_name_may_be_private(serve, open_web, network):
    wiki = serve({"a": about("holidays")})
    network.names["wiki.corp"] = ["127.0.0.1"]
    url = f"http://wiki.corp:{wiki.port}/a"
    assert sources_of(open_web(fetch_allow=f"other.corp, WIKI.corp:{wiki.port}").read([url])) == [url]


def test_a_list_that_makes_no_sense_is_named(open_web):
    with pytest.raises(RumboError, match="wiki:port"):
        open_web(fetch_allow="wiki:port")


@pytest.mark.parametrize("honest_answers", [1, 2, 3])
def test_a_name_that_changes_its_answer_never_leads_inside(serve, open_web, network, honest_answers):
    site = serve({"a": redirect("/b"), "b": about("bees")})
    public = network.publish(site)
    answers = in_turn(*[[public]] * honest_answers, ["10.1.2.3"])
    network.names["shifty.example"] = lambda: answers(None)
    reading = open_web().read(["http://shifty.example/a"])
    assert set(network.attempts) <= {(public, 80)}
    assert causes_of(reading) == (["refused"] if honest_answers < 3 else [])


def test_of_several_addresses_only_the_public_ones_are_tried(serve, open_web, network):
    site = serve({"a": about("bees")})
    public = network.publish(site)
    network.names["mixed.example"] = ["10.1.2.3", "93.184.216.250", public]
    assert open_web().read(["http://mixed.example/a"]).passages
    assert {address for address, _ in network.attempts} == {"93.184.216.250", public}
    assert site.requests[-1].headers["Host"] == "mixed.example"


@pytest.mark.parametrize("scheme", ["file", "ftp", "gopher", "javascript"])
def test_only_http_is_read(serve, open_web, network, tmp_path, scheme):
    (tmp_path / "notes.txt").write_text("The salaries were raised in the spring.")
    target = f"{scheme}://{tmp_path}/notes.txt"
    site = serve({"hop": redirect(target)})
    assert causes_of(open_web(site).read([target, site.url("hop")])) == ["refused"] * 2
    assert set(network.attempts) == {("127.0.0.1", site.port)}


def test_a_cached_page_is_withheld_once_its_host_is_no_longer_listed(serve, open_web):
    fresh = {"Cache-Control": "max-age=600"}
    wiki = serve({"a": Answer(about("salaries"), headers=fresh), "robots.txt": Answer(headers=fresh)})
    assert open_web(wiki).read([wiki.url("a")]).passages
    assert causes_of(open_web().read([wiki.url("a")])) == ["refused"]


def test_a_proxy_is_given_the_checked_address_and_never_a_private_one(serve, open_web, network, monkeypatch):
    proxy = serve({"a": about("bees")})
    monkeypatch.setenv("ALL_PROXY", proxy.url(""))
    network.names |= {"site.example": ["93.184.216.9"], "inner.example": ["10.1.2.3"]}
    urls = [
        "http://site.example/a",
        "https://site.example/a",
        "http://inner.example/a",
        "https://inner.example/",
    ]
    assert sources_of(open_web().read(urls)) == urls[:1]
    targets = {asked.target for asked in proxy.requests}
    assert targets == {"http://93.184.216.9/robots.txt", "http://93.184.216.9/a", "93.184.216.9:443"}
    assert set(network.attempts) == {("127.0.0.1", proxy.port)}


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's side of TLS for site.example, which the client trusts."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=site.example")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("site.example")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    monkeypatch.setattr(transport, "_tls", lambda: ssl.create_default_context(cafile=path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_the_certificate_is_checked_against_the_name_not_the_address(serve, open_web, network, tls):
    network.publish(serve({"a": about("bees")}, tls=tls), "site.example", "impostor.example", port=443)
    reading = open_web().read(["site.example/a", "impostor.example/a"])
    assert sources_of(reading) == ["https://site.example/a"]
    assert "certificate" in reading.unreadable[0].reason.en


def test_a_slow_drip_is_cut_off_under_tls_too(serve, open_web, network, tls, monkeypatch):
    monkeypatch.setattr(fetcher, "PAGE_SECONDS", 0.3)
    headers = drip(b"HTTP/1.0 200 OK\r\nX-Slow: ")
    network.publish(serve({"a": Answer(headers, status=None)}, tls=tls), "site.example", port=443)
    assert "too long" in open_web().read(["site.example/a"]).unreadable[0].reason.en
    assert headers.gi_frame is not None, "the client waited for the whole drip"
