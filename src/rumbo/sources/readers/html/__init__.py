"""Web pages: the main text without the site around it, and the page's title and date."""

import re
from collections import Counter
from collections.abc import Iterator

from bs4.dammit import EncodingDetector
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rumbo.files import errors
from rumbo.files.text import decode
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.html.blocks import BlockWalker, raise_mark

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

_UNSEEN_TAGS = (
    "script, style, template, svg, canvas, iframe, object, video, audio, select, textarea, button, dialog,"
    "rt, rp, annotation, annotation-xml, s, del, strike"
)
_UNSEEN_STATES = "[aria-hidden=true], [hidden]:not([hidden=until-found])"
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])(?:font-size|opacity)\s*:\s*0(?:px|pt|em)?\s*(?:;|!|$)",
    re.IGNORECASE,
)
_STRIKING_STYLE = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE)
# Word processors and filings raise a mark by its style. A shift of a pixel or two only lines text up.
_RAISING_STYLE = re.compile(
    r"vertical-align\s*:\s*super|(?<![\w-])top\s*:\s*-(?:0?\.[2-9]\d*em|[2-9][\d.]*pt|[3-9][\d.]*px)", re.IGNORECASE
)
_LONGEST_MARK = 4
_MARK_CLASSES = (
    "headerlink viewcode-link mw-editsection hash-link header-anchor anchorjs-link sr-only visually-hidden "
    "screen-reader-text skip-link mw-cite-backlink linenos"
)
_MARKS = ", ".join(f".{name}" for name in _MARK_CLASSES.split())
_SITE_ROLES = frozenset(
    {
        "navigation",
        "banner",
        "contentinfo",
        "search",
        "complementary",
        "dialog",
        "alertdialog",
        "menu",
        "menubar",
    }
)
_SITE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|left|right|global|primary|post|js)[-_]?)?"
    r"(?:nav|navbar|navbox|navigation|navheader|navfooter|menu|footer|(?:sphinx)?sidebar|breadcrumbs?|masthead"
    r"|cookies?|consent|share|sharing|social|newsletter|advert|advertisement|ads?|pagination|related|hidden"
    r"|comments|catlinks|printfooter|noprint)"
    r"(?:[-_](?:bar|banner|notice|box|links?|buttons?|wrapper|container|posts|articles|area|menu|consent))*(?:\s|$)",
    re.IGNORECASE,
)
_SURELY_SITE = re.compile("footer|sidebar|comments|hidden|consent|navbox|noprint", re.IGNORECASE)
_SITE_NOTICE_SIZE = 600
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_NAME = re.compile(r"[.#][a-zA-Z][\w-]*", re.ASCII)
_MAX_HIDING_RULES = 50


def read(data: bytes, builder: DocumentBuilder) -> None:
    page = _parse(decode(data, builder.charset or EncodingDetector.find_declared_encoding(data, is_html=True)))
    _describe(page, builder)
    remove_unseen(page)
    if (content := main_content(page)) is None:
        return
    _date_from(content, "article time[datetime], time[pubdate], time[itemprop=datePublished]", builder)
    remove_site(content)
    _date_from(content, "time[datetime]", builder)
    BlockWalker(builder, with_links=builder.keeps_links).add(content)


def add_markup(markup: str, builder: DocumentBuilder, *, with_links: bool) -> None:
    """Adds HTML that is all content, with no site around it."""
    page = _parse(markup)
    remove_unseen(page)
    if page.body is not None:
        BlockWalker(builder, with_links=with_links).add(page.body)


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


def _describe(page: LexborHTMLParser, builder: DocumentBuilder) -> None:
    meta: dict[str, str | None] = {}
    for tag in page.css("meta[content]"):
        fields = tag.attributes
        name = fields.get("property") or fields.get("name") or fields.get("itemprop") or ""
        meta.setdefault(name.lower(), fields["content"])
    builder.describe(meta.get("citation_title") or meta.get("og:title"))
    if title := page.css_first("title"):
        builder.describe(title.text())
    for name in _DATE_NAMES.split():
        builder.describe(dated=meta.get(name))
    for script in page.css('script[type="application/ld+json"]'):
        if published := _PUBLISHED.search(script.text()):
            builder.describe(dated=published[1])
    if page.root is not None:
        builder.declared_language = page.root.attributes.get("lang") or ""


def _date_from(content: LexborNode, selector: str, builder: DocumentBuilder) -> None:
    if not builder.date and (dated := content.css_first(selector)):
        builder.describe(dated=dated.attributes["datetime"])


