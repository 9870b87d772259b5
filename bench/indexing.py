"""How fast folders are indexed and searched, and how that grows with their size.

    python bench/indexing.py [manual] [query] [growth] [--manual FOLDER]

`manual` needs Debian's python3.11-doc and `pip install trafilatura`. The other two write folders of
sentences drawn from that manual. Memory is sampled from /proc, so it is measured on Linux only.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from rumbo import Rumbo
from rumbo.operations.documents.reading import find
from rumbo.sources.library import Library

QUERIES = 300


def resident_megabytes(pid):
    """The memory of a process with all its descendants."""
    total = 0
    with suppress(OSError):
        total += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(resident_megabytes, children.read_text().split()))
    return total


def run_find(folder, home):
    """The seconds and peak megabytes of a whole `rumbo find` command."""
    command = [sys.executable, "-m", "rumbo", "find", "cancel a task", "--docs", folder]
    environment = os.environ | {"RUMBO_HOME": str(home), "RUMBO_EMBEDDINGS": ""}
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process.pid))
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"rumbo find failed on {folder}")
    return time.perf_counter() - started, peak


def manual(source, scratch):
    import trafilatura

    pages = sorted(source.rglob("*.html"))
    for page in pages:
        copy = scratch / "manual" / page.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(page, copy)
    ours = statistics.median(run_find(scratch / "manual", scratch / f"home-{turn}")[0] for turn in range(3))
    again, _ = run_find(scratch / "manual", scratch / "home-0")
    started = time.perf_counter()
    for page in pages:
        trafilatura.extract(page.read_text(encoding="utf-8"))
    theirs = time.perf_counter() - started
    print(f"{len(pages)} pages: rumbo find, cold, {ours:.1f} s; again, {again:.2f} s")
    print(f"trafilatura, extraction alone: {theirs:.1f} s, {theirs / ours:.1f} times as long")


def sentences_of(source):
    text = " ".join(page.read_text(encoding="utf-8") for page in sorted(source.rglob("*.rst.txt")))
    sentences = ([word for word in each.split() if word.isalpha()] for each in text.split(". "))
    return [" ".join(each) + "." for each in sentences if 8 <= len(each) <= 30]


def write_folder(folder, sentences, files, passages):
    chance = random.Random(0)
    folder.mkdir()
    for number in range(files):
        sections = (f"## Part {part}\n\n{' '.join(chance.choices(sentences, k=6))}\n" for part in range(passages))
        (folder / f"{number}.md").write_text(f"# Report {number}\n\n" + "\n".join(sections), encoding="utf-8")
    return folder


def query(source, scratch):
    sentences = sentences_of(source)
    folder = write_folder(scratch / "large", sentences, files=500, passages=200)
    app = Rumbo(home=scratch / "home", embeddings="")
    library = Library.open(app.settings, [folder])
    chance = random.Random(1)
    ways = {"Library.search": lambda text: library.search(text, 5), "find": lambda text: find(app, text, docs=folder)}
    print(f"{sum(library.languages.values())} passages in {library.documents} files; each query is new")
    for name, search in ways.items():
        for length in (4, 10):
            times = []
            for _ in range(QUERIES):
                # Halves of two sentences: no passage has it all, so names are followed too.
                halves = [sentence.split()[: length // 2] for sentence in chance.sample(sentences, 2)]
                started = time.perf_counter()
                search(" ".join(halves[0] + halves[1]))
                times.append(1000 * (time.perf_counter() - started))
            slow = statistics.quantiles(times, n=20)[-1]
            print(f"{name}, {length} words: median {statistics.median(times):.1f} ms, 95% under {slow:.1f} ms")


def growth(source, scratch):
    sentences = sentences_of(source)
    seconds = []
    for files in (2_000, 20_000):
        folder = write_folder(scratch / str(files), sentences, files, passages=10)
        cold, peak = run_find(folder, scratch / "home")
        again, _ = run_find(folder, scratch / "home")
        (folder / "0.md").write_text("Changed.", encoding="utf-8")
        changed, _ = run_find(folder, scratch / "home")
        print(f"{files} files: {cold:.1f} s, {peak:.0f} MB; again {again:.2f} s; one changed {changed:.2f} s")
        seconds.append(cold)
    print(f"ten times the files take {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (manual, query, growth)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--manual", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[part](arguments.manual, Path(temporary))
