"""Recall of `find` on company filings, XQuAD, HotpotQA and MuSiQue, the last two beside plain BM25.

    python bench/retrieval.py [--data FOLDER] [--embeddings MODEL]

Each figure is also given for the even and the odd questions. Weights were chosen on the even ones.
The filings are halved by company instead.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean

import tantivy

from rumbo import Rumbo
from rumbo.language.words import words
from rumbo.operations.documents.reading import find
from rumbo.sources.outline import pages_of

LAYOUTS = {
    "title as heading": ("md", "# {title}\n\n{text}\n"),
    "title as first line": ("txt", "{title}\n\n{text}\n"),
    "no title": ("txt", "{text}\n"),
}


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def show(name, results):
    even, odd, whole = (100 * sum(part) / len(part) for part in (results[::2], results[1::2], results))
    print(f"{name:62} {whole:5.1f}%   even {even:5.1f}%   odd {odd:5.1f}%", flush=True)


def xquad(app, data, asked, written):
    folder = data / "xquad" / "docs" / written
    return [
        any(
            Path(passage.source).name == case["doc"] and case[written]["answer"] in passage.text
            for passage in find(app, case[asked]["question"], docs=folder)
        )
        for case in read_lines(data / "xquad" / "questions.jsonl")
    ]


def filings(app, data):
    """Each question's document, whether an evidence page is in the first ten, and other companies' share."""
    for case in read_lines(data / "filings" / "questions.jsonl"):
        found = find(app, case["question"], docs=data / "filings" / "pdfs", limit=10)
        company = case["doc"].split("_")[0].upper()
        pages = {page for each in found if Path(each.source).stem == case["doc"] for page in pages_of(each)}
        others = sum(not each.file.upper().startswith(company) for each in found)
        yield case["doc"], not pages.isdisjoint(case["pages"]), others / len(found)


def show_filings(app, data):
    results = list(filings(app, data))
    halves = [[hit for doc, hit, _ in results if sum(map(ord, doc[:4])) % 2 == half] for half in (1, 0)]
    whole, seen, held_back = (f"{sum(part)} of {len(part)}" for part in ([*halves[0], *halves[1]], *halves))
    print(f"Filings, words: an evidence page in 10 for {whole}; tuning {seen}, held back {held_back}")
    print(f"Filings, words: {100 * mean(others for *_, others in results):.1f}% of results are of other companies")


def pool(cases):
    return sorted({(each["title"], each["text"]) for case in cases for each in case["paragraphs"]})


def write_pool(paragraphs, folder, layout):
    suffix, template = LAYOUTS[layout]
    folder.mkdir(parents=True)
    for number, (title, text) in enumerate(paragraphs):
        (folder / f"{number}.{suffix}").write_text(template.format(title=title, text=text), encoding="utf-8")


def gold_found(cases, paragraphs, search):
    """For each question, the share of its gold paragraphs among those whose numbers `search` gives."""
    shares = []
    for case in cases:
        found = {paragraphs[number] for number in search(case["question"])}
        gold = {(each["title"], each["text"]) for each in case["paragraphs"] if each["gold"]}
        shares.append(len(gold & found) / len(gold))
    return shares


def with_find(app, folder):
    return lambda question: [int(Path(each.source).stem) for each in find(app, question, docs=folder)]


def with_plain_bm25(paragraphs):
    builder = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem")
    index = tantivy.Index(builder.add_unsigned_field("number", stored=True).build())
    with index.writer(num_threads=1) as writer:
        for number, paragraph in enumerate(paragraphs):
            writer.add_json(json.dumps({"number": number, "text": " ".join(words(" ".join(paragraph)))}))
    index.reload()
    searcher = index.searcher()

    def search(question):
        hits = searcher.search(index.parse_query(" ".join(words(question)), ["text"]), 5).hits
        return [searcher.doc(address)["number"][0] for _, address in hits]

    return search


def main(data, embeddings, scratch):
    by_words = Rumbo(home=scratch / "home", embeddings="")
    apps = {"words": by_words}
    if embeddings:
        apps["words and meaning"] = Rumbo(home=scratch / "home", embeddings=embeddings)
    show_filings(by_words, data)
    for name, app in apps.items():
        for asked, written in (("en", "en"), ("es", "es"), ("es", "en"), ("en", "es")):
            show(f"XQuAD, {asked} over {written}, {name}: answer in 5", xquad(app, data, asked, written))
    for name in ("hotpotqa", "musique"):
        cases = read_lines(data / "multihop" / f"{name}.jsonl")
        paragraphs = pool(cases)
        searches = {"plain BM25": with_plain_bm25(paragraphs)}
        for layout in LAYOUTS:
            write_pool(paragraphs, scratch / name / layout, layout)
            searches[f"find, {layout}"] = with_find(by_words, scratch / name / layout)
        for method, search in searches.items():
            shares = gold_found(cases, paragraphs, search)
            show(f"{name}, {method}: all gold in 5", [share == 1 for share in shares])
            show(f"{name}, {method}: share of gold in 5", shares)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--embeddings", help="as RUMBO_EMBEDDINGS")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(arguments.data, arguments.embeddings, Path(folder))
