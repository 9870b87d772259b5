"""Reports to render, about the fictional bakery of the example folder."""

from dataclasses import replace

from rumbo.evidence.calculation_inputs import Calculate
from rumbo.evidence.calculations import calculate
from rumbo.evidence.provenance import needed_for
from rumbo.evidence.shown_figures import find_shown
from rumbo.messages import Message
from rumbo.report.structure import (
    Block,
    CellProof,
    Citation,
    Emphasis,
    Method,
    Removal,
    Report,
    Section,
    Sentence,
    Skipped,
    Source,
)
from rumbo.sources.passage import Passage
from rumbo.workflows.research.edition import add_version, editions_of

FOLDER = "/home/someone/private/vans"
PILOT, COSTS, SURVEY = f"{FOLDER}/pilot.md", f"{FOLDER}/money/costs.md", f"{FOLDER}/survey.pdf"
PAGE = "https://example.org/grants/clean_transport_(2027)?region=north&lang=" + "0123456789abcdef" * 7

RANGE = Message(
    "The average range of a loaded electric van was 210 km on a full charge.",
    "La autonomía media de una furgoneta eléctrica cargada fue de 210 km con la batería llena.",
)
ROUTES = Message(
    "Nine of the cooperative's 12 delivery routes are shorter than 120 km.",
    "Nueve de las 12 rutas de reparto de la cooperativa miden menos de 120 km.",
)
MOUNTAIN = Message(
    "The pilot vans came back from the mountain routes with as little as 8% of their battery.",
    "Las furgonetas del piloto llegaron a volver de las rutas de montaña con solo un 8 % de batería.",
)
SAVING = Message(
    "Nine electric vans would save the cooperative about €26,300 a year in running costs.",
    "Nueve furgonetas eléctricas ahorrarían a la cooperativa unos 26.300 € al año en costes de uso.",
)
LOW = Message("Installing the chargers will cost €38,000.", "Instalar los cargadores costará 38.000 €.")
HIGH = Message("Installing the chargers will cost €52,000.", "Instalar los cargadores costará 52.000 €.")
GRANT = Message("The grant pays €7,000 for each van.", "La ayuda paga 7.000 € por cada furgoneta.")
INFERENCE = Message(
    "The town routes can therefore change first, and the mountain routes can wait for a winter test.",
    "Por tanto, las rutas urbanas pueden cambiar primero y las de montaña, esperar a una prueba en invierno.",
)
USE = Message(
    "April 22.4|May 21.8|June 23.5|July 25.9|August 26.3",
    "Abril 22,4|Mayo 21,8|Junio 23,5|Julio 25,9|Agosto 26,3",
)


