"""How many of a page's figures OCR gets, on pages of real PDFs that are made into 200 dpi scans.

    python bench/ocr.py [--data FOLDER] [--seed 1] [--misses] [--tesseract]

The seed draws ten English and ten Spanish pages that have at least 15 figures. Each becomes a PDF of one grey JPEG,
askew by up to a degree, blurred and speckled. A figure counts if it is in the original page's text layer and Rumbo
keeps it there. It is got if the scan's text has it with every digit and separator, as many times as the page does.
"""

import argparse
import io
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from rumbo.sources.ocr import Ocr
from rumbo.sources.readers import read_into
from rumbo.sources.readers.builder import DocumentBuilder

FOLDERS = {"en": ("icdar/pdfs", "filings/pdfs"), "es": ("decisions/limpieza/docs",)}
PAGES_EACH, LEAST_FIGURES = 10, 15


def figures(text):
    return Counter(re.findall(r"[0-9]+(?:[.,][0-9]+)*", text))


def words(text):
    return set(re.findall(r"[^\W\d_]{2,}", text))


def drawn(data, language, chance):
    """Pages as PDFs of their own, with their names and their text."""
    files = sorted(file for folder in FOLDERS[language] for file in (data / folder).glob("*.pdf"))
    seen = set()
    while len(seen) < PAGES_EACH:
        document = pypdfium2.PdfDocument(file := chance.choice(files))
        index = chance.randrange(len(document))
        text = document[index].get_textpage().get_text_range()
        if figures(text).total() >= LEAST_FIGURES and (file, index) not in seen:
            seen.add((file, index))
            alone = pypdfium2.PdfDocument.new()
            alone.import_pages(document, [index])
            alone.save(buffer := io.BytesIO())
            yield f"{file.name[:28]} p. {index + 1}", buffer.getvalue(), text


def scanned(pdf, chance):
    image = pypdfium2.PdfDocument(pdf)[0].render(scale=200 / 72, grayscale=True).to_pil()
    image = image.rotate(chance.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.4))) * 0.9 + 15
    pixels += np.random.default_rng(chance.getrandbits(32)).normal(0, 5, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def saved(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def cells(document):
    """Each figure of a table, with the words of its column's name."""
    fields = (field for block in document.blocks for field in block.fields)
    return Counter((re.sub(r"\W", "", name), *figures(value)) for name, value in fields if figures(value))


def by_tesseract(image):
    command = ["tesseract", "-", "-", "-l", "spa+eng", "--dpi", "200"]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(command, input=saved(image, "PNG"), capture_output=True, env=environment).stdout.decode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--tesseract", action="store_true", help="score that program too")
    parser.add_argument("--keep", type=Path, help="a folder for OCR's results, to time or change only the layout")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    pages = [(language, *page) for language in FOLDERS for page in drawn(options.data, language, chance)]
    totals = {language: Counter() for language in FOLDERS}
    with tempfile.TemporaryDirectory() as folder:
        for language, name, pdf, text in pages:
            image, started = scanned(pdf, chance), time.process_time()
            draft = DocumentBuilder("scan.pdf", ocr=Ocr(options.keep or Path(folder)))
            scan = read_into(draft, saved(image, "PDF", resolution=200, quality=75))
            seconds, typed = time.process_time() - started, read_into(DocumentBuilder("typed.pdf"), pdf)
            found, kept = ("\n".join(block.text for block in each.blocks) for each in (scan, typed))
            # Page numbers and running heads are left out of a typed page too.
            wanted, got = figures(text) & figures(kept), figures(found)
            score = Counter(
                figures=wanted.total(),
                got=(wanted & got).total(),
                invented=len(got.keys() - figures(text).keys() - figures(kept).keys()),
                words=len(words(kept)),
                words_got=len(words(kept) & words(found)),
                cells=cells(typed).total(),
                cells_got=(cells(typed) & cells(scan)).total(),
                seconds=seconds,
                tesseract=(wanted & figures(by_tesseract(image))).total() if options.tesseract else 0,
            )
            totals[language] += score
            print(f"{name:36} {score['got']:4} of {score['figures']:4} figures, ", end="")
            print(f"{score['cells_got']:3} of {score['cells']:3} cells", flush=True)
            if options.misses:
                print("  missed", *list(wanted - got)[:20], "| invented", *list(got.keys() - figures(text).keys())[:20])
                print("  words", *list(words(found) - words(kept))[:12])
    for name, total in (*totals.items(), ("all", sum(totals.values(), Counter()))):
        print(
            f"{name}: {total['got'] / total['figures']:.1%} of {total['figures']} figures, "
            f"{total['invented']} not on the page; {total['words_got'] / total['words']:.1%} of words; "
            f"{total['cells_got']} of {total['cells']} table figures under the typed page's column name; "
            f"{total['seconds']:.0f} CPU seconds"
            + f"; Tesseract {total['tesseract'] / total['figures']:.1%}"
            * options.tesseract
        )


if __name__ == "__main__":
    main()
