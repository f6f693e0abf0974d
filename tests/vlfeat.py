"""VLFeat's C library through ctypes: the reference for tests, and a peer in the benchmarks."""

import ctypes as c
import ctypes.util

import numpy as np

PATH = ctypes.util.find_library("vl")
LIBRARY = c.CDLL(PATH) if PATH else None


class _DsiftFilter(c.Structure):
    _fields_ = (
        ("sizes_and_geometry", c.c_int * 13),
        ("useFlatWindow", c.c_int),
        ("windowSize", c.c_double),
        ("numFrames", c.c_int),
        ("descrSize", c.c_int),
        ("frames", c.POINTER(c.c_double)),
        ("descrs", c.POINTER(c.c_float)),
    )


class DenseSift:
    """Keeps its filter between pictures of one size. Results are views, valid until the next call."""

    def __init__(self, bin_size, step, flat=True):
        self.settings, self.flat, self.shape, self.filter = (step, bin_size), flat, None, None
        LIBRARY.vl_dsift_new_basic.restype = c.POINTER(_DsiftFilter)

    def __call__(self, gray):
        gray = np.ascontiguousarray(gray, np.float32)
        if gray.shape != self.shape:
            if self.filter:
                LIBRARY.vl_dsift_delete(self.filter)
            self.shape, self.filter = (
                gray.shape,
                LIBRARY.vl_dsift_new_basic(*gray.shape[::-1], *self.settings),
            )
        state = self.filter.contents
        state.useFlatWindow = self.flat
        LIBRARY.vl_dsift_process(self.filter, _pointer(gray))
        frames = np.ctypeslib.as_array(state.frames, (state.numFrames, 4))
        return frames[:, :2], np.ctypeslib.as_array(state.descrs, (state.numFrames, 128))


def fisher(x, means, variances, priors):
    """The improved Fisher vector: the terms of all the means, then those of all the variances."""
    x, means, variances, priors = (np.ascontiguousarray(a, np.float32) for a in (x, means, variances, priors))
    out, (k, d), size = np.empty(2 * means.size, np.float32), means.shape, c.c_uint64
    LIBRARY.vl_fisher_encode(
        *(_pointer(out), 1, _pointer(means), size(d), size(k), _pointer(variances), _pointer(priors)),
        *(_pointer(x), size(len(x)), 3),
    )
    return out


def _pointer(array):
    return array.ctypes.data_as(c.c_void_p)
