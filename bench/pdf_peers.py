"""Other libraries' tables for a folder of PDFs, as JSON, for `pdf_tables.py` to score.

    python bench/pdf_peers.py LIBRARY FOLDER OUT.json

Run it in an environment of its own, with the library installed: pymupdf4llm is under the AGPL.
"""

import json
import re
import sys
import time
from itertools import groupby
from pathlib import Path


def markdown_tables(text):
    text = re.sub(r"</?\w+>", " ", text)
    for is_table, lines in groupby(text.splitlines(), lambda line: line.startswith("|")):
        if is_table:
            yield [line[1:].split("|") for line in lines]


def pymupdf4llm():
    import pymupdf4llm

    return lambda path: markdown_tables(pymupdf4llm.to_markdown(path, use_ocr=False))


def pdf_inspector():
    import pdf_inspector

    return lambda path: markdown_tables(pdf_inspector.process_pdf(path).markdown or "")


def pdfplumber():
    import pdfplumber

    return lambda path: [table for page in pdfplumber.open(path).pages for table in page.extract_tables()]


def tablers():
    import tablers

    def tables(path):
        for page in tablers.Document(path).pages():
            for table in tablers.find_tables(page, extract_text=True):
                yield from markdown_tables(table.to_markdown())

    return tables


def camelot(flavor):
    import camelot

    return lambda path: [table.data for table in camelot.read_pdf(path, pages="all", flavor=flavor)]


LIBRARIES = {
    "pymupdf4llm": pymupdf4llm,
    "pdf-inspector": pdf_inspector,
    "pdfplumber": pdfplumber,
    "tablers": tablers,
    "camelot-stream": lambda: camelot("stream"),
    "camelot-hybrid": lambda: camelot("hybrid"),
}

if __name__ == "__main__":
    library, folder, out = sys.argv[1:]
    read = LIBRARIES[library]()
    started = time.process_time()
    tables = {path.stem: list(read(str(path))) for path in sorted(Path(folder).glob("*.pdf"))}
    Path(out).write_text(json.dumps({"seconds": time.process_time() - started, "tables": tables}))