def full_report(language="en"):
    """As a model would write it, with every feature."""

    def t(en, es):
        return Message(en, es).in_(language)

    def passage(name, source, locator, *texts):
        text = " ".join(text.in_(language) for text in texts).replace("|", "\n")
        return Passage(id=name, source=source, locator=locator, text=text, language=language)

    passages = (
        passage("range", PILOT, t("Range", "Autonomía"), RANGE, ROUTES, MOUNTAIN),
        passage("use", PILOT, t("Energy use", "Consumo"), USE),
        passage("costs", COSTS, t("Running costs", "Costes de uso"), LOW, SAVING),
        passage("survey", SURVEY, "p. 3", HIGH),
        passage("grant", PAGE, "", GRANT),
    )

    def said(*quotes, text=None, check="checked", **more):
        quotes = [quote if isinstance(quote, str) else quote.in_(language) for quote in quotes]
        citations = tuple(
            Citation(source=it.source, locator=it.locator, quote=quote, passage=it.id)
            for quote in quotes
            for it in passages
            if quote in it.text
        )
        return Sentence(text=text or quotes[0], check=check, citations=citations, **more)

    inference = Sentence(text=INFERENCE.in_(language), check="analysis")
    both = t(
        "Each van attracts a grant of €7,000, and nine would save some €26,300 a year.",
        "Cada furgoneta recibe 7.000 € de ayuda, y nueve ahorrarían unos 26.300 € al año.",
    )
    months = (said(row, cells=tuple(row.split()), block=1) for row in USE.in_(language).split("|"))
    use = Block(
        kind="table",
        caption=t("Electricity used in the pilot", "Consumo durante el piloto"),
        columns=(t("Month", "Mes"), t("kWh per 100 km", "kWh por 100 km")),
    )
    sections = (
        Section(
            id="a",
            title=t("Summary", "Resumen"),
            role="summary",
            sentences=(said(ROUTES), said(SAVING), inference),
            blocks=(Block(),),
        ),
        Section(
            id="b",
            title=t("What the pilot showed", "Qué mostró el piloto"),
            sentences=(said(RANGE), said(MOUNTAIN, check="quoted"), inference, *months),
            blocks=(Block(), use),
        ),
        Section(
            id="c",
            title=t("Costs and grants", "Costes y ayudas"),
            sentences=(
                said(SAVING, GRANT, text=both),
                said(GRANT),
                said(LOW, check="quoted", block=1),
                said(HIGH, check="quoted", block=1),
            ),
            blocks=(Block(kind="list"), Block(kind="disagreement")),
        ),
        Section(id="d", title=t("Resale value", "Valor de reventa")),
    )
    return Report(
        title=t("Electric vans for La Espiga's deliveries", "Furgonetas eléctricas para La Espiga"),
        topic=t("Should the bakery move to electric vans?", "¿Debe la panadería electrificar su flota?"),
        language=language,
        date="2027-01-05",
        version=2,
        sections=sections,
        gaps=(t("What a used electric van sells for.", "Por cuánto se vende una furgoneta usada."),),
        sources=(
            Source(number=1, source=PILOT, title=t("Pilot results", "El piloto"), date="2026-10-05"),
            Source(number=2, source=COSTS, title=t("What it would cost", "Cuánto costaría"), date="2026-10"),
            Source(number=3, source=PAGE, title=t("Clean transport grant", "Ayuda al transporte limpio")),
            Source(number=4, source=SURVEY, title="Αθήνα, Москва, 北京", date="2026"),
        ),
        passages=passages,
        removed=(
            Removal(
                section="c",
                text=t("A van costs €14,000.", "Una furgoneta cuesta 14.000 €."),
                reason=t("The passage does not give that figure.", "El pasaje no da esa cifra."),
            ),
        ),
        unreadable=(
            Skipped(
                source=f"{FOLDER}/scan.pdf",
                reason=t(f"“{FOLDER}/scan.pdf” has no text.", f"«{FOLDER}/scan.pdf» no tiene texto."),
            ),
        ),
        changes=(t("The chargers' price has a second source.", "El precio tiene una segunda fuente."),),
        method=Method(
            model="ollama:some-model",
            depth="standard",
            documents=4,
            pages=1,
            queries=(t("electric van range", "autonomía furgoneta"), t("charger cost", "coste cargadores")),
            calls=7,
            tokens=18_400,
            usd=0.0512,
        ),
    )


def brief(language="en"):
    """One section of quotations, made with no model."""
    report = full_report(language)
    quotes = [replace(it, check="quoted") for it in report.sections[1].sentences[:2]]
    saving = replace(report.sections[0].sentences[1], check="quoted", block=1)
    blocks = tuple(Block(caption=source.title) for source in report.sources[:2])
    return Report(
        title=report.topic,
        topic=report.topic,
        language=language,
        date=report.date,
        highlights=(saving,),
        sections=(replace(report.sections[1], sentences=(*quotes, saving), blocks=blocks),),
        sources=report.sources[:2],
        passages=report.passages,
        method=Method(model=None, depth="quick", documents=1, pages=0, queries=report.method.queries),
    )


def with_table(columns, rows, language="en"):
    report = full_report(language)
    row = report.sections[1].sentences[0]
    section = Section(
        id="t",
        title="Table",
        sentences=tuple(replace(row, cells=tuple(cells)) for cells in rows),
        blocks=(Block(kind="table", columns=tuple(columns)),),
    )
    return replace(report, sections=(section,))


LEDGER, TERMS = f"{FOLDER}/accounts_2026.pdf", f"{FOLDER}/lease.pdf"
_PASSAGES = {
    key: Passage(id=key, source=source, locator=locator, text=text)
    for key, source, locator, text in (
        ("p1", LEDGER, "p. 12", "(in thousands of euros)\nItem: Fuel; 2025: 48.2; 2026: 53.5"),
        ("p2", LEDGER, "p. 13", "Item: Distance (km); 2025: 310,000; 2026: 325,000"),
        ("p3", TERMS, "p. 2", "The lease is €640 a month for each van. It runs for five years."),
    )
}


