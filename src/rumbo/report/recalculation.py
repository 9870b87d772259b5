"""A report with other values for its calculations: figures rewritten by code, and what rested on them marked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import combinations
from typing import TypeVar

from rumbo.errors import RumboError
from rumbo.evidence.calculations import with_values
from rumbo.evidence.formula import LARGEST
from rumbo.evidence.provenance import Calculation, Input, base_inputs, needed_for
from rumbo.evidence.scales import read_measure
from rumbo.evidence.shown_figures import find_shown, printed_figures, rewritten
from rumbo.messages import current_language, cut_short, say, speaking
from rumbo.report.structure import Block, Emphasis, Report, Section, Sentence, ShownFigure
from rumbo.report.workings import changeable_inputs, label_of, quantity

Stretch = TypeVar("Stretch", Emphasis, ShownFigure)


def assuming(report: Report, given: Sequence[str]) -> Report:
    """The next version, with each NAME=VALUE that the reader typed for assumptions or the user's own figures."""
    changeable = {each.name: each for each in changeable_inputs(report)}
    typed = {name.strip(): text for name, _, text in (each.partition("=") for each in given)}
    values = {name: _typed_value(text, _changeable(name, changeable, report)) for name, text in typed.items()}
    new = [replace(changeable[name], value=value) for name, value in values.items() if value != changeable[name].value]
    if not new:
        raise RumboError(
            "bad_value",
            "The report already has those values. Change at least one.",
            "El informe ya tiene esos valores. Cambia al menos uno.",
        )
    with speaking(report.language):
        was = {name: quantity(it) for name, it in changeable.items()}
        notes = (
            say(f"set by you, in place of {was[it.name]}", f"lo fijaste tú, en vez de {was[it.name]}") for it in new
        )
        new = [replace(it, note=note) for it, note in zip(new, notes, strict=True)]
    outcome = with_values(report.calculations, new)
    for each in outcome.refused:
        raise RumboError(
            "bad_formula",
            f"Nothing was changed, since {each.name} would have no value. {each.reason}",
            f"No se ha cambiado nada, porque {each.name} se quedaría sin valor. {each.reason}",
        )
    return replace(with_calculations(report, outcome.calculations), version=report.version + 1)


def with_calculations(report: Report, calculations: Sequence[Calculation]) -> Report:
    """Each figure keeps its form. `changes` lists the new values, and sentences that need a writer are `outdated`."""
    update = _Update(report, calculations)
    sections = tuple(map(update.section, report.sections))
    with speaking(report.language):
        pairs = ((update.old[name], update.new[name]) for name in update.changed if name in update.new)
        changes = [f"{label_of(new)}: {quantity(old)} → {quantity(new)}" for old, new in pairs]
    return replace(
        report,
        sections=sections,
        highlights=tuple(update.sentence(each, Block()) for each in report.highlights),
        calculations=needed_for((each.name for each in report.calculations), calculations),
        changes=tuple(changes),
    )


def _changeable(name: str, changeable: Mapping[str, Input], report: Report) -> Input:
    if name in changeable:
        return changeable[name]
    if not changeable:
        raise RumboError(
            "unknown_assumption",
            "This report has no assumption or figure of yours to change.",
            "Este informe no tiene supuestos ni cifras tuyas que cambiar.",
        )
    shown, names = cut_short(name, 60), ", ".join(get_close_matches(name[:100], changeable, 20, cutoff=0))
    if name in _by_name(report.calculations):
        en, es = f"“{shown}” is calculated, or comes from a source", f"«{shown}» se calcula, o viene de una fuente"
    else:
        en, es = f"Nothing is called “{shown}”", f"Nada se llama «{shown}»"
    raise RumboError("unknown_assumption", f"{en}. You can change: {names}.", f"{es}. Puedes cambiar: {names}.")


def _typed_value(text: str, old: Input) -> float:
    """In the input's own unit, unless it is typed with a scale: "1.2 billion" for one that is in millions."""
    text, measure = text.strip()[:200], read_measure(old.unit)
    for figure in printed_figures(text, current_language())[:1]:
        unit, is_alone = figure.unit, not re.search(r"\d", text[: figure.start] + text[figure.end :])
        is_alike = figure.scale == 1 or (figure.scale < 1) == (measure.scale < 1) or not old.unit
        if unit and measure.unit:
            is_alike &= unit.may_be(measure.unit) and unit.size == measure.unit.size
        value = figure.readings[0].number * (figure.scale / measure.scale if figure.scale != 1 else 1)
        if is_alone and is_alike and value <= LARGEST:
            return float(-value if figure.is_negative else value)
    shown = cut_short(text, 40)
    raise RumboError(
        "bad_value",
        f"“{shown}” is not a value for {old.name}, which is now {quantity(old)}. Give one number, in that unit.",
        f"«{shown}» no vale para {old.name}, que ahora es {quantity(old)}. Da un solo número, en esa unidad.",
    )


def _by_name(calculations: Sequence[Calculation]) -> dict[str, Calculation]:
    inputs = base_inputs((each.name for each in calculations), calculations)
    return {each.name: each for each in (*map(Calculation.of_input, inputs), *calculations)}


