import io

import docx
import pytest

from rumbo.sources.readers import read_document

SPANISH = "La señal costó 41.000 € en la región."


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [
        ("utf-8", None),
        ("utf-8", "iso-8859-1"),
        ("utf-16", None),
        ("cp1252", None),
        ("cp1252", "ISO-8859-1"),
        ("cp1252", "nonsense"),
        ("iso-8859-15", "iso-8859-15"),
        ("mac-roman", "macintosh"),
    ],
)
@pytest.mark.parametrize("text", [SPANISH, "A van costs €41,000 and a charger €7,000. " * 9 + "That is all."])
def test_text_reads_the_same_however_it_was_encoded(text, encoding, declared):
    assert read_document(text.encode(encoding), "note.txt", charset=declared).blocks[0].text == text


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("Fecha: 12 de octubre de 2026", "2026-10-12"),
        ("En Alcalá de Henares, a 12 de octubre de 2026", "2026-10-12"),
        ("October 12, 2026", "2026-10-12"),
        ("Date: 03/04/2026", None),
        ("Budget for 2026", None),
        ("October 2026", None),
    ],
)
def test_a_line_that_is_only_a_date_dates_the_document(line, date):
    assert read_document(f"Minutes\n\n{line}\n\nThe meeting was short.".encode(), "note.txt").date == date


def test_the_date_on_the_first_page_overrules_the_day_that_a_word_file_was_saved():
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph("Zaragoza, 14 de diciembre de 2026")
    document.save(file)

    assert read_document(file.getvalue(), "acta.docx").date == "2026-12-14"