def calculated_report():
    """As a writer that calculates would make it."""
    years = {"keys": ["2025", "2026"]}
    request = Calculate(
        inputs=[
            {"name": "fuel", "label": "Fuel", "values": [48.2, 53.5], "unit": "EUR thousand", "source": "p1", **years},
            {"name": "km", "label": "Distance", "values": [310000, 325000], "unit": "km", "source": "p2", **years},
            {"name": "lease", "label": "Lease", "value": 640, "unit": "EUR per month", "source": "p3"},
            {"name": "vans", "label": "Vans", "value": 9, "source": "user"},
            {
                "name": "cut",
                "label": "Fuel saved",
                "value": 60,
                "unit": "%",
                "source": "assumption",
                "reason": "=Pilot",
            },
        ],
        formulas=[
            {"name": "per_km", "label": "Fuel per km", "formula": "fuel / km", "unit": "EUR"},
            {"name": "saved", "label": "Fuel saved a year", "formula": "fuel_2026 * cut", "unit": "EUR"},
            {"name": "net", "label": "Net cost a year", "formula": "vans * lease * 12 - saved", "unit": "EUR"},
            {"name": "odd", "formula": "ceil(-(vans / 2)^2) + floor(km_2025 / km_2026) + round(average(km) / vans, 1)"},
        ],
    )
    outcome = calculate(request, (), _PASSAGES.get, ["Should we lease nine vans?"])
    assert not outcome.refused
    known = outcome.calculations

    def cite(key, line=-1):
        it = _PASSAGES[key]
        return (Citation(source=it.source, locator=it.locator, quote=it.text.split("\n")[line], passage=key),)

    def said(text, check, block, *names, bold="", **more):
        emphasis = (Emphasis(start=text.index(bold), end=text.index(bold) + len(bold)),) if bold else ()
        figures = find_shown(text, names, known, "en").figures
        return Sentence(text=text, check=check, block=block, figures=figures, emphasis=emphasis, rests_on=names, **more)

    def row(label, *cells):
        proofs, figures = [CellProof()], []
        for place, (text, key) in enumerate(cells, 1):
            if key in _PASSAGES:
                proofs.append(CellProof(check="checked", citations=cite(key)))
            else:
                proofs.append(CellProof(check="calculated") if key else CellProof(gap=True))
                figures += find_shown(text, [key], known, "en", cell=place).figures
        cells = (label, *(text for text, _ in cells))
        return Sentence(
            text="; ".join(cells), check="checked", cells=cells, cell_proofs=tuple(proofs), figures=tuple(figures)
        )

    answer = (
        said("Do not lease yet.", "analysis", 0, bold="Do not lease yet."),
        said("Nine vans would cost about €37,000 a year, net.", "calculated", 0, "net", bold="€37,000 a year"),
        said("That is too much.", "analysis", 0),
        said("Ask for a better price.", "analysis", 0),
    )
    costs = (
        row("Fuel (€ thousand)", ("48.2", "p1"), ("53.5", "p1"), ("99.9", "")),
        row("Distance (km)", ("310,000", "p2"), ("325,000", "p2"), ("", "")),
        row("Fuel per km", ("€0.155", "per_km_2025"), ("€0.165", "per_km_2026"), ("", "")),
        said("Electric vans use 60% less.", "assumption", 1, "cut"),
        said("That saves €32,100.", "calculated", 1, "saved"),
    )
    terms = (
        said("Price.", "analysis", 0, bold="Price."),
        said("A van is €640 a month.", "checked", 0, citations=cite("p3")),
        said("The term is five years.", "checked", 0, citations=cite("p3")),
        said("Read the small print.", "analysis", 1),
        said("Visit the dealer.", "analysis", 1),
    )
    table = Block(kind="table", heading="Fuel today", columns=("", "2025", "2026", "2027"), chart=False)
    return replace(
        full_report(),
        version=1,
        sections=(
            Section(id="a", title="Answer", role="summary", sentences=answer, blocks=(Block(),)),
            Section(id="b", title="Costs", sentences=costs, blocks=(table, Block(heading="Savings"))),
            Section(
                id="c",
                title="Terms",
                sentences=terms,
                blocks=(Block(kind="numbered", items=(0, 2)), Block(kind="list")),
            ),
        ),
        calculations=needed_for(["net", "per_km_2025", "per_km_2026", "cut", "odd"], known),
        sources=(
            Source(number=1, source=LEDGER, title="Annual accounts", date="2026", file="accounts_2026.pdf"),
            Source(number=2, source=TERMS, title="Lease offer", date="2026-11", file="lease.pdf", status="Draft"),
        ),
        passages=tuple(_PASSAGES.values()),
        removed=(),
        unreadable=(),
        changes=(),
    )


def run_with(app, report, folder):
    """A finished run whose latest version is this report."""
    (folder / "vans.md").write_text("# Vans\n\nThe vans cost 640 euros a month.")
    run = app.research("Cost of the vans", docs=[folder / "vans.md"], approve=True).run
    add_version(app.db, run, editions_of(app.db, run)[-1], replace(report, version=2))
    return run
