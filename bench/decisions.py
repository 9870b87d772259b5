"""Reports on real documents by a model, for a blind reading, with what each cost.

    python -m bench.decisions ../shared/data OUT --model provider:name --topic threads [--web]
    python -m bench.decisions ../shared/data OUT --model provider:name --questions 0 20

A topic of `decisions` is run at the default depth; with --web, its reStructuredText files are served as pages behind a
search stand-in. Questions are those places of a seeded order of `filings`, asked of the whole folder at quick depth.
OUT gets each run as JSON and its report as Markdown, without the annexes that name its maker.
"""

import argparse
import json
import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import msgspec

from rumbo import Rumbo
from rumbo.report import labels
from rumbo.report.markdown import render_markdown
from tests.standins.web_server import WebServer

SEED, CACHED_PRICE = 1, 0.1


def as_pages(folder):
    from docutils.core import publish_string

    quiet = {"report_level": 5, "halt_level": 5, "embed_stylesheet": False, "file_insertion_enabled": False}
    pages = {}
    for path in sorted(folder.glob("*.rst")):
        header, _, body = path.read_text(encoding="utf-8").partition("\n\n")
        fields = dict(line.split(": ", 1) for line in header.splitlines() if ": " in line and line[0] != " ")
        title = f"PEP {fields['PEP']} – {fields['Title']}"
        listed = "\n".join(f":{name}: {value}" for name, value in fields.items())
        source = f"{'#' * 200}\n{title}\n{'#' * 200}\n\n{listed}\n\n{body}".replace(":pep:", "PEP :literal:")
        pages[path.stem] = publish_string(source, writer="html5", settings_overrides=quiet).decode()
    return pages


def cost(calls):
    """Input tokens with each conversation's repeated beginning at a cache's price, and the longest run of replies."""
    tokens, before, steps = 0, {}, Counter()
    for call in calls:
        repeated = min(before.get(call.step, 0), call.input_tokens)
        tokens += call.input_tokens - (1 - CACHED_PRICE) * repeated
        if call.role == "writer":
            before[call.step] = call.input_tokens
        kind, _, section = call.step.partition(": ")
        steps[section.rpartition(" (")[0] or section if kind in ("read", "review") else ""] += 1
    return round(tokens), steps.pop("") + max(steps.values(), default=0)


def research(app, name, out, question, **options):
    run = app.research(question, approve=True, **options)
    (out / f"{name}.json").write_bytes(msgspec.json.encode(run))
    if not run.report:
        return f"{name}: {run.status}: {run.error.message}"
    text = render_markdown(replace(run.report, removed=()))
    method = labels.METHOD.in_(run.report.language)
    (out / f"{name}.md").write_text(text.partition(f"\n## {method}")[0], encoding="utf-8")
    tokens, replies = cost(app.trace_run(run.run).calls)
    used, (low, high) = run.usage.input_tokens + run.usage.output_tokens, (run.estimate.low, run.estimate.high)
    sentences = [each for section in run.report.sections for each in section.sentences]
    statements = sum(sum(bool(cell.check) for cell in each.cell_proofs) or 1 for each in sentences)
    return (
        f"{name}: {tokens:,} input tokens with a cache, {replies} replies in a row; {statements} statements and "
        f"{len(run.report.removed)} removed; {used:,} tokens in all, estimated at {run.estimate.tokens:,} "
        f"({low.tokens:,} to {high.tokens:,}); {run.usage.calls} calls ({low.calls} to {high.calls})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--web", action="store_true")
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--topic")
    which.add_argument("--questions", type=int, nargs=2, metavar=("FROM", "TO"))
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    filings = given.data / "filings"
    if given.questions:
        rows = list(map(json.loads, (filings / "questions.jsonl").read_text(encoding="utf-8").splitlines()))
        rows = random.Random(SEED).sample(rows, len(rows))[slice(*given.questions)]
        app, options = Rumbo(model=given.model), {"docs": [filings / "pdfs"], "depth": "quick"}
        with ThreadPoolExecutor(5) as pool:
            runs = [pool.submit(research, app, row["id"], given.out, row["question"], **options) for row in rows]
        print("\n".join(f"{run.result()}\n  right: {row['answer']}" for run, row in zip(runs, rows, strict=True)))
        return
    topic = given.data / "decisions" / given.topic
    docs = topic / "docs" if (topic / "docs").is_dir() else filings / "pdfs"
    with ExitStack() as stack:
        if given.web:
            os.environ.update(stack.enter_context(WebServer(as_pages(docs))).environment)
        question, name = (topic / "question.txt").read_text(encoding="utf-8"), given.topic + "-web" * given.web
        print(research(Rumbo(model=given.model), name, given.out, question, docs=[] if given.web else [docs]))


if __name__ == "__main__":
    main()
