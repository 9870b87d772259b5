"""The styles of a Word report. All its formatting is here, so that a reader can restyle it in Word."""

from dataclasses import dataclass

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Pt, RGBColor

from rumbo.messages import Language

TEXT_WIDTH = Cm(16)
INK, MUTED, RULE, ACCENT, TINT = "1D252D", "5A6672", "D5DBE1", "14496B", "F1F5F8"
WARM, WARM_TINT = "8A5410", "FBF5EA"
SERIF, SANS = "Cambria", "Calibri"


@dataclass(frozen=True)
class _Look:
    size: float = 11
    colour: str = INK
    before: float = 0
    after: float = 8
    font: str = SANS
    bold: bool = False
    italic: bool = False
    leads: bool = False
    """Stays on the page of the paragraph that follows."""
    base: str = "Normal"


_PARAGRAPHS = {
    "Normal": _Look(),
    "Label": _Look(9, MUTED, 14, 4, bold=True, leads=True),
    "Title": _Look(23, ACCENT, 0, 6, SERIF, bold=True),
    "Subtitle": _Look(13, MUTED, 0, 4),
    "Date": _Look(9.5, MUTED, 0, 12),
    "Heading 1": _Look(15, ACCENT, 18, 6, SERIF, bold=True, leads=True),
    "Heading 2": _Look(12, INK, 12, 4, SERIF, bold=True, leads=True),
    "Heading 1 Annex": _Look(12, ACCENT, 14, 4, SERIF, bold=True, leads=True, base="Heading 1"),
    "Summary": _Look(after=6),
    "Summary Label": _Look(13, ACCENT, 6, 6, SERIF, bold=True, leads=True, base="Summary"),
    "Heading 1 Summary": _Look(13, ACCENT, 6, 6, SERIF, bold=True, leads=True, base="Heading 1"),
    "Summary Bullet": _Look(after=6, base="Summary"),
    "Caption": _Look(10, INK, 10, 4, bold=True, leads=True),
    "Disagreement Caption": _Look(10, WARM, 10, 4, bold=True, leads=True, base="Caption"),
    "List Bullet": _Look(after=4),
    "Annex Bullet": _Look(10, after=4, base="List Bullet"),
    "Note": _Look(10, MUTED, italic=True),
    "Fact": _Look(10, after=3),
    "Bibliography": _Look(10, after=4),
    "Table Text": _Look(10, before=2, after=2),
    "Table Figure": _Look(10, before=2, after=2, base="Table Text"),
    "Table End": _Look(6, after=0),
    "toc 1": _Look(10, ACCENT, after=1),
    "Header": _Look(8.5, MUTED, after=0),
    "Footer": _Look(8.5, MUTED, after=0),
}
_CHARACTERS = {"Hyperlink": (ACCENT, None), "Citation": (ACCENT, 8.5), "Detail": (MUTED, 9), "Code": (INK, 9)}
_BUILT_IN = {"Date", "Bibliography", "toc 1", "Hyperlink"}


def element(xml: str) -> BaseOxmlElement:
    """An element from fixed WordprocessingML, never from a report's text."""
    return parse_xml(f"<w:root {nsdecls('w')}>{xml}</w:root>")[0]  # type: ignore[no-any-return]


