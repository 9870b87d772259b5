import gzip
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise, repeat
from threading import Barrier
from time import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.sources.web import cache, fetcher
from tests.sources.web.samples import about, causes_of, drip, in_turn, page, redirect, sources_of, text_of
from tests.standins.web_server import Answer


def asked_for(server, path):
    return [asked for asked in server.requests if asked.path == path]


@pytest.mark.parametrize(
    ("answer", "cause", "said"),
    [
        (Answer(status=404), "unreachable", "404"),
        (Answer(status=410), "unreachable", "410"),
        (Answer(status=500), "unreachable", "500"),
        (Answer(status=403), "refused", "403"),
        (Answer(status=429), "refused", "429"),
        (Answer(status=304), "refused", "304"),
        (Answer(b"not http at all\r\n\r\n", status=None), "unreachable", "connection"),
        (Answer(about("bees"), headers={"Content-Length": "9999"}), "unreachable", "connection"),
        (redirect("/a"), "unreachable", "redirects more than"),
        (redirect("http://[broken"), "unreachable", "not a valid"),
        (Answer(b"\x89PNG", headers={"Content-Type": "image/png"}), "unparsable", "image/png"),
        (Answer(b"not gzip", headers={"Content-Encoding": "gzip"}), "unparsable", "corrupt"),
        (Answer(b""), "unparsable", "empty"),
        (Answer(b"%PDF-1.7 and no more"), "unparsable", "a.pdf"),
    ],
)
def test_a_bad_page_is_named_with_its_cause_and_the_rest_are_read(serve, open_web, answer, cause, said):
    server = serve({"a": answer, "b": about("owls")})
    reading = open_web(server).read([server.url("a"), server.url("b")])
    assert (causes_of(reading), sources_of(reading)) == ([cause], [server.url("b")])
    assert said in reading.unreadable[0].reason.en


ODD_TEXT = st.lists(
    st.sampled_from(
        [
            *(
                "text/html",
                "; charset=",
                ";charset*=",
                "utf-8",
                "idna",
                "hex",
                "'",
                '"',
                "%00",
                "%",
                "ÿ",
                "²",
                "-1",
            ),
            *(
                "max-age=",
                "9" * 400,
                "nan",
                "1 Jan 0000 00:00 GMT",
                "gzip",
                ", ",
                "//",
                "[",
                "http:",
                "*",
                "$",
            ),
        ]
    ),
    max_size=5,
).map("".join)
HEADER_NAMES = st.sampled_from(["Content-Type", "Content-Encoding", "Location", "Cache-Control", "ETag", "Age"])


def test_no_reply_makes_reading_raise(serve, open_web):
    server = serve({})

    @given(st.sampled_from([200, 204, 301, 404]), st.dictionaries(HEADER_NAMES, ODD_TEXT), ODD_TEXT)
    def read(status, headers, rule):
        server.pages["/a"] = Answer(about("bees"), status, headers)
        server.pages["/robots.txt"] = f"User-agent: *\nAllow: {rule}"
        reading = open_web(server).read([server.url("a")])
        assert bool(reading.passages) != bool(reading.unreadable)

    read()


def test_an_unknown_host_and_a_closed_port_are_dead_links(open_web, network):
    network.names["closed.example"] = ["93.184.216.9"]
    reading = open_web().read(["https://ana:secret@nowhere.example/", "http://closed.example/", ""])
    assert causes_of(reading) == ["unreachable"] * 3
    assert reading.unreadable[0].source == "https://nowhere.example/"


@pytest.mark.parametrize("kind", ["application/pdf", "application/octet-stream", "text/html"])
def test_a_pdf_is_read_by_page_whatever_the_server_calls_it(serve, open_web, kind):
    import typst

    pdf = typst.compile(b"The first page says little.\n#pagebreak()\nThe reservoir holds 2,648 cubic hectometres.")
    server = serve({"get.php": Answer(pdf, headers={"Content-Type": kind})})
    last = open_web(server).read([server.url("get.php")]).passages[-1]
    assert (last.locator, last.text) == ("p. 2", "The reservoir holds 2,648 cubic hectometres.")


@pytest.mark.parametrize(
    ("path", "kind", "charset"),
    [
        ("a.pdf", "text/html; charset=KOI8-R", "koi8-r"),
        ("a", "TEXT/HTML; charset=nonsense", "utf-8"),
        ("a", "", "utf-8"),
    ],
)
def test_a_page_is_decoded_as_its_server_says(serve, open_web, path, kind, charset):
    text = "Плотина была построена в прошлом году на большой реке."
    body = gzip.compress(page(text).encode(charset))
    server = serve({path: Answer(body, headers={"Content-Type": kind, "Content-Encoding": "gzip"})})
    assert text_of(open_web(server).read([server.url(path)])) == text


