"""Pictures of saliency and diffusion at work, after the diffusion paper's figures."""

from collections.abc import Iterator

import numpy as np

from salbow.datasets.dataset import Picture
from salbow.experiment import Experiment
from salbow.features.views import Views
from salbow.recipe import Block, Diffusion
from salbow.report import plots
from salbow.report.parts import Section, Show, Tile, tile
from salbow.report.results import Result

_EXAMPLES = 4


def sections(experiment: Experiment, results: dict[str, Result], show: Show) -> Iterator[Section]:
    block = experiment.shown()
    if block.scale == "T0" and not block.salient:
        return
    pictures = next(iter(results.values())).outcomes[0].pictures
    firsts = list({p.labels: p for p in sorted(pictures, key=lambda p: p.digest)}.values())[:_EXAMPLES]
    strips = [_strip(picture, show(picture), block) for picture in firsts]
    if block.scale == "T0":
        yield Section("Saliency", "The bright parts weigh most in the channels that pool by saliency.", strips=strips)
    else:
        yield Section("Filtered examples (Figures 13 and 15)", "Test pictures, chosen blindly.", strips=strips)
    if "rescued" in experiment.figures:
        yield from _rescued(results, show, block)
    if "diffusion" in experiment.figures:
        yield from _method(show(firsts[0]), block)


def _strip(picture: Picture, views: Views, block: Block) -> list[Tile]:
    tiles = [tile(views.picture, f"{picture.name}\n{', '.join(picture.labels)}"), tile(views.attention, "saliency")]
    if block.scale != "T0":
        scales = views.scales(block.part(Diffusion))
        for name, steps in zip(("Tm", "TM"), scales["steps"], strict=True):
            tiles.append(tile(scales[name], f"{name}: {steps} steps, λ = {views.lam:.1f}"))
    return tiles


def _rescued(results: dict[str, Result], show: Show, block: Block) -> Iterator[Section]:
    fusion = next(iter(results.values())).outcomes[0]
    t0, middle, last = (results[name].outcomes[0].right for name in ("T0", "Tm", "TM"))
    for title, text, found in (
        (
            "Rescued by diffusion (Figure 9)",
            "wrong at T0, and right at Tm, at TM and fused",
            ~t0 & middle & last & fusion.right,
        ),
        (
            "Rescued by the original (Figure 10)",
            "wrong at Tm and TM, and right at T0 and fused",
            t0 & ~middle & ~last & fusion.right,
        ),
        (
            "Lost by fusion (Figure 11)",
            "right at T0, and wrong at Tm, at TM and fused",
            t0 & ~middle & ~last & ~fusion.right,
        ),
    ):
        strips = [_strip(fusion.pictures[i], show(fusion.pictures[i]), block) for i in np.flatnonzero(found)[:2]]
        yield Section(title, f"Test pictures of the first split that are {text}: {found.sum()}.", strips=strips)


def _method(views: Views, block: Block) -> Iterator[Section]:
    from salbow.vision.diffusion import diffuse, diffusivity
    from salbow.vision.edges import edge_maps

    pixels, saliency, lam = views.picture, views.saliency, views.lam
    original = [tile(pixels, "original"), tile(views.attention, "saliency")]

    def after(steps: int, lam: float = lam, m: float = 100, weights: np.ndarray | None = saliency) -> np.ndarray:
        return diffuse(pixels, weights, lam, [steps * block.tau], tau=block.tau, presmooth=block.presmooth, m=m)[0]

    scales = [tile(after(steps), f"step {steps}") for steps in (1, 3, 10, 30)]
    yield Section("The scale space (Figures 1 and 2)", f"A step is t = {block.tau:g}.", strips=[original + scales])
    both = [tile(after(10, weights=None), "plain Perona-Malik"), tile(after(10), "driven by saliency")]
    yield Section("With and without saliency (Figure 3)", f"Step 10, λ = {lam:.1f}.", strips=[original + both])
    s = np.linspace(0, 30, 400)
    curves = (
        {f"λ = {v}": (s, diffusivity(s, v)) for v in (3, 10, 20)},
        {f"m = {v}": (s, diffusivity(s, 10, m=v)) for v in (4, 8, 20, 100)},
        {f"C = {v}": (s, diffusivity(s, 10, c=v)) for v in (0.1, 1, 10)},
    )
    plot = plots.lines(*((panel, "saliency times gradient", "diffusivity") for panel in curves))
    yield Section("The diffusivity (Figure 4)", "Equation 8; λ = 10, m = 100 and C = 1 unless marked.", plot=plot)
    lambdas = [tile(after(10, lam=v), f"λ = {v}, m = 100") for v in (3, 10, 50)]
    powers = [tile(after(10, lam=10, m=v), f"λ = 10, m = {v}") for v in (4, 8, 20)]
    yield Section("λ and m (Figure 5)", "Step 10.", strips=[lambdas, powers])
    captions = ("edges", "masked by saliency", f"kept at λ = {lam:.1f}")
    edges = [tile(255 * m, c) for m, c in zip(edge_maps(pixels, saliency, lam), captions, strict=True)]
    yield Section("Edges (Figure 6)", strips=[edges])
