"""What the Python peers share: inputs, checksums, timing and the line protocol.

Each mirrors its namesake in the Go packages workload, timing and peer. Words are
int32, the one 32-bit integer type that every framework supports in full.
"""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

THRESHOLD = 20
SCALE_A, ZERO_A = 0.0213, 128
SCALE_B, ZERO_B = 0.0377, 100
GOLDEN = 0x9E3779B9


class Pattern(NamedTuple):
    seed: int
    keep: int
    set: int = 0
    outlier: bool = False
    runs: bool = False


NOISE_A, NOISE_B = Pattern(1, 0xFFFFFFFF), Pattern(2, 0xFFFFFFFF)
GAINS = Pattern(3, 0x00030003)
FLOATS_A, FLOATS_B = Pattern(4, 0x8FFF8FFF, 0x30003000), Pattern(5, 0x8FFF8FFF, 0x30003000)
IMAGE_A, IMAGE_B = Pattern(6, 0x7F7F7F7F, outlier=True), Pattern(7, 0x7F7F7F7F)
LABELS = Pattern(8, 15, runs=True)

# The element type and the inputs of each workload.
INPUTS = {
    "copy": ("int32", [NOISE_A]),
    "absdiff-u8": ("uint8", [NOISE_A, NOISE_B]),
    "absdiff-i16": ("int16", [NOISE_A, NOISE_B]),
    "madsat-i16": ("int16", [NOISE_A, GAINS, NOISE_B]),
    "greater-f32": ("float32", [FLOATS_A, FLOATS_B]),
    "greater-f16": ("float16", [FLOATS_A, FLOATS_B]),
    "greater-quantized": ("uint8", [NOISE_A, NOISE_B]),
    "heads-i32": ("int32", [LABELS]),
    "linf-u8": ("uint8", [IMAGE_A, IMAGE_B]),
    "count-u8": ("uint8", [IMAGE_A, IMAGE_B]),
    "four-u8": ("uint8", [IMAGE_A, IMAGE_B]),
    "cumsum-i32": ("int32", [NOISE_A]),
    "select-i32": ("int32", [NOISE_A]),
    "runs-i32": ("int32", [LABELS]),
}


def signed(x: int) -> int:
    """Returns the int32 with the low 32 bits of x."""
    return (x + 2**31) % 2**32 - 2**31


def mix(x):
    x = (x ^ (x >> 16 & 0xFFFF)) * signed(0x85EBCA6B)
    x = (x ^ (x >> 13 & 0x7FFFF)) * signed(0xC2B2AE35)
    return x ^ (x >> 16 & 0xFFFF)


def generate(xp, pattern: Pattern, size: int):
    """Returns an input of size bytes as int32 words. xp is numpy, jax.numpy or torch."""
    index = xp.arange(size // 4, dtype=xp.int32)
    words = mix(index + signed(pattern.seed * GOLDEN)) & signed(pattern.keep) | signed(pattern.set)
    if pattern.outlier:
        words = xp.where(index == size // 4 - 1, words | signed(0xFF000000), words)
    if pattern.runs:
        words = xp.cumsum(words == 0, 0, dtype=xp.int32)
    return words


def checksum(xp, values):
    """Returns the checksum of a vector of integers or bools, as an int32 scalar."""
    index = xp.arange(values.shape[0], dtype=xp.int32)
    return xp.sum(mix(xp.asarray(values, dtype=xp.int32) + index * signed(GOLDEN)), dtype=xp.int32)


def digest(outputs, checksum_of: Callable) -> list[int]:
    """Sums up one output or a tuple of them: a scalar by value, a vector by length and checksum."""
    answer = []
    for output in outputs if isinstance(outputs, tuple) else (outputs,):
        if getattr(output, "ndim", 0) == 0:
            answer.append(int(output))
        else:
            answer += [output.shape[0], int(checksum_of(output)) % 2**32]
    return answer


class Request(NamedTuple):
    """One line of standard input."""

    row: str
    size: int
    calls: int
    warm_up: float
    sampling: float
    min_samples: int

    @classmethod
    def parse(cls, line: str) -> "Request":
        return cls(*(kind(field) for kind, field in zip(cls.__annotations__.values(), line.split())))

    @property
    def on_host(self) -> bool:
        return self.row.startswith("host-")

    @property
    def latency(self) -> bool:
        return self.on_host or self.row.startswith("resident-")

    @property
    def workload(self) -> str:
        if self.row in ("upload", "download"):
            return "copy"
        return "linf-u8" if self.latency else self.row


class Case(NamedTuple):
    """One way to run a row."""

    side: str
    call: Callable[[], Any]  # returns the outputs, perhaps before they are computed
    wait: Callable[[Any], Any]
    answer: Callable[[Any], list[int]]


def no_wait(_outputs) -> None:
    """The wait of a call that returns a finished result."""


def median(call: Callable, span: float, min_samples: int) -> float:
    samples = []
    begin = time.perf_counter()
    while len(samples) < min_samples or time.perf_counter() - begin < span:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return sorted(samples)[len(samples) // 2]


def measure(request: Request, case: Case) -> dict:
    call, wait, earlier_calls = case.call, case.wait, range(request.calls - 1)

    def burst():
        for _ in earlier_calls:
            call()
        wait(call())

    try:
        median(burst, request.warm_up, 1)
        micros = median(burst, request.sampling, request.min_samples) * 1e6 / request.calls
        return {"side": case.side, "value": micros, "answer": case.answer(call())}
    except Exception as error:
        return {"side": case.side, "error": f"{type(error).__name__}: {error}"[:300]}


def serve(cases: Callable[[Request], Iterable[Case]]) -> None:
    """Rehearses the requests given as arguments, then answers those on standard input."""
    for request in map(Request.parse, sys.argv[1:]):
        with contextlib.suppress(Exception):  # the timed run meets the same error and reports it
            for case in cases(request):
                case.answer(case.call())
    print("ready", flush=True)
    for request in map(Request.parse, sys.stdin):
        if request.workload in INPUTS:
            for case in cases(request):
                print(json.dumps(measure(request, case)), flush=True)
        print("ready", flush=True)
