"""PyTorch, eager and through torch.compile."""

import functools
import sys

import peer
import torch
from peer import Case


def absdiff_u8(a, b):
    return torch.maximum(a, b) - torch.minimum(a, b)


def absdiff_i16(a, b):
    return (a.int() - b).abs().clamp(max=32767).short()


def madsat(a, b, c):
    return (a.int() * b + c).clamp(-32768, 32767).short()


def greater(a, b):
    return a > b


def greater_quantized(a, b):
    return (a.float() - peer.ZERO_A) * peer.SCALE_A > (b.float() - peer.ZERO_B) * peer.SCALE_B


def heads_in_place(x):
    flags = torch.empty_like(x, dtype=torch.bool)
    flags[:1].fill_(True)
    torch.ne(x[1:], x[:-1], out=flags[1:])
    return flags


def heads_joined(x):
    return torch.cat([x.new_ones(1, dtype=torch.bool), x[1:] != x[:-1]])


def linf(a, b):
    return absdiff_u8(a, b).amax()


def count(a, b):
    return (absdiff_u8(a, b) > peer.THRESHOLD).sum(dtype=torch.int32)


def four(a, b):
    d = absdiff_u8(a, b)
    wide = d.int()
    return d.amax(), d.sum(), (wide * wide).sum(), (d > peer.THRESHOLD).sum(dtype=torch.int32)


def cumsum(x):
    return torch.cumsum(x, 0, dtype=torch.int32)


FUSABLE = {
    "absdiff-u8": absdiff_u8,
    "absdiff-i16": absdiff_i16,
    "madsat-i16": madsat,
    "greater-f32": greater,
    "greater-f16": greater,
    "greater-quantized": greater_quantized,
    "heads-i32": heads_joined,
    "linf-u8": linf,
    "count-u8": count,
    "four-u8": four,
    "cumsum-i32": cumsum,
}
COMPILED = {name: torch.compile(f, dynamic=False, fullgraph=True) for name, f in FUSABLE.items()}
# torch.compile would hand results of unknown length to these same eager kernels.
EAGER = FUSABLE | {
    "copy": torch.clone,
    "heads-i32": heads_in_place,
    "select-i32": lambda x: x[x > 0],
    "runs-i32": lambda x: torch.unique_consecutive(x, return_counts=True),
}


@functools.cache
def generate(pattern, size):
    with torch.device("cuda"):  # scoped, because a default device slows every call
        return peer.generate(torch, pattern, size)


def answer(outputs):
    with torch.device("cuda"):
        return peer.digest(outputs, lambda values: peer.checksum(torch, values.cuda()))


def synchronize(_outputs):
    torch.cuda.synchronize()


def case(request, side, f, inputs):
    if request.on_host:
        a, b = (x.cpu() for x in inputs)
        return Case(side, lambda: f(a.cuda(), b.cuda()).item(), peer.no_wait, answer)
    if request.latency:
        return Case(side, lambda: f(*inputs).item(), peer.no_wait, answer)
    return Case(side, lambda: f(*inputs), synchronize, answer)


def cases(request):
    dtype, patterns = peer.INPUTS[request.workload]
    inputs = [generate(p, request.size).view(getattr(torch, dtype)) for p in patterns]
    if request.row == "upload":
        yield case(request, "PyTorch", torch.zeros_like(inputs[0]).copy_, [inputs[0].cpu()])
    elif request.row == "download":
        yield case(request, "PyTorch", torch.zeros_like(inputs[0], device="cpu").copy_, inputs)
    else:
        for side, functions in ("PyTorch", EAGER), ("torch.compile", COMPILED):
            if request.workload in functions:
                yield case(request, side, functions[request.workload], inputs)


if not torch.cuda.is_available():
    sys.exit("PyTorch finds no CUDA device")
torch.set_grad_enabled(False)
peer.serve(cases)
