"""reStructuredText, read as the page that it renders to. Docutils parses it, and no other file is ever opened.

Docutils knows neither Sphinx's roles and directives nor a project's own. It reports them with their source, which is
then read by their general form.
"""

import re
import textwrap
from collections.abc import Iterator

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from rumbo.files import errors
from rumbo.files.text import decode
from rumbo.sources.document import Kind, Place
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.html import add_markup
from rumbo.sources.readers.inline import LinkedText, Run, concatenate, join_runs, raised, visible
from rumbo.sources.readers.notation import numeral
from rumbo.sources.readers.tables import add_table
from rumbo.sources.readers.text import add_text

_MAIL_HEADER = re.compile(r"\s*[\w-]+: .*\n(?:[ \t]+.*\n)*[\w-]+:\s")
_ROLE = re.compile(r":(?:[\w.+-]+:)*?([\w.-]+):`(.+)`", re.DOTALL)
_TITLED = re.compile(r"(.+?)\s*<[^<>]+>", re.DOTALL)
_DIRECTIVE = re.compile(r"\.\. +(?:[\w.+-]+:)*?([\w.-]+) ?::(.*(?:\n +[^\s:].*)*)((?:\n +:[\w -]+:(?: .*)?$)*)", re.M)
_CODE = re.compile(r"code(?:-block)?|sourcecode|doctest|test(?:code|output)|productionlist|math|mermaid|graphviz")
_UNSHOWN = re.compile(
    r"toctree|index|highlight|(?:current)?module|(?:literal)?include|raw|image|contents|meta|role|default-\w+|auto\w+"
    r"|tabularcolumns|test(?:setup|cleanup)|(?:section|module|code)author|sectnum|todo"
)
_SIGNATURES = re.compile(
    r"(?:class|static|abstract)?method|function|class|exception|data|attribute|property|decorator|member|type|struct"
    r"|macro|var|enum|option|envvar|describe|object"
)
_LABELS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
    "seealso": "See also",
}
_WRAPPERS = ("only", "ifconfig", "glossary", "hlist", "container", "tabs", "tab-set", "grid", "figure", "table")
_STRIKING = frozenset({"strike", "strikethrough", "strikeout", "del"})
_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.pending, nodes.decoration, nodes.image, nodes.label)
_EMPHASES = (nodes.emphasis, nodes.strong, nodes.reference)
_LIST_INDENT = 2
_INNER_LEVEL = 50
_MAX_SUBSTITUTED = 1000


def read(data: bytes, builder: DocumentBuilder) -> None:
    text = visible(decode(data, builder.charset))
    try:
        tree = _parse(text, has_header=bool(_MAIL_HEADER.match(text)))
        _Walk(tree, builder).add(tree, "paragraph", 0)
    except RecursionError:
        raise errors.too_deep() from None


def _parse(text: str, *, has_header: bool = False) -> nodes.document:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = False
    settings.syntax_highlight = "none"
    settings.line_length_limit = len(text)
    tree = utils.new_document("", settings)
    Parser(rfc2822=has_header).parse(text, tree)
    return tree


