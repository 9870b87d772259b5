"""Markdown, read as the page that it renders to."""

import re

from markdown_it import MarkdownIt

from rumbo.files import errors
from rumbo.files.text import decode
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.html import add_markup
from rumbo.sources.readers.inline import visible

_MAX_DEPTH = 100
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+) *\n(?=[\w-]+ *[:=])(.*?)\n(?:\1|\.\.\.) *$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^(title|date|status) *[:=] *[\"']?(.*?)[\"']? *$", re.MULTILINE | re.IGNORECASE)
# CommonMark has no footnotes: it would run them together, or swallow them as link definitions.
_FOOTNOTE = re.compile(r"^(?=\[\^[^\]\s]+\]:)", re.MULTILINE)
# Pasted text may have a no-break space after the mark of a heading or an item, where CommonMark wants a plain one.
_UNBROKEN_MARK = re.compile(r"^( *(?:#{1,6}|[-*+]|\d{1,9}[.)]))\xa0", re.MULTILINE)


def read(data: bytes, builder: DocumentBuilder) -> None:
    text = _UNBROKEN_MARK.sub(r"\1 ", visible(decode(data, builder.charset)))
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): value for name, value in _FIELD.findall(front[2])}
        builder.describe(fields.get("title"), fields.get("date"), fields.get("status"))
        text = text[front.end() :]
    parser = MarkdownIt("js-default", {"html": True, "maxNesting": _MAX_DEPTH})
    tokens = parser.parse(_FOOTNOTE.sub("\n\\\\", text))
    # The parser would leave out anything deeper, silently.
    if any(token.level >= _MAX_DEPTH - 1 for token in tokens):
        raise errors.too_deep()
    page = parser.renderer.render(tokens, parser.options, {})
    add_markup(page, builder, with_links=True)
