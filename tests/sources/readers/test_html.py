import pytest

ARTICLE = """<!doctype html><html><head><title>Bridge opens</title><style>.aside-note {display: none}</style></head>
<body><header><a href="/">Daily</a> Subscribe today</header><nav><a href="/a">Sports</a></nav>
<div class="cookie-banner">We use cookies.</div>
<article><header><h1>Bridge opens<a class="headerlink" href="#t">¶</a></h1></header>
<p>The bridge <b>open</b>ed in
   May &amp; cost <a href="/c">€4&nbsp;million</a>.<script>track()</script></p>
<p hidden>One.</p><p style="display: none">Two.</p><p class="aside-note">Three.</p><!-- Four. -->
<div class="share-buttons">Share this</div></article>
<aside>Most read</aside><footer>© Daily</footer></body></html>"""


def test_only_the_visible_main_text_is_read(texts):
    assert texts(ARTICLE, "a.html") == ["Bridge opens", "The bridge opened in May & cost €4 million."]


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="article:published_time" content="2026-03-04T10:00:00Z">',
        '<meta name="citation_date" content="2026/03/04">',
        '<script type="application/ld+json">{"@graph": [{"datePublished": "2026-03-04"}]}</script>',
        '<aside><time datetime="2020-01-01">old</time></aside><time datetime="2026-03-04">today</time>',
    ],
)
def test_a_page_gives_its_title_and_date(read, markup):
    document = read(f"<title>Bridge</title>{markup}<p>It opened.</p>", "a.html")
    assert (document.title, document.date) == ("Bridge", "2026-03-04")


@pytest.mark.parametrize("wrapper", ["form", 'div class="sidebar"', 'div class="section" id="comments"'])
def test_content_is_kept_whatever_its_wrapper_is_called(texts, wrapper):
    assert texts(f"<{wrapper}><p>The bridge opened in May.</p>", "a.html") == ["The bridge opened in May."]


def test_a_signature_heads_its_description(passages):
    found = passages(
        "<h1>os</h1><dl><dt>getcwd()</dt><dd><p>Return the folder.</p></dd>"
        "<dt>getpid()</dt><dd>Return the id.</dd></dl><p>That is all.</p>",
        "a.html",
    )
    assert [(passage.locator, passage.text) for passage in found] == [
        ("getcwd()", "getcwd()\nReturn the folder."),
        ("getpid()", "getpid()\nReturn the id."),
        ("os", "That is all."),
    ]
    assert found[0].code == ((0, 8),)


def test_short_definitions_share_a_passage(passages):
    entries = "".join(f"<dt>E{number}</dt><dd>Error {number}.</dd>" for number in range(10))
    [passage] = passages(f"<h1>Errors</h1><dl>{entries}</dl>", "a.html")
    assert passage.locator == "Errors"


def test_code_and_lists_of_links_are_not_prose(passages):
    markup = '<p>See:</p><ul><li><a href="a">One</a><li><a href="b">Two</a></ul><p>Run.</p><pre>a\n  b</pre>'
    [passage] = passages(markup, "a.html")
    assert [passage.text[start:end] for start, end in passage.code] == ["One\nTwo", "a\n  b"]


def test_merged_cells_reach_every_row_and_column(texts):
    table = """<table><tr><th rowspan=2>Zone<th colspan=2>2026<tr><th>Q1<th>Q2
        <tr><td rowspan=2>North<td>1<td>2<tr><td>3<td></table>"""
    assert texts(table, "a.html") == ["Zone: North; 2026 Q1: 1; 2026 Q2: 2", "Zone: North; 2026 Q1: 3"]


@pytest.mark.parametrize("cell", ["th", "td"])
def test_a_table_with_names_down_the_side_is_a_form(texts, cell):
    rows = f"<tr><{cell}>Owner<td>María<tr><{cell}>Budget<td>500<tr><{cell}>City<td>León"
    assert texts(f"<table>{rows}</table>", "a.html") == ["Owner: María", "Budget: 500", "City: León"]


def test_a_table_that_lays_out_the_page_is_not_data(texts):
    table = "<table><tr><td>Logo<td>Name<tr><td><h1>News</h1><p>It opened.<td>Side</table>"
    assert "It opened." in texts(table, "a.html")


def test_a_line_break_parts_lines_but_not_a_sentence(texts):
    assert texts("<p>It opened<br>in May.<br>María López</p>", "a.html") == ["It opened in May.", "María López"]


def test_a_power_does_not_become_another_number(texts):
    assert texts("<p>It holds 10<sup>6</sup> litres.</p>", "a.html") == ["It holds 10⁶ litres."]


def test_typeset_accounts_keep_their_signs_periods_scale_and_notes(passages):
    page = """<p>Sales were as follows (in millions):</p><table>
    <tr><td><td colspan=6>Year Ended May 31,<tr><td><td colspan=3>2019<td colspan=3>2018
    <tr><td>North<sup>(1)</sup><td>$<td>1,200<td><td>$<td>(300<td>)
    <tr><td>Share<td colspan=2>45<td>%<td colspan=2>—<td></table>
    <table><tr><td>(1)<td>Includes Canada.</table>"""
    (passage,) = passages(page, "a.html")
    assert passage.text.splitlines() == [
        "Sales were as follows (in millions):",
        "North(1); Year Ended May 31, 2019: $1,200; Year Ended May 31, 2018: $(300)",
        "Share; Year Ended May 31, 2019: 45%; Year Ended May 31, 2018: —",
        "(1) Includes Canada.",
    ]


def test_a_caption_under_a_table_and_its_foot_go_with_its_rows(passages):
    page = """<figure><table><tr><th>Zone<th>Price<tr><th colspan=2>Coast<tr><td>A<td>1
    <tfoot><tr><td colspan=2>Source: the port.</table><figcaption>Table 2. Ferries</figcaption></figure>"""
    assert [each.text for each in passages(page, "a.html")] == [
        "Table 2. Ferries\nCoast › Zone: A; Price: 1\nSource: the port."
    ]
