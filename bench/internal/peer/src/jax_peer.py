"""JAX, with every workload under jit."""

import functools
import sys

import jax
import jax.numpy as jnp
import numpy as np
import peer
from peer import Case

jax.config.update("jax_enable_x64", True)  # the sums need 64 bits


def absdiff_u8(a, b):
    return jnp.maximum(a, b) - jnp.minimum(a, b)


def absdiff_i16(a, b):
    return jnp.minimum(jnp.abs(a.astype(jnp.int32) - b), 32767).astype(jnp.int16)


def madsat(a, b, c):
    return jnp.clip(a.astype(jnp.int32) * b + c, -32768, 32767).astype(jnp.int16)


def greater_quantized(a, b):
    real_a = (a.astype(jnp.float32) - peer.ZERO_A) * peer.SCALE_A
    real_b = (b.astype(jnp.float32) - peer.ZERO_B) * peer.SCALE_B
    return real_a > real_b


def heads(x):
    return jnp.pad(x[1:] != x[:-1], (1, 0), constant_values=True)


def linf(a, b):
    return absdiff_u8(a, b).max()


def count(a, b):
    return (absdiff_u8(a, b) > peer.THRESHOLD).sum(dtype=jnp.int32)


def four(a, b):
    d = absdiff_u8(a, b).astype(jnp.int32)
    return linf(a, b), d.sum(dtype=jnp.int64), (d * d).sum(dtype=jnp.int64), count(a, b)


def compact(values, keep, fill):
    """Returns the number of values kept, and those values padded with fill: shapes under jit are fixed."""
    ends = jnp.cumsum(keep, dtype=jnp.int32)
    places = jnp.where(keep, ends - 1, values.size)
    return ends[-1], jnp.full_like(values, fill).at[places].set(values, mode="drop")


def runs(x):
    total, starts = compact(jnp.arange(x.size, dtype=jnp.int32), heads(x), x.size)
    return total, x.at[starts].get(mode="clip"), jnp.diff(starts, append=jnp.int32(x.size))


FIXED_LENGTH = {
    "absdiff-u8": absdiff_u8,
    "absdiff-i16": absdiff_i16,
    "madsat-i16": madsat,
    "greater-f32": jnp.greater,
    "greater-f16": jnp.greater,
    "greater-quantized": greater_quantized,
    "heads-i32": heads,
    "linf-u8": linf,
    "count-u8": count,
    "four-u8": four,
    "cumsum-i32": lambda x: jnp.cumsum(x, dtype=jnp.int32),
}
PADDED = {"select-i32": lambda x: compact(x, x > 0, 0), "runs-i32": runs}
JITTED = {name: jax.jit(f) for name, f in (FIXED_LENGTH | PADDED).items()}
checksum = jax.jit(functools.partial(peer.checksum, jnp))


@functools.cache
def generate(pattern, size, dtype):
    return jax.jit(lambda: peer.generate(jnp, pattern, size).view(dtype))()


def answer(outputs):
    return peer.digest(outputs, checksum)


def padded_case(f, x):
    def call():
        total, *padded = f(x)
        return total.item(), padded

    def trimmed_answer(outputs):
        total, padded = outputs
        return answer(tuple(values[:total] for values in padded))

    return Case("JAX", call, jax.block_until_ready, trimmed_answer)


def cases(request):
    dtype, patterns = peer.INPUTS[request.workload]
    inputs = [generate(p, request.size, dtype) for p in patterns]
    if request.on_host or request.row == "upload":
        inputs = [np.array(x) for x in inputs]
    f = jax.device_put if request.row == "upload" else JITTED.get(request.workload)
    if request.latency:
        yield Case("JAX", lambda: f(*inputs).item(), peer.no_wait, answer)
    elif request.workload in PADDED:
        yield padded_case(f, *inputs)
    elif f:
        yield Case("JAX", lambda: f(*inputs), jax.block_until_ready, answer)


if jax.default_backend() != "gpu":
    sys.exit("JAX finds no GPU")
peer.serve(cases)
