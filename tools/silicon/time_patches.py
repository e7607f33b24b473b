#!/usr/bin/env python3
"""time_patches.py: holds the patches of `smemsim advise` against a card.

time_patches.py advise SMEMSIM SOURCE LAUNCHES FOLDER
    Needs no GPU. For each kernel NAME_a of SOURCE that LAUNCHES lists, puts its promise into
    FOLDER, and its cubins with and without the patch.
time_patches.py time FOLDER
    Needs Nsight Compute. Runs both cubins, and prints a JSON line for each kernel.
"""

import contextlib
import ctypes
import json
import random
import shutil
import statistics
import struct
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

from card import counters_of
from commands import ToolError, output_of, run_main
from driver import Card

REPEATS = 7
WARM_UPS = 2
CYCLES = "gpc__cycles_elapsed.max"
FORMATS = {"u32": "I", "f16": "e", "f32": "f", "f64": "d"}
DISTINCT_VALUES = 262_139  # a prime, so that no two tiles of a buffer are alike
SIDES = ("before", "after")

Case = dict[str, Any]


def options_of(case: Case) -> list[str]:
    options = ["--arch", "hopper", "--kernel", case["kernel"]]
    for shape in ("grid", "block"):
        options += [f"--{shape}", ",".join(map(str, case[shape]))]
    for index, value in enumerate(case["args"]):
        if isinstance(value, int):
            options += ["--arg", f"{index}={value}"]
        elif value.startswith("u32"):
            options += ["--buffer", f"{index}=random:u32"]
    return options


def build(source: str, cubin: Path) -> None:
    output_of("nvcc", "-w", "-O3", "-arch=sm_90", "-cubin", "-o", cubin, source)


def advise(smemsim: Path, source: Path, case: Case, folder: Path) -> None:
    name = case["kernel"]
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        shutil.copy(source, "kernels.cu")
        command = ["advise", "kernels.cu", "--patch", "fix.diff", "--format", "json"]
        [kernel] = json.loads(output_of(smemsim, *command, *options_of(case)))[
            "kernels"
        ]
        promise = {key: case[key] for key in ("kernel", "grid", "block", "args")}
        promise |= {"source": source.stem, "answer": kernel["answer"]}
        if kernel["answer"] == "patch":
            best, now = kernel["choices"][0], kernel["current"]
            speed_up = now["estimate"]["cycles"] / best["estimate"]["cycles"]
            promise |= {"edit": best["summary"], "promised": round(speed_up, 3)}
            if not (folder / f"{source.stem}.cubin").exists():
                build("kernels.cu", folder / f"{source.stem}.cubin")
            output_of("patch", "-p0", "-i", "fix.diff")
            build("kernels.cu", folder / f"{name}.cubin")
    (folder / f"{name}.json").write_text(json.dumps(promise))


def promises_in(folder: Path) -> list[Case]:
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]


def contents_of(argument: str) -> bytes:
    kind, count = argument.split(":")
    draw = random.Random(1)
    values = [
        draw.getrandbits(32) if kind == "u32" else draw.random()
        for _ in range(DISTINCT_VALUES)
    ]
    period = struct.pack(f"{len(values)}{FORMATS[kind]}", *values)
    size = int(count) * struct.calcsize(FORMATS[kind])
    return (period * (size // len(period) + 1))[:size]


def launch(card: Card, cubin: Path, case: Case) -> list[int]:
    """Returns the checksums of the buffers after the first launch."""
    kernel = card.load(cubin, case["kernel"], 0)
    data = {i: contents_of(a) for i, a in enumerate(case["args"]) if isinstance(a, str)}
    buffers = {index: card.upload(contents) for index, contents in data.items()}
    values = [buffers.get(i) or ctypes.c_int(a) for i, a in enumerate(case["args"])]
    card.launch_grid(kernel, case["grid"], case["block"], 0, *values)
    sums = [zlib.crc32(card.read(buffers[i], len(data[i]))) for i in data]
    for _ in range(REPEATS - 1):
        card.launch_grid(kernel, case["grid"], case["block"], 0, *values)
    for buffer in buffers.values():
        card.call("cuMemFree_v2", buffer)
    return sums


def launch_all(folder: Path, results: Path) -> None:
    card, same = Card(), {}
    for case in promises_in(folder):
        if case["answer"] == "patch":
            cubins = (folder / f"{case[key]}.cubin" for key in ("source", "kernel"))
            before, after = (launch(card, cubin, case) for cubin in cubins)
            same[case["kernel"]] = before == after
    results.write_text(json.dumps(same))


def time_all(folder: Path) -> None:
    with tempfile.NamedTemporaryFile("r") as results:
        command = (sys.executable, __file__, "launch", folder, results.name)
        cycles = [row[0] for row in counters_of([CYCLES], *command)]
        same = json.load(results)
    if len(cycles) != len(SIDES) * REPEATS * len(same):
        raise ToolError(f"ncu timed only {len(cycles)} launches")
    for case in promises_in(folder):
        line = {key: case[key] for key in case if key not in ("grid", "block", "args")}
        if case["answer"] == "patch":
            for side in SIDES:
                line[f"cycles_{side}"] = round(
                    statistics.median(cycles[WARM_UPS:REPEATS])
                )
                del cycles[:REPEATS]
            line["same_results"] = same[case["kernel"]]
        print(json.dumps(line, separators=(",", ":")))


def main() -> None:
    match sys.argv[1:2], [Path(word).resolve() for word in sys.argv[2:]]:
        case ["advise"], [smemsim, source, launches, folder]:
            folder.mkdir(exist_ok=True)
            for case in map(json.loads, launches.read_text().splitlines()):
                if case["kernel"].endswith("_a"):
                    advise(smemsim, source, case, folder)
        case ["time"], [folder]:
            time_all(folder)
        case ["launch"], [folder, results]:
            launch_all(folder, results)
        case _:
            raise ToolError(__doc__)


if __name__ == "__main__":
    run_main(main)
