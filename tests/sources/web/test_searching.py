from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import primp
import pytest

from rumbo import RumboError
from rumbo.sources.web.providers.wikipedia import Wikipedia
from tests.sources.web.samples import about
from tests.standins.web_server import Answer

DUCKDUCKGO = """<html><body><div class="links_main result__body"><h2>Dams</h2>
    <a href="https://example.org/dams">Dams hold water.</a></div></body></html>"""


@pytest.fixture
def engines(monkeypatch):
    """Replaces the HTTP client inside ddgs, whose own code then runs. Only DuckDuckGo can have results."""
    engines = SimpleNamespace(status=200, body=DUCKDUCKGO, error=None, asked=[])

    class Client:
        def __init__(self, **_):
            pass

        def headers_update(self, *_):
            pass

        def set_cookies(self, *_, **__):
            pass

        def request(self, method, url, **keywords):
            if engines.error:
                raise engines.error
            if "duckduckgo" not in url:
                return SimpleNamespace(status_code=engines.status, content=b"", text="<html></html>")
            engines.asked.append(keywords["params"])
            return SimpleNamespace(status_code=engines.status, content=b"", text=engines.body)

    monkeypatch.setattr(primp, "Client", Client)
    return engines


@pytest.fixture
def wikipedia(serve, monkeypatch):
    server = serve({"api": {"query": {"search": [{"title": "Dam"}]}}})
    monkeypatch.setattr(Wikipedia, "endpoint", server.url("api"))
    return server


@pytest.mark.parametrize(
    ("language", "country", "region"),
    [("en", None, "us-en"), ("es", None, "es-es"), ("es", "MX", "mx-es"), ("en", "GB-SCT", "uk-en")],
)
def test_the_default_asks_ddgs_in_the_language_and_region(open_web, engines, wikipedia, language, country, region):
    since = datetime.now(UTC).date() - timedelta(3)
    [result] = open_web(language=language, country=country, since=since).search("dams", 5)
    assert (result.url, result.title, result.snippet) == (
        "https://example.org/dams",
        "Dams",
        "Dams hold water.",
    )
    assert (engines.asked[0]["l"], engines.asked[0]["df"], wikipedia.requests) == (region, "w", [])


@pytest.mark.parametrize(
    "trouble",
    [{"status": 429}, {"status": 500}, {"body": "<html></html>"}, {"error": primp.TimeoutError("timed out")}],
)
def test_the_default_falls_back_to_wikipedia(open_web, engines, wikipedia, trouble):
    vars(engines).update(trouble)
    assert [result.url for result in open_web().search("dams", 5)] == ["https://en.wikipedia.org/wiki/Dam"]


def test_no_results_from_ddgs_is_no_error(open_web, engines):
    engines.body = "<html></html>"
    assert open_web(provider="ddgs").search("dams", 5) == []


def test_when_every_provider_fails_each_is_named(open_web, engines, wikipedia):
    engines.error = primp.TimeoutError("timed out")
    wikipedia.fail("api", 503)
    with pytest.raises(RumboError, match=r"ddgs: .*too long.* wikipedia: .*503") as raised:
        open_web().search("dams", 5)
    assert raised.value.details == {"providers": ["ddgs", "wikipedia"]}


@pytest.mark.parametrize("choice", [{"provider": "searxng"}, {"search": "SearXNG"}, {}])
def test_whoever_has_their_own_provider_never_reaches_another(serve, open_web, wikipedia, network, choice):
    own = serve({})
    web = open_web(searxng_url=own.url(""), **choice)
    assert web.search("dams", 5) == []
    own.fail()
    with pytest.raises(RumboError):
        web.search("dams", 5)
    assert web.providers == ["searxng"]
    assert (set(network.attempts), set(network.lookups)) == ({("127.0.0.1", own.port)}, {"127.0.0.1"})


def test_a_chain_goes_on_only_when_a_provider_fails_or_has_nothing(serve, open_web, wikipedia):
    own = serve({"a": about("dams")})
    web = open_web(own, provider="searxng, wikipedia")
    assert [web.search(query, 5)[0].title for query in ("dams", "weirs")] == ["Notes", "Dam"]
    own.fail(times=3)
    assert [web.search("dams", 5)[0].title for _ in range(2)] == ["Dam", "Notes"]


def test_results_are_filtered_before_they_are_counted(serve, open_web):
    results = [
        {"url": "https://ads.example.org/1"},
        {"url": "https://other.org/"},
        {"url": "javascript:alert(1)"},
        {"url": "https://example.org/old", "publishedDate": "2020-01-01T00:00:00"},
        {"url": "https://example.org/a?utm_source=x"},
        {"url": "https://EXAMPLE.org/a#part"},
        {"url": "https://example.org/b", "publishedDate": "last week"},
        {"url": "https://example.org/c"},
    ]
    server = serve({"search": Answer({"results": results})})
    web = open_web(server, allow=("example.org",), block=("ads.example.org",), since=date(2026, 1, 1))
    assert [result.url for result in web.search("dams", 2)] == [
        "https://example.org/a",
        "https://example.org/b",
    ]


def test_a_blank_query_is_not_sent(serve, open_web):
    server = serve({})
    assert (open_web(server).search(" \n\x00", 5), server.requests) == ([], [])


@pytest.mark.parametrize(("name", "said"), [("gogle", "Choose from: arxiv, brave"), ("searxng", "RUMBO_SEARXNG_URL")])
def test_a_provider_that_cannot_be_used_is_refused_at_the_start(open_web, name, said):
    with pytest.raises(RumboError, match=said):
        open_web(provider=name)


def test_another_package_adds_a_provider_by_entry_point(open_web, tmp_path, monkeypatch):
    (tmp_path / "dam_register.py").write_text(
        "from rumbo.sources.web import SearchResult\n"
        "class Archive:\n"
        "    def __init__(self, settings): pass\n"
        "    def search(self, query):\n"
        "        if query.text == 'fail': raise ValueError('with my secret key')\n"
        "        yield SearchResult(f'https://example.org/{query.language}', query.text, '')\n"
    )
    (package := tmp_path / "dam_register-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: dam-register\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[rumbo.search]\narchive = dam_register:Archive\ngone = gone:Gone\n")
    monkeypatch.syspath_prepend(tmp_path)
    web = open_web(provider="archive", language="es")
    assert [(result.url, result.title) for result in web.search("presas", 5)] == [("https://example.org/es", "presas")]
    assert web.search("dams", 5, language="en")[0].url == "https://example.org/en"
    with pytest.raises(RumboError, match=r"archive: It failed with ValueError\. Try"):
        web.search("fail", 5)
    with pytest.raises(RumboError, match="cannot be loaded"):
        open_web(provider="gone")
