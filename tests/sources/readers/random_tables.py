"""Random tables set by Typst in the usual styles, with what each of their figures means."""

import random
from typing import NamedTuple

NOUNS = [
    "rent",
    "wages",
    "fuel",
    "grants",
    "repairs",
    "freight",
    "timber",
    "cement",
    "permits",
    "cleaning",
    "insurance",
    "training",
    "postage",
    "water",
]
KINDS = ["Office", "Depot", "Harbour", "Northern", "Rural", "Seasonal", "Shared", "Leased"]
TAILS = ["and other charges paid during the year", "for the sites that were opened before the merger"]
MEASURES = ["Budget", "Spent", "Left", "Planned", "Actual", "Claimed", "Paid", "Owed"]
LONG_MEASURES = ["Amount brought forward", "Charged to the year", "Paid in cash", "Still to be paid", "Set aside"]
PROSE = (
    "The committee looked at these figures in the spring and again in the autumn, and it asked the treasurer to "
    "explain why some of them had changed so much since the last meeting of the members, which was held in "
    "the town hall."
)
STROKES = {
    "grid": "0.5pt",
    "none": "none",
    "booktabs": "none",
    "rows": "(x: none, y: 0.4pt)",
    "columns": "(x: 0.4pt, y: none)",
}


class Figure(NamedTuple):
    row: str
    column: str
    value: str


def random_table(seed):
    """The source of a document, its figures, and the choices that were made."""
    pick = random.Random(seed)
    style = {
        "stroke": pick.choice(list(STROKES)),
        "heading": pick.choice(["words", "years", "groups", "groups", "over years", "wrapped"]),
        "align": pick.choice(["right", "right", "center", "left"]),
        "heading_align": pick.choice(["same", "center"]),
        "vertical": pick.choice(["top", "horizon", "bottom"]),
        "page": pick.choice(["plain", "plain", "plain", "two columns", "sideways", "short"]),
        **{name: pick.random() < 0.3 for name in ("wraps", "sections", "signs", "gaps", "bold", "corner", "words")},
    }
    names, header = _header(pick, style)
    labels = pick.sample([f"{kind} {noun}" for kind in KINDS for noun in NOUNS], 22 if style["page"] == "short" else 7)
    numbers = iter(pick.sample(range(3000, 900_000), 200))
    figures, cells = [], []
    for index, label in enumerate(labels):
        if style["sections"] and index % 4 == 0:
            cells.append(f"table.cell(colspan: {len(names) + 1}, align: left)[*Costs of area {'ABCDEF'[index // 4]}*]")
        label += f" {pick.choice(TAILS)}" * (style["wraps"] and pick.random() < 0.4)
        cells.append(f"[{label}]")
        for position, name in enumerate(names):
            value = f"{next(numbers) / 10 ** pick.randrange(3):,.1f}"
            if style["words"] and position == 0:
                value = pick.choice(["Open", "Closed", "On hold"])
            elif style["gaps"] and index and position != len(names) - 1 and pick.random() < 0.25:
                cells.append("[]")
                continue
            sign = "$" * (style["signs"] and index == 0 and value[0].isdigit())
            cells.append(f"[\\$#h(1fr){value}]" if sign else f"[{value}]")
            figures.append(Figure(label, name, sign + value))
    return _document(pick, style, len(names), header, cells), figures, style


def _header(pick, style):
    count = 2 if style["page"] == "two columns" else pick.randint(2, 4)
    years = [str(2031 - back) for back in range(count)]
    groups, names = [], pick.sample(MEASURES, count)
    if style["heading"] == "groups" and style["page"] != "two columns":
        groups, names = pick.choice([["Town", "County"], years[:2], ["First half", "Second half"]]), names[:3]
    elif style["heading"] == "over years":
        groups, names = ["Year ended June 30"], years
    elif style["heading"] != "groups":
        names = {"words": names, "years": years, "wrapped": pick.sample(LONG_MEASURES, count)}[style["heading"]]
    mark, aligned = "*" * style["bold"], "center" if style["heading_align"] == "center" else style["align"]
    corner = f"[{mark}Item{mark}]" if style["corner"] else "[]"
    cells = [f"table.cell(rowspan: {1 + bool(groups)}, align: left + bottom){corner}"]
    for group in groups:
        rule = ", stroke: (bottom: 0.4pt)" * (style["stroke"] == "booktabs" and len(groups) == 1)
        cells.append(f"table.cell(colspan: {len(names)}, align: center{rule})[{mark}{group}{mark}]")
    cells += [f"table.cell(align: {aligned} + bottom)[{mark}{name}{mark}]" for name in names * (len(groups) or 1)]
    return [f"{group} {name}".strip() for group in groups or [""] for name in names], cells


def _document(pick, style, count, header, cells):
    rule = "table.hline(), " * (style["stroke"] in ("booktabs", "columns"))
    table = (
        f"table(columns: (3.6cm,) + ({pick.choice([1.9, 2.1])}cm,) * {count}, stroke: {STROKES[style['stroke']]}, "
        f"inset: (x: 4pt, y: {pick.choice([3.5, 5, 7])}pt), "
        f"align: (x, _) => {style['vertical']} + if x == 0 {{ left }} else {{ {style['align']} }}, "
        f"table.header(repeat: {pick.choice(['true', 'false'])}, {rule}{', '.join(header)}), "
        f"{rule}{', '.join(cells)}, {rule})"
    )
    page = {"two columns": ", columns: 2", "short": ", height: 12cm"}.get(style["page"], "")
    table = f"#rotate(-90deg, reflow: true, box(width: 18cm, {table}))" if style["page"] == "sideways" else f"#{table}"
    beside = f"#colbreak()\n{PROSE} {PROSE} {PROSE}" * (style["page"] == "two columns")
    return (
        f"#set page(margin: 1.8cm{page})\n#set text({pick.choice([8, 9, 9.5])}pt, hyphenate: false)\n"
        f"#set table.cell(breakable: false)\n{PROSE}\n\nTable 1. Running costs\n\n{table}\n\n{PROSE}\n{beside}"
    )