def remove_unseen(page: LexborHTMLParser) -> None:
    if page.body is None:
        return
    sheet = _CSS_COMMENT.sub("", "".join([style.text() for style in page.css("style")]))
    if hiding := list(_selectors(sheet, _HIDING_STYLE))[:_MAX_HIDING_RULES]:
        size = len(page.body.text())
        for node in page.body.css(", ".join(hiding)):
            # A page that hides nearly all of itself does so only while it loads.
            if len(node.text()) < 0.8 * size:
                node.decompose(recursive=False)
    for pattern, apply in (_STRIKING_STYLE, _strike), (_RAISING_STYLE, _raise):
        styled = list(_selectors(sheet, pattern))[:_MAX_HIDING_RULES] if pattern.search(sheet) else []
        for node in page.body.css(", ".join(styled)) if styled else ():
            apply(node)
    for node in page.body.css(f":not(span):is({_UNSEEN_TAGS}), {_UNSEEN_STATES}, [class]:is({_MARKS})"):
        if node.tag != "body":
            node.decompose(recursive=False)
    _apply_own_styles(page.body)


def _apply_own_styles(body: LexborNode) -> None:
    for node in body.css("[style]"):
        style = node.attributes["style"] or ""
        if node.tag != "body" and _HIDING_STYLE.search(style):
            node.decompose(recursive=False)
        elif _STRIKING_STYLE.search(style):
            _strike(node)
        elif _RAISING_STYLE.search(style):
            _raise(node)


def _raise(node: LexborNode) -> None:
    if node.tag in ("span", "font", "a") and len(node.text().strip()) <= _LONGEST_MARK:
        raise_mark(node)


def _strike(node: LexborNode) -> None:
    """Only its text goes, so that a table's other cells keep their columns."""
    for text in [each for each in node.traverse(include_text=True) if each.tag == "-text"]:
        text.decompose(recursive=False)


def _selectors(sheet: str, style: re.Pattern[str]) -> Iterator[str]:
    """The classes and ids that the page's own style sheet gives this style always, and never mentions again."""
    mentions = Counter(_CSS_NAME.findall(sheet))
    depth = 0
    for rule in sheet.split("}"):
        depth += rule.count("{")
        selectors, _, declarations = rule.partition("{")
        if depth == 1 and style.search(declarations.strip()):
            yield from (name for name in map(str.strip, selectors.split(",")) if mentions[name] == 1)
        depth = max(0, depth - 1)


def main_content(page: LexborHTMLParser) -> LexborNode | None:
    if page.body is None:
        return None
    marked = page.body.css("main, [role=main]")
    if marked and len(marked[0].text().strip()) > 0 and all(_is_inside(other, marked[0]) for other in marked):
        return marked[0]
    return page.body


def _is_inside(node: LexborNode | None, outer: LexborNode) -> bool:
    while node is not None and node.mem_id != outer.mem_id:
        node = node.parent
    return node is not None


def remove_site(content: LexborNode) -> None:
    """Drops navigation, footers and the like, unless what is so named holds most of the page."""
    size = 0
    for node in content.css(":not(span, a):is(nav, footer, aside, header, form, noscript, div, ul, table, [role])"):
        if node.mem_id != content.mem_id and _is_site(node):
            size = size or _prose_size(content)
            if node.tag == "nav" or 2 * _prose_size(node) <= size:
                node.decompose(recursive=False)


def _prose_size(node: LexborNode) -> int:
    return len(node.text(strip=True)) - sum(len(link.text(strip=True)) for link in node.css("a"))


def _is_site(node: LexborNode) -> bool:
    tag, fields = node.tag, node.attributes
    if tag in ("nav", "form", "noscript") or fields.get("role") in _SITE_ROLES:
        return True
    if tag == "footer":
        return node.parent is None or node.parent.tag not in ("blockquote", "figure")
    if tag == "header":
        return node.css_first("h1, h2, h3") is None or node.css_first("nav") is not None
    if tag == "aside":
        # Inside an article it is a note or a box of facts.
        parent = node.parent
        while parent is not None and parent.tag not in ("article", "section"):
            parent = parent.parent
        if parent is None and "note" not in (fields.get("class") or ""):
            return True
    classes = fields.get("class") or ""
    name = _SITE_NAME.search(f"{classes} {fields.get('id') or ''}")
    # A manual's section takes its id from its heading, which may well be "Comments" or "Cookies".
    if name is None or "section" in classes.split():
        return False
    return _SURELY_SITE.search(name[0]) is not None or _prose_size(node) < _SITE_NOTICE_SIZE