def apply_styles(document: Document, language: Language) -> None:
    styles = document.styles
    for name, look in _PARAGRAPHS.items():
        _define_paragraph(document, name, look)
    for name, (colour, size) in _CHARACTERS.items():
        font = styles.add_style(name, WD_STYLE_TYPE.CHARACTER, name in _BUILT_IN).font
        font.color.rgb, font.size = RGBColor.from_string(colour), Pt(size) if size else None
    styles["Hyperlink"].font.underline = True
    styles["Code"].font.name = "Consolas"
    styles["Label"].font.all_caps = True
    styles["Table Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    styles["Footer"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    styles["Header"].paragraph_format.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    for name, indent in ("Fact", Cm(3)), ("Bibliography", Cm(0.9)):
        form = styles[name].paragraph_format
        form.left_indent, form.first_line_indent, form.keep_together = indent, -indent, True
    for name in "List Bullet", "Summary Bullet":
        styles[name].element.pPr.get_or_add_numPr().get_or_add_numId().val = 1
    styles["Heading 1"].element.pPr.append(element('<w:outlineLvl w:val="0"/>'))
    styles["Heading 2"].element.pPr.append(element('<w:outlineLvl w:val="1"/>'))
    _decorate(document)
    _define_tables(document)
    for default in styles.element.xpath("w:docDefaults//w:lang"):
        default.set(qn("w:val"), "es-ES" if language == "es" else "en-GB")


def new_numbering(document: Document) -> int:
    """The id of a list that is numbered from 1."""
    numbering = document.part.numbering_part.element
    [decimal] = numbering.xpath("w:abstractNum[w:lvl/w:pStyle/@w:val='ListNumber']/@w:abstractNumId")
    made = numbering.add_num(int(decimal))
    made.add_lvlOverride(0).add_startOverride(1)
    return int(made.numId)


def _define_paragraph(document: Document, name: str, look: _Look) -> None:
    styles = document.styles
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, name in _BUILT_IN)
    style = styles[name]
    twin = f"../w:style[w:link/@w:val='{style.style_id}']"
    for inherited in style.element.xpath(f"w:pPr | w:rPr | w:link | {twin}"):
        inherited.getparent().remove(inherited)
    if name != "Normal":
        style.base_style = styles[look.base]
    font, form = style.font, style.paragraph_format
    font.name, font.size, font.bold, font.italic = look.font, Pt(look.size), look.bold, look.italic
    font.color.rgb = RGBColor.from_string(look.colour)
    form.space_before, form.space_after, form.line_spacing = Pt(look.before), Pt(look.after), 1.1
    form.keep_with_next, form.widow_control = look.leads, True


def _line(side: str, colour: str, eighths: int, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="{colour}"/>'


def _decorate(document: Document) -> None:
    def add(name: str, *parts: str) -> None:
        for xml in parts:
            # Word refuses properties that are out of the schema's order.
            document.styles[name].element.pPr.insert_element_before(element(xml), "w:tabs", "w:spacing")

    add("Date", f"<w:pBdr>{_line('bottom', ACCENT, 12, 8)}</w:pBdr>")
    add("Header", f"<w:pBdr>{_line('bottom', RULE, 4, 4)}</w:pBdr>")
    sides = (_line(side, TINT, 4, 8) for side in ("top", "left", "bottom", "right"))
    box = f"<w:pBdr>{''.join(sides)}</w:pBdr>"
    for name in "Summary", "Heading 1 Summary", "Summary Bullet":
        add(name, box, f'<w:shd w:val="clear" w:color="auto" w:fill="{TINT}"/>')
        # Equal indents make one box of consecutive paragraphs.
        form = document.styles[name].paragraph_format
        form.left_indent, form.right_indent, form.first_line_indent = Pt(8), Pt(8), Pt(0)


def _define_tables(document: Document) -> None:
    def define(name: str, borders: str, margin: int, more: str) -> None:
        sides = "".join(f'<w:{side} w:w="{margin}" w:type="dxa"/>' for side in ("left", "right"))
        document.styles.element.append(
            element(
                f'<w:style w:type="table" w:customStyle="1" w:styleId="{name.replace(" ", "")}">'
                f'<w:name w:val="{name}"/><w:basedOn w:val="TableNormal"/>'
                f"<w:tblPr><w:tblBorders>{borders}</w:tblBorders><w:tblCellMar>{sides}</w:tblCellMar></w:tblPr>"
                f"{more}</w:style>"
            )
        )

    underline = f"<w:tcPr><w:tcBorders>{_line('bottom', ACCENT, 8)}</w:tcBorders></w:tcPr>"
    define(
        "Report Table",
        _line("bottom", RULE, 4) + _line("insideH", RULE, 4),
        100,
        f'<w:tblStylePr w:type="firstRow">{underline}</w:tblStylePr>',
    )
    define(
        "Disagreement Table",
        _line("top", WARM, 8) + _line("insideV", "FFFFFF", 48),
        160,
        f'<w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="{WARM_TINT}"/></w:tcPr>',
    )
