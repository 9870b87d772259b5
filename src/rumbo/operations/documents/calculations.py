"""Working out figures, from documents or from what is given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rumbo.errors import RumboError
from rumbo.evidence.provenance import Calculation
from rumbo.messages import cut_short, say
from rumbo.operations.core.declaration import About, Effect, ToolPolicy, operation
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.documents.reading import open_library
from rumbo.sources.passage import Passage

if TYPE_CHECKING:
    from rumbo.evidence.calculation_inputs import InputRequest
    from rumbo.sources.library import Library

MOST_LINES, LONGEST_LINE = 200, 2000

_FORMULA = re.compile(r"(?:(?P<name>[^\s=(]+) ?(?:\((?P<unit>[^=]*)\))? ?=)?(?P<formula>.*)")
_INPUT = re.compile(r"(?P<name>[^\s=]+) ?= ?(?P<figure>[^@]*?) ?(?:@ ?(?P<document>.*?)(?::(?P<pages>[\d, -]+))?)?")
_FIGURE = re.compile(r"\[(?P<column>.+)\]|\(?[-−]?(?P<currency>[$€£¥]?)\(?[-−]?\d+(?:[.,]\d+)*\)?")


@dataclass(frozen=True)
class RefusedFigure:
    name: str
    reason: str


@dataclass(frozen=True)
class Calculated:
    calculations: tuple[Calculation, ...]
    refused: tuple[RefusedFigure, ...]

    @property
    def ok(self) -> bool:
        return not self.refused


@operation(
    "calculate",
    Effect.READS,
    "Work out formulas exactly, finding each input in its document.",
    "Calcula fórmulas con exactitud y localiza cada dato en su documento.",
    role="member",
    tool=ToolPolicy("calculating", "calculando", outside_text="inputs", default_documents=True),
)
def calculate(
    workspace: Workspace,
    formulas: Annotated[
        Sequence[str] | str,
        About(
            '"margin (%) = profit / sales". Scales are converted; has sum, average, min, max, count',
            "«margen (%) = beneficio / ventas». Convierte escalas; admite sum, average, min, max, count",
        ),
    ],
    *,
    inputs: Annotated[
        Sequence[str] | str,
        About(
            '"sales=5,687 USD million @ FILE:PAGE", or a column: "rent=[Rent] EUR @ FILE"; repeatable',
            "«ventas=5.687 millones de EUR @ ARCHIVO:PÁGINA», o una columna: «renta=[Renta] EUR @ ARCHIVO»; repetible",
            flag="--input",
            metavar="NAME=VALUE",
        ),
    ] = (),
    docs: Annotated[
        Sequence[str | Path] | str | Path,
        About("A file or folder; repeatable", "Archivo o carpeta; repetible", metavar="PATH"),
    ] = (),
) -> Calculated:
    from rumbo.evidence import calculations
    from rumbo.evidence.calculation_inputs import Calculate, FormulaRequest

    asked = []
    for number, line in enumerate(_lines(formulas), 1):
        parts = _FORMULA.fullmatch(line)
        assert parts
        name = parts["name"] or f"{say('result', 'resultado')}_{number}"
        asked.append(FormulaRequest(name=name, formula=parts["formula"].strip(), unit=parts["unit"] or ""))
    reader = _InputReader(workspace, several(docs))
    request = Calculate(inputs=list(map(reader.read, _lines(inputs))), formulas=asked)
    outcome = calculations.calculate(request, (), reader.passages.get, (), document=reader.document, any_number=True)
    results = tuple(each for each in outcome.calculations if not each.is_input)
    return Calculated(results, tuple(RefusedFigure(it.name, reader.in_words(it.reason)) for it in outcome.refused))


def _lines(given: Sequence[str] | str) -> list[str]:
    lines = several(given)
    if len(lines) > MOST_LINES or any(len(line) > LONGEST_LINE for line in lines):
        raise RumboError(
            "bad_value",
            f"Give at most {MOST_LINES} formulas and as many inputs, each of up to {LONGEST_LINE} characters.",
            f"Da como mucho {MOST_LINES} fórmulas y otros tantos datos, de hasta {LONGEST_LINE} caracteres.",
        )
    return [" ".join(line.split()) for line in lines]


class _InputReader:
    """Turns "NAME=VALUE UNIT @ FILE:PAGE" into a request that names passages."""

    def __init__(self, workspace: Workspace, docs: Sequence[str]) -> None:
        self.workspace, self.docs = workspace, docs
        self.passages: dict[str, Passage] = {}
        self.places: dict[str, str] = {}
        self.library: Library | None = None

    def read(self, line: str) -> "InputRequest":
        from rumbo.evidence.calculation_inputs import InputRequest

        parts = _INPUT.fullmatch(line)
        figure = parts and _FIGURE.match(parts["figure"])
        if not parts or not figure:
            shown = cut_short(line, 60)
            raise RumboError(
                "bad_value",
                f"“{shown}” is not an input. Write NAME=VALUE, then any unit, then @ FILE if it is from a document.",
                f"«{shown}» no es un dato. Escribe NOMBRE=VALOR, su unidad y, si es de un documento, @ ARCHIVO.",
            )
        unit = f"{figure['currency'] or ''} {parts['figure'][figure.end() :]}".strip()
        column, value = figure["column"] or "", None if figure["column"] else figure[0]
        source = "assumption"
        if parts["document"] is not None or column:
            source = self.place(parts["document"] or "", parts["pages"], column, value or "")
        reason = say("no document was named", "no se indicó documento")
        return InputRequest(name=parts["name"], value=value, column=column, unit=unit, source=source, reason=reason)

    def place(self, name: str, pages: str | None, column: str, value: str) -> str:
        """The ids of the passages that could have it."""
        from rumbo.language.words import words
        from rumbo.sources.outline import on_pages

        library = self.library = self.library or open_library(self.workspace, self.docs, needs_one=True)
        contents = library.contents()
        source = contents[0].source if len(contents) == 1 and not name else library.source_called(name)
        passages = on_pages(library.passages_of(source), pages) if pages else library.passages_of(source)
        if column:
            likely = [it for it in passages if it.table and set(words(column)) <= set(words(it.text))]
        else:
            digits = re.sub(r"\D", "", value).strip("0")
            likely = [it for it in passages if digits in re.sub(r"[.,\s]", "", it.text)]
        if column and len({it.table for it in likely}) > 1:
            places = "; ".join(list(dict.fromkeys(it.locator for it in likely))[:10])
            raise RumboError(
                "bad_value",
                f"Several tables have “{column}” ({places}). Give its page, or its figures one by one.",
                f"Varias tablas tienen «{column}» ({places}). Indica su página, o da sus cifras una a una.",
            )
        self.passages |= {it.id: it for it in likely or passages[:3]}
        ids = " ".join(it.id for it in likely or passages[:3])
        self.places[ids] = Path(source).name + (f":{pages}" if pages else "")
        return ids

    def document(self, source: str) -> list[Passage]:
        return self.library.passages_of(source) if self.library else []

    def in_words(self, reason: str) -> str:
        for ids in sorted(filter(None, self.places), key=len, reverse=True):
            reason = reason.replace(ids, self.places[ids])
        return reason