def test_requests_say_who_asks_and_in_what_language(serve, open_web):
    server = serve({"a": about("bees")})
    open_web(server, contact="ana@example.org\r\nX-Other: ñ", language="es").read([server.url("a")])
    headers = server.requests[-1].headers
    assert headers["User-Agent"].startswith("Rumbo/")
    assert "ana@example.org" in headers["User-Agent"]
    assert (headers["Accept-Language"][:2], headers["X-Other"]) == ("es", None)


@pytest.mark.parametrize("compressed", [False, True])
def test_an_oversized_page_is_dropped_without_being_held(serve, open_web, monkeypatch, compressed):
    monkeypatch.setattr(fetcher, "MAX_BYTES", 2**20)
    bomb = Answer(gzip.compress(b"a" * 2**26, 1), headers={"Content-Encoding": "gzip"}) if compressed else None
    server = serve({"a": bomb or Answer(repeat(b"a" * 2**16))})
    web = open_web(server)
    tracemalloc.start()
    reading = web.read([server.url("a")])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "larger than 1 MB" in reading.unreadable[0].reason.en
    assert peak < 2**24


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n<p>So far so good. "])
def test_a_slow_drip_of_headers_or_body_is_cut_off(serve, open_web, monkeypatch, start):
    monkeypatch.setattr(fetcher, "PAGE_SECONDS", 0.2)
    pieces = drip(start)
    server = serve({"a": Answer(pieces, status=None)})
    assert "too long" in open_web(server).read([server.url("a")]).unreadable[0].reason.en
    assert pieces.gi_frame is not None, "the client waited for the whole drip"


def test_redirects_share_one_time_limit(serve, open_web, monkeypatch):
    monkeypatch.setattr(fetcher, "PAGE_SECONDS", 0.25)
    server = serve({"a": redirect("b"), "b": redirect("c"), "c": about("bees")}, page_delay=0.1)
    assert "too long" in open_web(server).read([server.url("a")]).unreadable[0].reason.en


def test_eight_intranet_pages_are_fetched_at_once(serve, open_web):
    together = Barrier(8, timeout=10)

    def when_all_have_come(asked):
        together.wait()
        return about(asked.path)

    server = serve({str(n): when_all_have_come for n in range(8)})
    assert len(open_web(server).read([server.url(str(n)) for n in range(8)]).passages) == 8
    assert len(asked_for(server, "/robots.txt")) == 1


def test_a_public_host_gets_three_requests_at_most_from_all_runs(serve, open_web, network):
    server = serve({str(n): about(n) for n in range(6)}, page_delay=0.1)
    network.publish(server, "site.example")
    urls = [f"http://site.example/{n}" for n in range(6)]
    with ThreadPoolExecutor() as threads:
        readings = list(threads.map(lambda web: web.read(urls), [open_web(), open_web()]))
    assert [len(reading.passages) for reading in readings] == [6, 6]
    assert 2 <= server.most_at_once <= 3


def test_crawl_delay_spaces_the_requests(serve, open_web):
    server = serve({"robots.txt": "User-agent: *\nCrawl-delay: 0.3"} | {str(n): about(n) for n in range(3)})
    assert len(open_web(server).read([server.url(str(n)) for n in range(3)]).passages) == 3
    assert all(after.time - before.time > 0.15 for before, after in pairwise(server.requests[1:]))


def test_a_very_long_crawl_delay_gives_one_page_and_no_wait(serve, open_web):
    server = serve({"robots.txt": "User-agent: *\nCrawl-delay: 86400"} | {str(n): about(n) for n in range(3)})
    reading = open_web(server).read([server.url(str(n)) for n in range(3)])
    assert (len(server.fetched), causes_of(reading)) == (1, ["refused"] * 2)


def test_retry_after_is_waited_out(serve, open_web):
    server = serve({"a": in_turn(Answer(status=429, headers={"Retry-After": "1"}), about("bees"))})
    assert open_web(server).read([server.url("a")]).passages
    first, second = asked_for(server, "/a")
    assert second.time - first.time >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_leaves_the_whole_host_alone(serve, open_web, as_date):
    wait = formatdate(time() + 3600, usegmt=True) if as_date else "3600"
    server = serve({"a": Answer(status=503, headers={"Retry-After": wait}), "b": about("bees")})
    web = open_web(server)
    web.read([server.url("a")])
    assert (causes_of(web.read([server.url("b")])), server.fetched) == (["refused"], ["/a"])


