"""Saliency-driven nonlinear diffusion (equations 7 and 8), and plain Perona-Malik (equations 5 and 6).

The paper gives no scheme. We use additive operator splitting (Weickert et al. 1998), which for any time step
keeps the mean and the range, and never adds variance:

    u' = 1/2 sum over both axes of (I - 2 tau A)^-1 u

A is tridiagonal, with links (g_i + g_j) / 2 between neighbours and no flux through the border. |grad u| is
the l2 norm of the central differences of the three planes, which share g. Grey counts as three equal planes.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from salbow.defaults import MAX_STEPS, PRESMOOTH, TAU, TOLERANCE
from salbow.errors import SalbowError
from salbow.jit import kernel
from salbow.simd import LANES, load, maximum, splat, store, total, transpose

_TABLE = 1 << 14
_BAND = 2 * LANES


def diffusivity(s: np.ndarray | float, lam: float, m: float = 100, c: float = 1) -> np.ndarray:
    """Equation 8: g = 1 - exp(-c / (s / lam)^m) of s = I_s |grad u|, and 1 where s = 0."""
    with np.errstate(divide="ignore", over="ignore"):
        return -np.expm1(-c * (lam / np.asarray(s, np.float64)) ** m)


def diffuse(
    image: np.ndarray,
    saliency: np.ndarray | None,
    lam: float,
    times: Sequence[float] | None = None,
    *,
    tau: float = TAU,
    presmooth: float = PRESMOOTH,
    tolerance: float = TOLERANCE,
    max_steps: int = MAX_STEPS,
    m: float = 100,
) -> list[np.ndarray]:
    """Equation 7: the picture at each of `times`, or else at Tm and TM (see `converge`), as float32.

    `image` is (H, W, 3) or (H, W) in grey levels of 0..255, and `saliency` (H, W) in [0, 2]. With None for
    the saliency, g is equation 5. `presmooth` is the sigma of a Gaussian applied before the gradient in g;
    the paper has none. Time t is reached by whole steps of `tau` and a shorter last one, so a picture does
    not depend on which other times are asked for.
    """
    if times is None:
        rule = {"tau": tau, "presmooth": presmooth, "tolerance": tolerance, "m": m}
        return list(converge(image, saliency, lam, max_steps=max_steps, **rule)[0])
    if not all(0 <= t < math.inf for t in times):
        raise SalbowError(f"Diffusion times must be finite and 0 or more, not {tuple(times)}.")
    flow = _Flow(image, saliency, lam, tau, presmooth, m)
    u, done, pictures = flow.start(), 0, {}
    for t in sorted(set(times)):
        steps, rest = divmod(t, tau)
        for _ in range(int(steps) - done):
            flow.step(u, tau)
        done, last = int(steps), u.copy() if rest else u
        if rest:
            flow.step(last, rest)
        pictures[t] = flow.picture(last)
    return [pictures[t] for t in times]


def converge(
    image: np.ndarray,
    saliency: np.ndarray | None,
    lam: float,
    *,
    tau: float = TAU,
    presmooth: float = PRESMOOTH,
    tolerance: float = TOLERANCE,
    max_steps: int = MAX_STEPS,
    m: float = 100,
) -> tuple[tuple[np.ndarray, np.ndarray], tuple[int, int]]:
    """The pictures at Tm and TM, and those two times, in steps of `tau`. Arguments are as in `diffuse`.

    The true limit is a flat picture, so TM is the first step that changes the values by less than
    `tolerance` grey levels on average, or `max_steps`. Tm = int(TM / 3). Its picture is computed again once
    TM is known, so memory does not grow with the number of steps.
    """
    flow = _Flow(image, saliency, lam, tau, presmooth, m)
    u, steps, change = flow.start(), 0, math.inf
    while steps < max_steps and change >= tolerance:
        steps, change = steps + 1, flow.step(u, tau)
    final, u = flow.picture(u), flow.start()
    for _ in range(steps // 3):
        flow.step(u, tau)
    return (flow.picture(u), final), (steps // 3, steps)


class _Flow:
    """One picture's constants and work space. A state u is (rows, planes, columns), padded with zeros."""

    def __init__(
        self,
        image: np.ndarray,
        saliency: np.ndarray | None,
        lam: float,
        tau: float,
        presmooth: float,
        m: float,
    ) -> None:
        if image.ndim < 2 or image.shape[2:] not in ((), (3,)) or not image.size:
            raise SalbowError(f"Diffusion needs a picture shaped (H, W, 3) or (H, W), not {image.shape}.")
        if saliency is not None and saliency.shape != image.shape[:2]:
            raise SalbowError(f"The saliency map is {saliency.shape}, but the picture is {image.shape[:2]}.")
        if not (lam > 0 and tau > 0 and m > 0 and presmooth >= 0):
            raise SalbowError(f"{lam=}, {tau=} and {m=} must be above 0, and {presmooth=} must be 0 or more.")
        self.image, self.presmooth = image, presmooth
        self.height, self.width, planes = np.atleast_3d(image).shape
        rows, columns = (n + -n % LANES for n in image.shape[:2])
        columns |= LANES  # an odd number of vectors, or a tile's rows would compete for the same cache sets
        self.down = _zeros(rows, planes, columns)
        self.g, self.factors = _zeros(rows, 1, columns), _zeros(max(rows, _BAND), 1, columns)
        self.line = _zeros(columns), np.zeros(columns, np.uint16)
        self.band = _zeros(columns, planes, _BAND), _zeros(columns, 1, _BAND), _zeros(LANES, planes, columns)

        # Times the summed squares of undivided differences, the weights give (s / lam)^2.
        self.weights = (
            np.ones(image.shape[:2], np.float32)
            if saliency is None
            else np.square(saliency, dtype=np.float32, order="C")
        )
        self.weights *= 3 / planes / (2 * lam) ** 2
        self.table = np.linspace(0, 1, _TABLE + 1, dtype=np.float32)
        if saliency is not None:
            self.table[1:] = diffusivity(np.sqrt(1 / self.table[1:] - 1), 1, m)
            self.table[self.table < 1e-9] = 0

    def start(self) -> np.ndarray:
        """The state at t = 0, raised by one grey level: on black, the solver would reach slow denormals."""
        u = _zeros(*self.down.shape)
        np.add(np.atleast_3d(self.image).transpose(0, 2, 1), np.float32(1), out=u[: self.height, :, : self.width])
        return u

    def picture(self, u: np.ndarray) -> np.ndarray:
        """A state in the input's shape. The clip removes only rounding error."""
        picture = cv2.merge(list(u[: self.height, :, : self.width].swapaxes(0, 1)))
        picture -= 1
        return picture.clip(float(self.image.min()), float(self.image.max()), out=picture)

    def step(self, u: np.ndarray, tau: float) -> float:
        """Advance u in place, and return the mean absolute change."""
        smooth = self.down if self.presmooth else u
        for plane in range(u.shape[1] if self.presmooth else 0):
            inside = np.s_[: self.height, plane, : self.width]
            cv2.GaussianBlur(u[inside], (0, 0), self.presmooth, smooth[inside], borderType=cv2.BORDER_REFLECT)
        _diffusivities(smooth, self.weights, self.table, self.g, *self.line)
        change = _step(u, self.g, self.down, self.factors, *self.band, self.height, self.width, np.float32(tau))
        return change / self.image.size


