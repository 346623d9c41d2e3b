#!/usr/bin/env python3
"""Times `boolsect plan --identify` beside pydl8.5 and pystreed, which must be installed.

A TABLE is FILE:COLUMN, a CSV file with a header, plain or as gzip. All three get the same 0/1
columns: one for each result of a test, `?` included, or for each of 8 quantiles of a column of many
numbers. Of rows that are then equal, the first is kept. A peer is told the depth that boolsect
found, and only has to find a tree without errors there, and that there is none a level less deep.
Its time is the CPU time of those two fits; boolsect's is that of its whole process.
"""

import argparse
import csv
import gzip
import json
import multiprocessing
import os
import resource
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from plan import timed

Rows = dict[tuple[int, ...], int]


def indicators(cells: tuple[str, ...]) -> list[list[int]]:
    values = sorted(set(cells))
    try:
        numbers = [float(cell) for cell in cells] if len(values) > 10 else []
    except ValueError:
        numbers = []
    if numbers:
        cuts = {sorted(numbers)[len(numbers) * i // 9] for i in range(1, 9)}
        return [[int(number <= cut) for number in numbers] for cut in sorted(cuts)]
    return [[int(cell == value) for cell in cells] for value in values[len(values) <= 2 :]]


def binary_rows(path: str, column: str) -> Rows:
    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as file:
        columns = {cells[0]: cells[1:] for cells in zip(*csv.reader(file), strict=True)}
    labels = columns.pop(column)
    names = sorted(set(labels))
    bits = [bit for cells in columns.values() for bit in indicators(cells)]
    rows: Rows = {}
    for row, label in zip(zip(*bits, strict=True), labels, strict=True):
        rows.setdefault(row, names.index(label))
    return rows


def dl85(x: Any, y: Any, depth: int) -> bool:
    from pydl85 import DL85Classifier

    tree = DL85Classifier(max_depth=depth, max_error=1, quiet=True).fit(x, y)
    return tree.tree_ is not None and tree.error_ == 0


def streed(x: Any, y: Any, depth: int) -> bool:
    from pystreed import STreeDClassifier

    tree = STreeDClassifier(max_depth=depth, cost_complexity=0, time_limit=10**6, upper_bound=0.5)
    tree.fit(x, y)
    return tree.is_fitted() and tree.score(x, y) == 1


def race(is_exact: Callable[[Any, Any, int], bool], rows: Rows, depth: int, limit: int) -> float:
    import numpy
    import pydl85  # noqa: F401 (imported before the clock starts)
    import pystreed  # noqa: F401

    x, y = numpy.array(list(rows), dtype="int32"), numpy.array(list(rows.values()), dtype="int32")
    # Both complain when there is no tree.
    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    start = time.process_time()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (int(start) + 1 + limit,) * 2)
    assert not is_exact(x, y, depth - 1) and is_exact(x, y, depth), "the depths differ"
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="TABLE")
    parser.add_argument("--boolsect", default="target/release/boolsect")
    parser.add_argument("--limit", type=int, default=30, help="CPU seconds for a peer; 0 for none")
    args = parser.parse_args()
    for table in args.tables:
        path, column = table.rsplit(":", 1)
        rows = binary_rows(path, column)
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
            csv.writer(file).writerows([label, *row] for row, label in rows.items())
            file.flush()
            options = ["--identify", "1", "--no-header", "--no-names", "--json", "--quiet"]
            output, ours, _ = timed([args.boolsect, "plan", file.name, *options])
        plan = json.loads(output)
        depth = plan["depth"] if plan["optimal"] else f"{plan['lower_bound']}..{plan['depth']}"
        size = f"{len(rows)}x{len(next(iter(rows)))}"
        line = f"{Path(path).name:20} {size:10} depth {depth!s:7} {ours:7.3f} s"
        for peer in (dl85, streed) if plan["optimal"] and args.limit else ():
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
                try:
                    theirs = pool.submit(race, peer, rows, depth, args.limit).result()
                    line += f"   {peer.__name__} {theirs:6.2f} s {theirs / ours:4.0f}x"
                except BrokenProcessPool:
                    line += f"   {peer.__name__} stopped at the limit of {args.limit} s"
        print(line, flush=True)


if __name__ == "__main__":
    main()