class _Walk:
    def __init__(self, tree: nodes.document, builder: DocumentBuilder) -> None:
        self.builder = builder
        self.tree = tree
        self.is_by_line = True
        self.level = 0
        self.lead = ""
        """A list's number, a note's mark or a field's name, which opens the next paragraph."""
        self.targets = {
            name: each["refuri"] for each in tree.ids.values() if "refuri" in each for name in each["names"]
        }
        automatic = enumerate(tree.autofootnotes, 1 + len(tree.footnotes))
        self.note_numbers: dict[nodes.Node | str, str] = {}
        unnamed = iter(each for each in tree.autofootnote_refs if "refname" not in each)
        for number, note in automatic:
            mention = note["names"][0] if note["names"] else next(unnamed, note)
            self.note_numbers[note] = self.note_numbers[mention] = str(number)

    def add(self, parent: nodes.Node, kind: Kind, indent: int) -> None:
        for node in parent.children:
            if isinstance(node, nodes.Element) and _is_shown(node):
                if self.is_by_line and node.line and node.document is self.tree:
                    self.builder.place = Place("line", node.line)
                self._block(node, kind, indent)

    def _block(self, node: nodes.Element, kind: Kind, indent: int) -> None:
        match node:
            case nodes.section():
                self._section(node)
            case nodes.rubric():
                self.builder.add_heading(self._flat(node).text, _INNER_LEVEL)
            case nodes.raw():
                add_markup(node.astext() if "html" in node["format"] else "", self.builder, with_links=True)
            case nodes.literal_block() | nodes.doctest_block() | nodes.math_block():
                self._paragraph(LinkedText(""), kind, indent)
                self.builder.add_code(node.astext())
            case nodes.TextElement():
                self._paragraph(self._flat(node), kind, indent)
            case nodes.bullet_list() | nodes.enumerated_list():
                self._list(node, indent + _LIST_INDENT * (kind == "item"))
            case nodes.table():
                self._table(node)
            case nodes.system_message():
                self._unparsed(node, kind, indent)
            case nodes.field() | nodes.definition_list_item() | nodes.option_list_item() | nodes.admonition():
                self._led(f"{self._flat(node.children.pop(0)).text.rstrip(':')}:", node, kind, indent)
            case nodes.footnote() | nodes.citation():
                self._led(f"{self._mark(node, node.children[0].astext() if node.children else '')}:", node, "note", 0)
            case _:
                self._led(f"{node.tagname.title()}:" * isinstance(node, nodes.Admonition), node, kind, indent)

    def _section(self, node: nodes.Element) -> None:
        self.is_by_line, self.builder.place = False, Place()
        self.level += 1
        text, links = self._flat(node.children.pop(0))
        self.builder.add_heading(text, self.level, links)
        self.add(node, "paragraph", 0)
        self.level -= 1

    def _led(self, lead: str, node: nodes.Node, kind: Kind, indent: int) -> None:
        self.lead = f"{self.lead} {lead}".strip()
        self.add(node, kind, indent)
        if lead:
            self._paragraph(LinkedText(""), kind, indent)

    def _paragraph(self, content: LinkedText, kind: Kind, indent: int) -> None:
        lead, self.lead = self.lead, ""
        self.builder.add(*concatenate((LinkedText(lead), content), " "), kind, indent=indent)

    def _list(self, node: nodes.Element, indent: int) -> None:
        self._paragraph(LinkedText(""), "paragraph", 0)
        for number, item in enumerate(node.children, node.get("start", 1)):
            mark = f"{node['prefix']}{numeral(number, node['enumtype'])}{node['suffix']}" if "enumtype" in node else ""
            self._led(mark, item, "item", indent)

    def _table(self, node: nodes.Element) -> None:
        self._paragraph(LinkedText(""), "paragraph", 0)
        caption = " ".join(self._flat(each).text for each in node.children if isinstance(each, nodes.title))
        parts = (part for group in node.children if isinstance(group, nodes.tgroup) for part in group.children)
        rows = [(row, isinstance(part, nodes.thead)) for part in parts for row in part.children]
        grid = Grid()
        taken_until: dict[int, int] = {}
        for number, (row, is_heading) in enumerate(rows):
            column = 0
            for cell in (each for each in row.children if isinstance(each, nodes.entry)):
                while taken_until.get(column, 0) > number:
                    column += 1
                height, width = cell.get("morerows", 0) + 1, cell.get("morecols", 0) + 1
                is_label = is_heading if rows[0][1] else column == 0
                grid.put(Cell(*self._flat(cell), is_label), number, column, height, width)
                taken_until.update(dict.fromkeys(range(column, column + width), number + height))
                column += width
        add_table(grid, self.builder, caption)

    def _unparsed(self, message: nodes.Element, kind: Kind, indent: int) -> None:
        """A lesser fault, such as a short underline, is reported beside what Docutils made of the text."""
        sources = [each.astext() for each in message.children if isinstance(each, nodes.literal_block)]
        if not sources or (message["level"] < 3 and not sources[0].startswith("..")):
            return
        if found := _DIRECTIVE.match(sources[0]):
            content = textwrap.dedent(sources[0][found.end() :])
            self._directive(found[1].lower(), textwrap.dedent(f"   {found[2].strip()}"), content, kind, indent)
        else:
            add_text(sources[0], self.builder, by_line=False)

    def _directive(self, name: str, argument: str, content: str, kind: Kind, indent: int) -> None:
        if _UNSHOWN.fullmatch(name):
            return
        if _CODE.fullmatch(name):
            self.builder.add_code(content if content.strip() else argument)
        elif _SIGNATURES.fullmatch(name):
            self.builder.add_code(argument)
            self.add(_parse(content), kind, indent)
        elif name in _WRAPPERS:
            self.add(_parse(content), kind, indent)
        elif name in _LABELS and name != "seealso":
            version, *said = argument.split(maxsplit=1) or [""]
            self._led(f"{_LABELS[name]} {version}:", _parse("\n".join([*said, content])), kind, indent)
        else:
            label = _LABELS.get(name, name.replace("-", " ").capitalize())
            self._led(f"{label}:", _parse(f"{argument}\n{content}"), kind, indent)

    def _flat(self, node: nodes.Node) -> LinkedText:
        return join_runs(self._runs(node, None))

    def _runs(self, parent: nodes.Node, target: str | None) -> Iterator[Run]:
        before = ""
        for node in parent.children:
            if not isinstance(node, nodes.Element):
                # Markup cannot be nested, but authors write code inside emphasis all the same.
                before = node.astext()
                yield before.replace("``", "") if isinstance(parent, _EMPHASES) else before, target
            elif isinstance(node, nodes.problematic):
                yield _role_text(node.astext()), target
            elif isinstance(node, nodes.footnote_reference | nodes.citation_reference):
                yield self._mark(node, node.astext()), None
            elif isinstance(node, nodes.substitution_reference):
                meant = self.tree.substitution_defs.get(node["refname"], node)
                yield meant.astext()[:_MAX_SUBSTITUTED], target
            elif isinstance(node, nodes.superscript):
                yield raised(node.astext(), before), target
            elif isinstance(node, nodes.reference):
                yield from self._runs(node, node.get("refuri") or self.targets.get(node.get("refname")))
            elif _is_shown(node) and not isinstance(node, nodes.system_message):
                yield from self._runs(node, target)
                yield " " * (not isinstance(node, nodes.Inline) or isinstance(node, nodes.option_group)), None

    def _mark(self, node: nodes.Element, label: str) -> str:
        """Of a note or a citation, or of a mention of one."""
        if isinstance(node, nodes.citation | nodes.citation_reference):
            return f"[{label}]"
        number = self.note_numbers.get(node) or self.note_numbers.get(node.get("refname", ""))
        return f"[^{number or ('*' if node.get('auto') else label)}]"


def _is_shown(node: nodes.Element) -> bool:
    is_index = isinstance(node, nodes.topic) and "contents" in node["classes"]
    return not isinstance(node, _UNSEEN) and not is_index and _STRIKING.isdisjoint(node["classes"])


def _role_text(source: str) -> str:
    """What Sphinx shows for a role: its title, or else its target."""
    if not (found := _ROLE.fullmatch(source)):
        return source
    role, text = found[1].lower(), found[2]
    if role in _STRIKING:
        return ""
    if role not in ("samp", "file", "kbd") and (titled := _TITLED.fullmatch(text)):
        return titled[1]
    if role in ("pep", "rfc"):
        return f"{role.upper()} {text.partition('#')[0]}"
    text = re.sub(r"^[\w.-]+:(?=[\w~])", "", text.lstrip("!"))
    text = text.rpartition(".")[2].lstrip("~") if text.startswith("~") else text
    return f"{text}()" if role in ("func", "meth") and not text.endswith(")") else text