class _Update:
    def __init__(self, report: Report, calculations: Sequence[Calculation]) -> None:
        self.language = report.language
        self.old, self.new = _by_name(report.calculations), _by_name(calculations)
        self.changed = {
            name: it for name, it in self.old.items() if name not in self.new or self.new[name].value != it.value
        }

    def section(self, section: Section) -> Section:
        """Judgement that cites no calculation may rest on any in its paragraph, or in a table beside it."""
        near = set()
        for sentence in section.sentences:
            if any(name in self.changed for name in _names(sentence)):
                is_table = section.blocks[sentence.block].kind == "table"
                near |= {sentence.block + step for step in ((-1, 0, 1) if is_table else (0,))}
        is_overall = bool(self.changed) and section.role in ("summary", "conclusion")
        sentences = []
        for old in section.sentences:
            new = self.sentence(old, section.blocks[old.block])
            is_judgement = "analysis" in (old.check, *(proof.check for proof in old.cell_proofs))
            may_rest = is_judgement and not _names(old) and (is_overall or old.block in near)
            sentences.append(replace(new, outdated=True) if may_rest else new)
        return replace(section, sentences=tuple(sentences))

    def sentence(self, sentence: Sentence, block: Block) -> Sentence:
        shown = {each.calculation for each in sentence.figures}
        changed = self.changed.keys() & _names(sentence)
        is_judgement = "analysis" in (sentence.check, *(proof.check for proof in sentence.cell_proofs))
        outdated = bool(changed - shown or (changed and is_judgement)) or self.reads_otherwise(sentence)
        outdated |= self.has_loose_figure(sentence, block)
        # From the last, so that the places of the others hold.
        for figure in sorted(sentence.figures, key=lambda each: each.start, reverse=True):
            if figure.calculation in changed:
                new = self.with_figure(sentence, figure, block)
                sentence, outdated = new or sentence, outdated or new is None
        return replace(sentence, outdated=sentence.outdated or outdated)

    def reads_otherwise(self, sentence: Sentence) -> bool:
        """Whether its words may no longer suit its figures: one changed sign, two changed order, or a source did."""
        names = dict.fromkeys(each.calculation for each in sentence.figures)
        pairs = [(self.old[name], self.new[name]) for name in names if name in self.old and name in self.new]
        if any(old.is_input and old.inputs[0].citations and old.value != new.value for old, new in pairs):
            return True
        return not sentence.cells and (
            any(old.value * new.value < 0 for old, new in pairs)
            or any(
                one.unit == other.unit and (one.value > other.value) != (one_now.value > other_now.value)
                for (one, one_now), (other, other_now) in combinations(pairs, 2)
            )
        )

    def has_loose_figure(self, sentence: Sentence, block: Block) -> bool:
        """Whether it gives an old value that is not tied to its input, as a label such as "At 3% inflation" may."""
        texts = dict[int | None, str](enumerate(sentence.cells)) or {None: sentence.text}
        cited = {place for place, proof in enumerate(sentence.cell_proofs) if proof.citations}
        if sentence.citations and not sentence.cell_proofs and not sentence.figures:
            return False
        for figure in sentence.figures:
            text = texts.get(figure.cell, "")
            texts[figure.cell] = text[: figure.start] + "_" * (figure.end - figure.start) + text[figure.end :]
        loose = " | ".join([*(text for place, text in texts.items() if place not in cited), *block.columns])
        inputs = [it for it in self.changed.values() if it.is_input]
        return bool(find_shown(loose, [it.name for it in inputs], inputs, self.language).figures)

    def with_figure(self, sentence: Sentence, figure: ShownFigure, block: Block) -> Sentence | None:
        cell, name = figure.cell, figure.calculation
        text = sentence.text if cell is None else sentence.cells[cell]
        context = (
            "" if cell is None else f"{' '.join(block.columns[cell : cell + 1])}, {sentence.cells[0]}, {block.caption}"
        )
        if name not in self.new:
            return None
        words = rewritten(text, figure, self.old[name], self.new[name].value, self.language, context)
        if words is None:
            return None
        new = text[: figure.start] + words + text[figure.end :]

        grown, limit = len(new) - len(text), figure.start + len(words)

        def moved(it: Stretch) -> Stretch:
            start, end = (min(place, limit) if place < figure.end else place + grown for place in (it.start, it.end))
            return replace(it, start=start, end=end) if it.cell == cell else it

        sentence = replace(sentence, figures=tuple(map(moved, sentence.figures)))
        sentence = replace(sentence, emphasis=tuple(map(moved, sentence.emphasis)))
        if cell is None:
            return replace(sentence, text=new)
        # The row in words may have the same figure under several columns.
        places = [each.span() for each in re.finditer(rf"(?<![\d.,]){re.escape(text)}(?![.,]?\d)", sentence.text)]
        later = sentence.cells[cell + 1 :].count(text)
        start, end = places[-1 - later] if later < len(places) else (0, 0)
        said = sentence.text[:start] + new + sentence.text[end:] if end else sentence.text
        return replace(sentence, text=said, cells=(*sentence.cells[:cell], new, *sentence.cells[cell + 1 :]))


def _names(sentence: Sentence) -> set[str]:
    return {*sentence.rests_on, *(each.calculation for each in sentence.figures)}