def _zeros(*shape: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    buffer = np.zeros(size + LANES, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][:size].reshape(shape)


@kernel
def _diffusivities(
    u: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    g: np.ndarray,
    squares: np.ndarray,
    places: np.ndarray,
) -> None:
    """Fill g from a table over 1 / (1 + (s / lam)^2), which is equation 5 itself, and is bounded for any s.

    That saves a power and an exponential a pixel, at an error in g of under 0.003 for m = 100.
    """
    height, width = weights.shape
    for y in range(height):
        above, below = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            squares[x] = 0
        for c in range(u.shape[1]):
            for x in range(width):
                squares[x] += (u[below, c, x] - u[above, c, x]) ** 2
            for x in range(width - 2):
                squares[x + 1] += (u[y, c, x + 2] - u[y, c, x]) ** 2
            squares[0] += (u[y, c, min(1, width - 1)] - u[y, c, 0]) ** 2
            squares[width - 1] += (u[y, c, width - 1] - u[y, c, max(width - 2, 0)]) ** 2
        for x in range(width):
            place = np.float32(_TABLE) / (np.float32(1) + weights[y, x] * squares[x]) + np.float32(0.5)
            places[x] = min(np.uint32(np.int32(place)), np.uint32(_TABLE))
        for x in range(width):
            g[y, 0, x] = table[places[x]]


@kernel
def _solve(u: np.ndarray, g: np.ndarray, out: np.ndarray, factors: np.ndarray, rows: int, tau: float) -> None:
    """out = (I - 2 tau A)^-1 u down the first axis, by the Thomas algorithm; `out` may be u.

    Each row waits for the one before, so the lanes are columns. The planes share one factorisation.
    """
    _, planes, columns = u.shape
    one, row = splat(np.float32(1)), planes * columns
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        tau_up, tau_down = splat(tau * np.float32(y - above)), splat(tau * np.float32(below - y))
        for x in range(0, columns, LANES):
            here = load(g, y * columns + x)
            up = tau_up * (here + load(g, above * columns + x))
            down = tau_down * (here + load(g, below * columns + x))
            pivot = one / (one + down + up * (one - load(factors, above * columns + x)))
            store(factors, y * columns + x, down * pivot)
            for c in range(planes):
                at = c * columns + x
                store(out, y * row + at, pivot * (load(u, y * row + at) + up * load(out, above * row + at)))
    for y in range(rows - 2, -1, -1):
        for x in range(0, columns, LANES):
            factor = load(factors, y * columns + x)
            for c in range(planes):
                at = y * row + c * columns + x
                store(out, at, load(out, at) + factor * load(out, at + row))


@kernel
def _step(
    u: np.ndarray,
    g: np.ndarray,
    down: np.ndarray,
    factors: np.ndarray,
    band: np.ndarray,
    band_g: np.ndarray,
    across: np.ndarray,
    height: int,
    width: int,
    tau: float,
) -> float:
    """One step in place; returns the summed absolute change.

    Rows are solved as the columns of a transposed band that stays in the cache. It is two vectors wide, so
    that one can work while the other waits for its division.
    """
    _, planes, columns = u.shape
    row, line, change = planes * columns, planes * _BAND, 0.0
    _solve(u, g, down, factors, height, tau)
    for top in range(0, height, _BAND):
        bottom = min(top + _BAND, height)
        for y in range(top, bottom, LANES):
            for x in range(0, columns, LANES):
                transpose(g, y * columns + x, columns, band_g, x * _BAND + y - top, _BAND)
                for c in range(planes):
                    transpose(u, y * row + c * columns + x, row, band, x * line + c * _BAND + y - top, line)
        _solve(band, band_g, band, factors, width, tau)
        for y in range(top, bottom, LANES):
            for x in range(0, columns, LANES):
                for c in range(planes):
                    transpose(band, x * line + c * _BAND + y - top, line, across, c * columns + x, row)
            changes = splat(np.float32(0))
            for i in range(0, min(LANES, height - y) * row, LANES):
                at = y * row + i
                old, new = load(u, at), splat(np.float32(0.5)) * (load(down, at) + load(across, i))
                changes = changes + maximum(new - old, old - new)
                store(u, at, new)
            change += total(changes)
    return change
