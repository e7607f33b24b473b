"""Builds the probes for the card in this machine and puts cases to them."""

import csv
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from commands import ToolError, output_of
from measurements import Instruction, PerLane, Program, Step, warp_addresses

PROBES = Path(__file__).resolve().parent / "probes"
COUNTERS = (
    "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
)
COUNTED_REPEATS = 16  # kRepeats in instruction_kernels.cuh
BANK_COUNTERS = ("l1tex__data_bank_reads.sum", "l1tex__data_bank_writes.sum")
BANK_REPEATS = 2048 * COUNTED_REPEATS  # kBankRounds
GREATEST_SPREAD = 0.02


def build(name: str, folder: Path, gpu_arch: str) -> Path:
    binary = folder / name
    flags = ["-O3", "-std=c++17", f"-arch={gpu_arch}", f"-I{folder}"]
    output_of("nvcc", *flags, PROBES / f"{name}.cu", "-o", binary)
    return binary


def counters_of(
    counters: Sequence[str], *command: str | Path, given: str = ""
) -> list[list[int]]:
    """For each launch that the command makes. Caches stay warm, and the clock runs free."""
    output = output_of(
        *("ncu", "--clock-control", "none", "--cache-control", "none"),
        *("--csv", "--page", "raw", "--metrics", ",".join(counters)),
        *command,
        given=given,
    )
    table = csv.DictReader(row for row in output.splitlines() if row[:1] == '"')
    rows = list(table)[1:]  # the first gives units
    try:
        return [[int(row[c].replace(",", "")) for c in counters] for row in rows]
    except (KeyError, ValueError) as error:
        raise ToolError("ncu does not have the counters on this card") from error


def numbers(output: str) -> list[list[float]]:
    return [[float(word) for word in line.split()] for line in output.splitlines()]


def case_lines(cases: list[Instruction]) -> str:
    return "".join(
        f"{case['op']} {' '.join(str(-1 if a is None else a) for a in case['addr'])}\n"
        for case in cases
    )


def of_active_lanes(case: Instruction, values: list[float]) -> PerLane:
    lanes = zip(case["addr"], values, strict=True)
    return [None if address is None else int(value) for address, value in lanes]


class InstructionProbe:
    def __init__(self, folder: Path, gpu_arch: str) -> None:
        self.binary = build("instructions", folder, gpu_arch)

    def measure(self, like: list[Instruction]) -> list[Instruction]:
        """Measures those of the cases whose operation the card has."""
        cases: list[Instruction] = [
            {"op": case["op"], "family": case["family"], "addr": case["addr"]}
            for case, [supported] in self.ask("supported", like)
            if supported
        ]
        try:
            self.add_counts(cases)
        except ToolError as error:
            print(f"warning: no wavefront counts: {error}", file=sys.stderr)
        for case, [cycles] in self.ask("cycles", cases):
            case["cycles"] = round(cycles, 2)
        returning = [case for case in cases if case["op"].startswith(("ld", "atom"))]
        for case, [latency] in self.ask("latency", returning):
            case["latency"] = round(latency)
        self.add_values(cases)
        return cases

    def ask(
        self, mode: str, cases: list[Instruction]
    ) -> list[tuple[Instruction, list[float]]]:
        answers = numbers(output_of(self.binary, mode, given=case_lines(cases)))
        return list(zip(cases, answers, strict=True))

    def count(
        self, mode: str, counters: tuple[str, str], cases: list[Instruction]
    ) -> list[tuple[int, int]]:
        """What each case's launch adds to the counters of a launch without accesses."""
        idle: Instruction = {"op": "ld.b32", "family": "idle", "addr": [None] * 32}
        given = case_lines([idle, *cases])
        if not (counted := counters_of(counters, self.binary, mode, given=given)):
            raise ToolError("ncu counted no launch")
        launch, *counts = counted
        return [(first - launch[0], second - launch[1]) for first, second in counts]

    def add_counts(self, cases: list[Instruction]) -> None:
        counts = self.count("count", COUNTERS, cases)
        for case, (wavefronts, conflicts) in zip(cases, counts, strict=True):
            # Rounding drops the three idle loads that ptxas puts before a run of copies.
            case["wavefronts"] = round(wavefronts / COUNTED_REPEATS)
            case["bank_conflicts"] = round(conflicts / COUNTED_REPEATS)

    def add_bank_counts(self, cases: list[Instruction]) -> None:
        counts = self.count("banks", BANK_COUNTERS, cases)
        for case, (reads, writes) in zip(cases, counts, strict=True):
            case["bank_reads"] = round(reads / BANK_REPEATS, 2)
            case["bank_writes"] = round(writes / BANK_REPEATS, 2)

    def add_values(self, cases: list[Instruction]) -> None:
        writing = [case for case in cases if case["op"].startswith(("st.", "atom"))]
        for case, values in self.ask("values", writing):
            case["left"] = of_active_lanes(case, values[32:])
            if case["op"].startswith("atom"):
                case["returned"] = of_active_lanes(case, values[:32])


def step_type(step: Step) -> str:
    op, _, bits = step["op"].partition(".b")
    if op == "bar":
        return "Barrier"
    return f"Load<{bits}>" if op == "ld" else f"Store<{bits}, {step['dep']}>"


def shape_of(program: Program) -> str:
    return f"program<{', '.join(map(step_type, program['body']))}>,\n"


class ProgramProbe:
    def __init__(self, folder: Path, gpu_arch: str, programs: list[Program]) -> None:
        self.shapes = sorted(set(map(shape_of, programs)))
        (folder / "shapes.inc").write_text("".join(self.shapes))
        self.binary = build("programs", folder, gpu_arch)

    def measure(self, like: list[Program]) -> list[Program]:
        """Times the programs, and leaves out those whose runs disagree."""
        answers = numbers(output_of(self.binary, given="".join(map(self.line, like))))
        measured: list[Program] = []
        for program, runs in zip(like, answers, strict=True):
            cycles = statistics.median(runs)
            if max(runs) - min(runs) <= GREATEST_SPREAD * cycles:
                measured.append(program.copy())
                measured[-1]["cycles"] = round(cycles, 2)
        return measured

    def line(self, program: Program) -> str:
        warps, body = program["warps"], program["body"]
        words = [self.shapes.index(shape_of(program)), warps, len(body)]
        for step in body:
            for warp in range(warps):
                words += warp_addresses(step, warp)
        return " ".join(map(str, words)) + "\n"
