#!/usr/bin/env python3
"""Run `boolsect stream` and Vowpal Wabbit on the same files, and print a Markdown table.

Times are CPU times, less what each program takes to start and read one row.

Needs GNU time, and numpy and vowpalwabbit from PyPI. Each stream is written to a temporary file
(up to 0.5 GB) and removed afterwards.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import planted

VW = [sys.executable, "-m", "vowpalwabbit", "--binary"]


@dataclass
class Run:
    """What a command printed, and what it took."""

    stdout: str
    stderr: str
    seconds: float
    mebibytes: float


def cpu_seconds() -> float:
    """The user and system time of the commands so far. GNU time would round it to 10 ms."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str]) -> Run:
    """Run a command under GNU time, which reports its peak memory."""
    before = cpu_seconds()
    done = subprocess.run(
        ["time", "-f", "%M", *command], capture_output=True, text=True, check=True
    )
    return Run(
        done.stdout, done.stderr, cpu_seconds() - before, int(done.stderr.split()[-1]) / 1024
    )


def race(args: argparse.Namespace, path: Path) -> list[Run]:
    """The best run of boolsect and of Vowpal Wabbit on a file. They take turns."""
    commands = [args.boolsect, "stream", "--json", str(path)], [*VW, "-d", str(path)]
    turns = [[run(command) for command in commands] for _ in range(args.repeats)]
    return [min(runs, key=lambda r: r.seconds) for runs in zip(*turns, strict=True)]


def vw_mistakes(result: Run) -> int:
    """With --binary, the average loss is the share of wrong predictions."""
    figures = dict(re.findall(r"^(.+) = (\S+)$", result.stderr, re.MULTILINE))
    return round(float(figures["average loss"]) * int(figures["number of examples"]))


def compare(
    args: argparse.Namespace,
    path: Path,
    flipped: int | None = None,
    target: list[dict[str, bool]] | None = None,
) -> None:
    """Print the row of one file."""
    one_row = path.with_name("one row.vw")
    one_row.write_text("1 | a\n")
    ours, theirs = race(args, path)
    for whole, start in zip((ours, theirs), race(args, one_row), strict=True):
        whole.seconds = max(whole.seconds - start.seconds, 0.001)
    tuned = run([*VW, "-d", str(path), *args.tuned.split()])
    report = json.loads(ours.stdout)
    rules = report["rules"]
    is_target = target is not None and len(rules) == len(target) and all(t in rules for t in target)
    cells = [
        path.stem,
        f"{report['rows']:,}",
        f"{flipped:,}" if flipped else "",
        f"{report['mistakes']:,}",
        f"{vw_mistakes(theirs):,}",
        f"{vw_mistakes(tuned):,}",
        "planted" if is_target else f"{len(rules)}, fit {report['fit']}",
        f"{ours.seconds * 1000:,.0f} ms",
        f"{theirs.seconds * 1000:,.0f} ms",
        f"{theirs.seconds / ours.seconds:.1f}",
        f"{ours.mebibytes:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def as_vw(line: str) -> str:
    """A row of libsvm or Vowpal Wabbit text as the latter, with the labels that --binary needs."""
    label, rest = line.split(" ", 1)
    return f"{1 if float(label) > 0 else -1} {'' if '|' in rest else '| '}{rest}"


def main() -> None:
    """Compare the two on the streams that the arguments name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="*", help="planted streams or files; default: all planted")
    parser.add_argument("--boolsect", default="target/release/boolsect")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tuned", default="-b 24 --coin", help="the options of the tuned VW")
    args = parser.parse_args()
    print("| stream | rows | flipped | mistakes | VW | tuned | rules | time | VW | ratio | MiB |")
    print("| --- | --: | --: | --: | --: | --: | --- | --: | --: | --: | --: |")
    for name in args.streams or planted.STREAMS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, Path(name).stem + ".vw")
            stream, flipped = planted.STREAMS.get(name), 0
            with path.open("w") as out:
                if stream:
                    for text, flips in planted.chunks(stream, args.seed):
                        out.write(text)
                        flipped += flips
                else:
                    with Path(name).open() as lines:
                        out.writelines(map(as_vw, lines))
            compare(args, path, flipped, planted.target(stream, args.seed) if stream else None)


if __name__ == "__main__":
    main()
