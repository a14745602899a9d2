"""OpenCV on the CPU, for the rows whose data starts in host memory."""

import functools
import math

import cv2
import numpy as np
import peer
from peer import Case


@functools.cache
def image(pattern, size):
    side = math.isqrt(size)
    width = side if side * side == size else 16384
    return peer.generate(np, pattern, size).view(np.uint8).reshape(-1, width)


def cases(request):
    if request.on_host:
        a, b = image(peer.IMAGE_A, request.size), image(peer.IMAGE_B, request.size)
        yield Case("OpenCV", lambda: cv2.norm(a, b, cv2.NORM_INF), peer.no_wait, lambda norm: [int(norm)])


peer.serve(cases)
