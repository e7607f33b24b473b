#!/usr/bin/env python3
"""Holds one build of smemsim to another: every count, value, cycle and waveform signal.

It runs the shipped traces on every chip, and then random traces on random chips. The newer build may add
keys, signals and notes. Exits with 1 if anything else differs.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from random_runs import ARCHITECTURES, draw_chip, draw_trace

TRACES = Path(__file__).resolve().parents[2] / "traces"


def signals_of(vcd: Path) -> dict[str, list[str]]:
    """The changes of each signal, by its scope and name."""
    changes: dict[str, list[str]] = {}
    by_code: dict[str, list[str]] = {}
    scope = time = ""
    for line in vcd.read_text().splitlines():
        words = line.split()
        if line.startswith("$scope"):
            scope = words[2]
        elif line.startswith("$var"):
            by_code[words[3]] = changes.setdefault(f"{scope}.{words[4]}", [])
        elif line.startswith("#"):
            time = line
        elif words and not line.startswith("$"):
            value, code = words if len(words) == 2 else (line[0], line[1:])
            by_code[code].append(f"{time} {value}")
    return changes


def outcome_of(program: str, options: list[str], folder: Path) -> object:
    vcd = folder / "out.vcd"
    command = [
        program,
        "run",
        *options,
        "--format",
        "json",
        "--per-access",
        "--per-warp",
        "--sites",
        "all",
    ]
    command += ["--conflict-cost", "--wave", str(vcd), "--to", "400"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return {"status": done.returncode}
    return {**json.loads(done.stdout), "notes": None, "signals": signals_of(vcd)}


def difference(old: object, new: object, path: str = "") -> str | None:
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old[key], new.get(key), f"{path}.{key}") for key in old]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts = [
            (one, other, f"{path}[{index}]")
            for index, (one, other) in enumerate(zip(old, new))
        ]
    else:
        return None if old == new else f"{path}: {old!s:.100} became {new!s:.100}"
    return next(filter(None, (difference(*part) for part in parts)), None)


def runs(seeds: range, folder: Path) -> Iterator[tuple[str, list[str]]]:
    for trace in [
        *sorted(TRACES.glob("*.trace")),
        *sorted(TRACES.glob("recordings/*")),
    ]:
        for arch in ARCHITECTURES:
            yield f"{trace.name} on {arch}", [str(trace), "--arch", arch]
    for seed in seeds:
        draw = random.Random(seed)
        trace = folder / "random.trace"
        trace.write_text(draw_trace(draw))
        yield f"seed {seed}", [str(trace), *draw_chip(draw)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="the earlier smemsim program")
    parser.add_argument("new", help="the one to check")
    parser.add_argument(
        "--random", type=int, default=500, help="how many random runs (default 500)"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the first random run")
    arguments = parser.parse_args()

    count = refused = differing = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, options in runs(
            range(arguments.seed, arguments.seed + arguments.random), folder
        ):
            old = outcome_of(arguments.old, options, folder)
            found = difference(old, outcome_of(arguments.new, options, folder))
            count += 1
            refused += old == {"status": 2}
            if found:
                differing += 1
                print(f"{name} ({' '.join(options[1:])}): {found}")
    print(
        f"{count} runs, {refused} of them refused by the earlier program: {differing} differ"
    )
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()
