"""Web pages: the main text without the site around it, and the page's title and date."""

import re
from collections import Counter

from bs4.dammit import EncodingDetector
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rumbo.files import errors
from rumbo.files.text import decode
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.html.blocks import BlockWalk
from rumbo.sources.readers.html.clutter import main_content, remove_site, remove_unseen

_DATE_NAMES = (
    "article:published_time datepublished citation_publication_date citation_date dc.date dcterms.date "
    "dc.date.issued dcterms.issued dcterms.created date pubdate publish-date publishdate"
)
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]*)"')
_TAG = re.compile(r"<\\?(/?[a-zA-Z][\w:-]*)[\s/>]")
_NEVER_NESTED = frozenset(
    """a area br circle col hr img input li line link meta option p path polygon rect source stop td th
    tr use wbr""".split()  # noqa: SIM905
)
_MAX_OPEN_ELEMENTS = 10_000
_STRIDE = 20_000


def read(data: bytes, draft: Draft) -> None:
    page = _parse(decode(data, draft.charset or EncodingDetector.find_declared_encoding(data, is_html=True)))
    _describe(page, draft)
    remove_unseen(page)
    if (content := main_content(page)) is None:
        return
    _date_from(content, "article time[datetime], time[pubdate], time[itemprop=datePublished]", draft)
    remove_site(content)
    _date_from(content, "time[datetime]", draft)
    BlockWalk(draft, with_links=draft.keeps_links).add(content)


def add_markup(markup: str, draft: Draft, *, with_links: bool) -> None:
    """Adds HTML that is all content, with no site around it."""
    page = _parse(markup)
    remove_unseen(page)
    if page.body is not None:
        BlockWalk(draft, with_links=with_links).add(page.body)


def _parse(markup: str) -> LexborHTMLParser:
    if markup.count("<") > 2 * _MAX_OPEN_ELEMENTS:
        _check_nesting(markup)
    return LexborHTMLParser(markup)


def _check_nesting(markup: str) -> None:
    """Parsing takes time that grows with the square of the depth, so the depth is estimated first."""
    unclosed: Counter[str] = Counter()
    for start in range(0, len(markup), _STRIDE):
        for tag, count in Counter(_TAG.findall(markup, start, start + _STRIDE)).items():
            if (name := tag.lower().lstrip("/")) not in _NEVER_NESTED:
                unclosed[name] += -count if tag[0] == "/" else count
        unclosed = +unclosed
        if unclosed.total() > _MAX_OPEN_ELEMENTS:
            raise errors.too_deep()


def _describe(page: LexborHTMLParser, draft: Draft) -> None:
    meta: dict[str, str | None] = {}
    for tag in page.css("meta[content]"):
        fields = tag.attributes
        name = fields.get("property") or fields.get("name") or fields.get("itemprop") or ""
        meta.setdefault(name.lower(), fields["content"])
    draft.describe(meta.get("citation_title") or meta.get("og:title"))
    if title := page.css_first("title"):
        draft.describe(title.text())
    for name in _DATE_NAMES.split():
        draft.describe(dated=meta.get(name))
    for script in page.css('script[type="application/ld+json"]'):
        if published := _PUBLISHED.search(script.text()):
            draft.describe(dated=published[1])
    if page.root is not None:
        draft.declared_language = page.root.attributes.get("lang") or ""


def _date_from(content: LexborNode, selector: str, draft: Draft) -> None:
    if not draft.date and (dated := content.css_first(selector)):
        draft.describe(dated=dated.attributes["datetime"])
