from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo import RumboError
from rumbo.sources.web.addresses import parse_url
from rumbo.sources.web.errors import WebError
from tests.sources.web.samples import about, causes_of, page, redirect, sources_of, text_of
from tests.standins.web_server import Answer

STORY = [f"Turbine number {n} was inspected by the crew and it produced {n * 7} megawatts." for n in range(1, 21)]


def test_a_search_leads_to_passages_with_title_and_date(serve, open_web):
    dam = page("The Almendra dam is 202 metres high.", title="Dams", date="2026-03-04")
    server = serve({"dam": dam, "other": about("bees")})
    web = open_web(server)
    results = web.search("How high is the Almendra dam?", 5)
    assert [(result.url, result.title) for result in results] == [(server.url("dam"), "Dams")]
    [passage] = web.read([result.url for result in results]).passages
    assert (passage.source, passage.title, passage.date) == (server.url("dam"), "Dams", "2026-03-04")
    assert passage.text == "The Almendra dam is 202 metres high."
    assert (server.queries, server.fetched) == (["How high is the Almendra dam?"], ["/dam"])


def test_making_a_web_touches_no_network(open_web, network):
    assert open_web().providers == ["ddgs", "wikipedia"]
    assert (network.lookups, network.attempts) == ([], [])


def test_passages_follow_the_order_asked_for_not_that_of_arrival(serve, open_web):
    server = serve({"slow": Answer(about("owls"), delay=0.1), "fast": about("bees")})
    urls = [server.url("slow"), server.url("gone"), server.url("fast")]
    reading = open_web(server).read(urls)
    assert sources_of(reading) == [urls[0], urls[2]]
    assert [unread.source for unread in reading.unreadable] == [urls[1]]


def test_a_page_is_fetched_once_however_it_is_asked_for(serve, open_web):
    server = serve({"a": about("bees"), "old": redirect("/a", 301)}, page_delay=0.05)
    web = open_web(server)
    spellings = ["a", "a#top", "a?utm_source=news&fbclid=1", "old", "a"]
    with ThreadPoolExecutor() as threads:
        readings = list(threads.map(lambda path: web.read([server.url(path)]), spellings))
    assert sorted(server.fetched) == ["/a", "/old"]
    assert all(sources_of(reading) == [server.url("a")] for reading in readings)


def test_a_temporary_redirect_keeps_the_address_to_cite(serve, open_web):
    server = serve({"paper": redirect("/store?token=1"), "store": about("bees")})
    assert sources_of(open_web(server).read([server.url("paper")])) == [server.url("paper")]


@pytest.mark.parametrize(
    "mirror",
    [
        page(*STORY),
        page(" ".join(STORY), title="Another title"),
        page("Republished from The Daily Volt with permission.", *STORY, "© 2026 Mirror Ltd."),
        page(*STORY[:8]),
    ],
)
def test_copies_count_as_one_source_even_in_later_readings(serve, open_web, mirror):
    server = serve({"first": page(*STORY), "mirror": mirror})
    web = open_web(server)
    first = web.read([server.url("first")])
    assert web.read([server.url("mirror")]).by_url == {server.url("mirror"): first.passages}
    assert web.read([server.url("mirror"), server.url("first")]).passages == first.passages


def test_a_near_copy_keeps_only_what_it_says_differently(serve, open_web):
    changed = "Turbine number 20 was inspected by the crew and it produced 410 megawatts."
    altered = page(" ".join([*STORY[:-1], changed]))
    server = serve({"first": page(*STORY), "altered": altered, "again": altered})
    reading = open_web(server).read([server.url(path) for path in ("first", "altered", "again")])
    own = [(passage.source, passage.text) for passage in reading.passages if passage.source != server.url("first")]
    assert own == [(server.url("altered"), changed)]


def test_pages_that_share_a_little_are_both_read_whole(serve, open_web):
    server = serve({"a": page(*STORY[:12]), "b": page(*STORY[8:])})
    reading = open_web(server).read([server.url("a"), server.url("b")])
    assert text_of(reading).count(STORY[9]) == 2


@pytest.mark.parametrize(
    "typed",
    [
        "año.example",
        "AÑO.Example.",
        "xn--ao-zja.example",
        "https://www.año.example/a?b=1",
        "*.año.example",
        "x.org, año.example",
    ],
)
def test_a_blocked_domain_is_never_contacted_however_it_is_typed(serve, open_web, network, typed):
    server = serve({"a": about("bees"), "hop": redirect("http://News.xn--ao-zja.example./a")})
    network.publish(server, "xn--ao-zja.example", "news.xn--ao-zja.example", "xn--otroao-0wa.example")
    urls = [
        "http://año.example/a",
        "http://news.AÑO.example/a",
        server.url("hop"),
        "http://otroaño.example/a",
    ]
    reading = open_web(server, block=(typed,)).read(urls)
    assert causes_of(reading) == ["excluded"] * 3
    assert sources_of(reading) == ["http://xn--otroao-0wa.example/a"]
    assert not [host for host in network.lookups if "xn--ao-zja" in host]


def test_only_allowed_domains_are_read_and_blocking_wins(serve, open_web, network):
    server = serve({"a": about("bees"), "out": redirect("http://other.example/a")})
    network.publish(server, "docs.good.example", "ads.good.example", "other.example", "notgood.example")
    hosts = ["docs.good.example/a", "ads.good.example/a", "notgood.example/a", "docs.good.example/out"]
    web = open_web(allow=("good.example",), block=("ads.good.example",))
    reading = web.read([f"http://{host}" for host in hosts])
    assert sources_of(reading) == ["http://docs.good.example/a"]
    assert causes_of(reading) == ["excluded"] * 3


@pytest.mark.parametrize("typed", ["two words", "*", "ftp://example.org", "a..b"])
def test_what_is_no_domain_is_refused(open_web, typed):
    with pytest.raises(RumboError) as raised:
        open_web(block=(typed,))
    assert raised.value.code == "bad_domain"


def test_pages_older_than_asked_are_dropped_and_undated_ones_kept(serve, open_web):
    pages = {
        "old": page("The old mill closed for good.", date="2025-12-31"),
        "new": page("The new mill opened its doors.", date="2026-01-01"),
        "undated": about("mills"),
    }
    server = serve(pages)
    reading = open_web(server, since=date(2026, 1, 1)).read([server.url(path) for path in pages])
    assert sources_of(reading) == [server.url("new"), server.url("undated")]
    assert causes_of(reading) == ["excluded"]
    assert "2025-12-31" in reading.unreadable[0].reason.es


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" Example.org ", "https://example.org/"),
        ("example.org:8443/a b", "https://example.org:8443/a%20b"),
        ("HTTP://ana:secret@example.org:80/a%2Fb?x=%26&utm_medium=m&y#z", "http://example.org/a%2Fb?x=%26&y"),
    ],
)
def test_an_address_is_read_as_people_paste_it(typed, meant):
    assert str(parse_url(typed)) == meant


@given(
    st.sampled_from(["", "http://", "https://a.", "http://[", "http://a.b/"]),
    st.text() | st.text("a.:/@[]%?#\\1-ñ"),
)
def test_any_text_is_either_refused_or_a_stable_address(start, rest):
    try:
        url = parse_url(start + rest)
    except WebError:
        return
    assert url.scheme in ("http", "https")
    assert str(parse_url(str(url))) == str(url)
