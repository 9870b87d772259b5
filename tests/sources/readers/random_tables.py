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
FORMATS = {
    "plain": lambda number: f"{number / 10 ** (number % 3):,.1f}",
    "spanish": lambda number: f"{number / 100:_.2f} €".replace(".", ",").replace("_", "."),
    "spaced": lambda number: f"{number:_}".replace("_", " "),
    "accounts": lambda number: f"{number:,}" if number % 3 else f"({number:,})",
    "shares": lambda number: f"{number / 10_000:.3f}%" + "†" * (number % 5 == 0),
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
        "heading": pick.choice(
            ["words", "years", "groups", "groups", "over years", "wrapped", "uneven", "uneven", "three rows"]
        ),
        "align": pick.choice(["right", "right", "center", "left"]),
        "labels": pick.choice(["names", "names", "years", "ages"]),
        "figures": pick.choice(list(FORMATS)),
        "widths": pick.choice(["fixed", "fitted"]),
        "heading_align": pick.choice(["same", "center"]),
        "vertical": pick.choice(["top", "horizon", "bottom"]),
        "page": pick.choice(["plain", "plain", "plain", "two columns", "sideways", "short"]),
        **{name: pick.random() < 0.3 for name in ("wraps", "sections", "signs", "gaps", "bold", "corner", "words")},
    }
    names, header = _header(pick, style)
    labels = pick.sample([f"{kind} {noun}" for kind in KINDS for noun in NOUNS], 22 if style["page"] == "short" else 7)
    if style["labels"] != "names":
        labels = [str(2005 + n) if style["labels"] == "years" else f"{4 * n}–{4 * n + 3}" for n in range(len(labels))]
    numbers = iter(pick.sample(range(3000, 900_000, 11), 300))
    figures, cells = [], []
    for index, label in enumerate(labels):
        if style["sections"] and index % 4 == 0:
            cells.append(f"table.cell(colspan: {len(names) + 1}, align: left)[*Costs of area {'ABCDEF'[index // 4]}*]")
        label += f" {pick.choice(TAILS)}" * (style["wraps"] and style["labels"] == "names" and pick.random() < 0.4)
        cells.append(f"[{label}]")
        for position, name in enumerate(names):
            value = FORMATS[style["figures"]](next(numbers))
            if style["words"] and position == 0:
                value = pick.choice(["Open", "Closed", "On hold"])
            elif style["gaps"] and index and position != len(names) - 1 and pick.random() < 0.25:
                cells.append("[]")
                continue
            sign = "$" * (style["signs"] and index == 0 and value[0].isdigit() and style["figures"] == "plain")
            cells.append(f"[\\$#h(1fr){value}]" if sign else f"[{value}]")
            figures.append(Figure(label, name, sign + value))
    return _document(pick, style, len(names), header, cells), figures, style


def _heading_tree(pick, style):
    """Each heading, with the headings under it."""
    count = 2 if style["page"] == "two columns" else pick.randint(2, 4)
    years, words = (
        [(name, []) for name in names] for names in (["2031", "2030", "2029", "2028"], pick.sample(MEASURES, 8))
    )
    groups = pick.choice([["Town", "County"], ["2031", "2030"], ["First half", "Second half"]])
    trees = {
        "years": years[:count],
        "wrapped": [(name, []) for name in pick.sample(LONG_MEASURES, count)],
        "over years": [("Year ended June 30", years[:count])],
    }
    if style["page"] != "two columns":
        trees["groups"] = [(group, words[: min(count, 3)]) for group in groups]
        trees["uneven"] = pick.sample([(groups[0], words[:2]), (groups[1], words[2:5]), words[5]], 3)
        trees["three rows"] = [(group, [("Men", words[:2]), ("Women", words[:2])]) for group in groups]
    return trees.get(style["heading"], words[:count])


def _columns(tree):
    return [f"{name} {lower}".strip() for name, under in tree for lower in _columns(under) or [""]]


def _header(pick, style):
    tree = _heading_tree(pick, style)
    rows = [tree]
    while lower := [each for _, under in rows[-1] for each in under]:
        rows.append(lower)
    mark, aligned = "*" * style["bold"], "center" if style["heading_align"] == "center" else style["align"]
    corner = f"[{mark}Item{mark}]" if style["corner"] else "[]"
    cells = [f"table.cell(rowspan: {len(rows)}, align: left + bottom){corner}"]
    for depth, row in enumerate(rows):
        for name, under in row:
            rule = "#v(-0.8em)#line(length: 100%, stroke: 0.4pt)" * (style["stroke"] == "booktabs")
            span = (
                f"colspan: {len(_columns(under))}, align: center"
                if under
                else f"rowspan: {len(rows) - depth}, align: {aligned} + bottom"
            )
            cells.append(f"table.cell({span})[{mark}{name}{mark}{rule * bool(under)}]")
    return _columns(tree), cells


def _document(pick, style, count, header, cells):
    rule = "table.hline(), " * (style["stroke"] in ("booktabs", "columns"))
    is_fitted = (
        style["widths"] == "fitted"
        and style["heading"] != "wrapped"
        and not style["signs"]
        and style["stroke"] != "booktabs"
    )
    width = "auto" if is_fitted else f"{min(2.1, 14.2 / count):.2f}cm"
    table = (
        f"table(columns: (3.6cm,) + ({width},) * {count}, stroke: {STROKES[style['stroke']]}, "
        f"inset: (x: 4pt, y: {pick.choice([3.5, 5, 7])}pt), "
        f"align: (x, _) => {style['vertical']} + if x == 0 {{ left }} else {{ {style['align']} }}, "
        f"table.header(repeat: {pick.choice(['true', 'false'])}, {rule}{', '.join(header)}), "
        f"{rule}{', '.join(cells)}, {rule})"
    )
    page = {"two columns": ", columns: 2", "short": ", height: 12cm"}.get(style["page"], "")
    table = f"#rotate(-90deg, reflow: true, box(width: 18cm, {table}))" if style["page"] == "sideways" else f"#{table}"
    beside = f"#colbreak()\n{PROSE} {PROSE} {PROSE}" * (style["page"] == "two columns")
    return (
        f"#set page(margin: 1.8cm{page})\n#set text({pick.choice([8, 8.5, 9])}pt, hyphenate: false)\n"
        f"#set table.cell(breakable: false)\n{PROSE}\n\nTable 1. Running costs\n\n{table}\n\n{PROSE}\n{beside}"
    )