@pytest.mark.parametrize(
    ("robots", "read"),
    [
        ("User-agent: *\nDisallow: /private", "public"),
        ("\ufeffUser-agent: *\r\nDisallow: /\r\nAllow: /public$", "public"),
        ("User-agent: *\nDisallow: /*/año", "public"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: rumbo\nDisallow: /pub", "private/año"),
        ("User-agent: *\nDisallow: /private\n" + "# padding\n" * 100_000, "public"),
        ("User-agent: otherbot\nDisallow: /", "public private/año"),
        (redirect("/rules.txt"), "private/año"),
        (redirect("/robots.txt"), "public private/año"),
        (Answer(status=403), "public private/año"),
        (Answer(status=503), ""),
        (Answer(b"", status=None), ""),
        (
            "User-agent: *\nDisallow: /private\n".ljust(2**19 - len("\nAllow: /private"), "#") + "\nAllow: /private/x",
            "public",
        ),
    ],
    ids=range(12),
)
def test_robots_txt_is_obeyed_as_rfc_9309_says(serve, open_web, robots, read):
    pages = {"public": about("bees"), "private/año": about("owls")}
    server = serve(pages | {"robots.txt": robots, "rules.txt": "User-agent: *\nDisallow: /public"})
    reading = open_web(server).read([server.url(path) for path in pages])
    assert sources_of(reading) == [server.url(path) for path in read.split()]
    assert set(server.fetched) - {"/rules.txt"} == {f"/{path}" for path in read.split()}


def test_a_redirect_obeys_the_robots_txt_of_where_it_leads(serve, open_web, network):
    closed = serve({"robots.txt": "User-agent: *\nDisallow: /", "a": about("bees")})
    network.publish(closed, "closed.example")
    server = serve({"hop": redirect("http://closed.example/a")})
    assert (causes_of(open_web(server).read([server.url("hop")])), closed.fetched) == (["refused"], [])


@pytest.mark.parametrize(
    ("validator", "condition"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_a_cached_page_is_revalidated_and_replaced_when_it_changes(serve, open_web, validator, condition):
    versions = in_turn(
        Answer(about("bees"), headers={validator: "one"}),
        Answer(status=304),
        Answer(about("owls"), headers={validator: "two"}),
        Answer(status=304),
        Answer(status=404),
    )
    server = serve({"a": versions})
    texts = [text_of(open_web(server).read([server.url("a")]))[14:18] for _ in range(5)]
    assert texts == ["bees", "bees", "owls", "owls", ""]
    assert [asked.headers[condition] for asked in asked_for(server, "/a")] == [
        None,
        "one",
        "one",
        "two",
        "two",
    ]


@pytest.mark.parametrize(
    ("headers", "requests", "kept"),
    [
        ({"Cache-Control": "max-age=600"}, 1, 1),
        ({"Cache-Control": "max-age=600", "Age": "700"}, 2, 1),
        ({"Cache-Control": "max-age=600", "Age": "700, 0"}, 2, 1),
        ({"Cache-Control": "max-age=600", "Date": "Sun, 06 Nov 1994 08:49:37 GMT"}, 2, 1),
        ({"Cache-Control": "max-age=600", "Vary": "*"}, 2, 1),
        ({"Cache-Control": "no-cache", "cache-control": "max-age=600"}, 2, 1),
        ({"Cache-Control": "no-cache, max-age=600"}, 2, 1),
        ({"Cache-Control": "no-store, max-age=600"}, 2, 0),
    ],
)
def test_cache_control_decides_whether_to_ask_again(serve, open_web, home, headers, requests, kept):
    server = serve({"a": Answer(about("bees"), headers=headers | {"ETag": '"1"'})})
    assert all(open_web(server).read([server.url("a")]).passages for _ in range(2))
    assert (len(server.fetched), len(list(home.glob("pages/*")))) == (requests, kept)


def test_the_cache_keeps_the_latest_pages_within_its_size(serve, open_web, home, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 2000)
    server = serve({str(n): Answer(about(n), headers={"Cache-Control": "max-age=600"}) for n in range(20)})
    web = open_web(server)
    for n in range(20):
        web.read([server.url(str(n))])
        assert sum(path.stat().st_size for path in home.glob("pages/*")) <= 2000
    open_web(server).read([server.url("19"), server.url("0")])
    assert server.fetched[20:] == ["/0"]


def test_a_damaged_or_unwritable_cache_is_only_slower(serve, open_web, home):
    server = serve({"a": Answer(about("bees"), headers={"Cache-Control": "max-age=600"})})
    open_web(server).read([server.url("a")])
    [stored] = home.glob("pages/*")
    stored.write_bytes(stored.read_bytes()[:40])
    assert open_web(server).read([server.url("a")]).passages
    assert open_web(server, home=stored / "home").read([server.url("a")]).passages
    assert len(server.fetched) == 3
