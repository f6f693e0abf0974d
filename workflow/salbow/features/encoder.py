"""From patches to codes: select, assign to the vocabulary, and pool."""

import math
from collections.abc import Callable

import numpy as np

from salbow.features.patches import Patches, extract, summary_of, take
from salbow.features.vocabulary import Arrays, project
from salbow.learning import pooling, selection
from salbow.learning.codebook import assign
from salbow.learning.fisher import Mixture
from salbow.learning.search import Index
from salbow.recipe import ORIGIN, Channel, Encoding

Codes = dict[str, np.ndarray]  # by the channel's name
Rows = slice | np.ndarray
Choose = Callable[[np.ndarray, int], Rows]  # given the centres, best first, and how many there were to select from
Pool = Callable[[Rows, pooling.Cells], list[np.ndarray]]


def best(share: float) -> Choose:
    return lambda _, count: slice(math.ceil(share * count))


class Encoder:
    """Encodes pictures for one block.

    `fitted` holds a vocabulary under each descriptor's name, or one "origin" of moments; and under "selection",
    LSDA's components and the share of the patches to keep.
    """

    def __init__(self, settings: Encoding, fitted: dict[str, Arrays]) -> None:
        self.settings, self.fitted = settings, fitted
        self._indexes = {name: Index(arrays["words"]) for name, arrays in fitted.items() if "words" in arrays}

    def prepare(self, picture: np.ndarray, saliency: np.ndarray | None) -> Callable[[Choose], Codes]:
        """Do the costly part once, and return a function that pools any choice of the patches."""
        settings, prepared = self.settings, []
        for sampler in settings.samplers:
            patches = extract(picture, sampler, settings)
            count = len(patches["centres"])
            if settings.selection != "all":
                lead, fitted = patches[settings.descriptors[0]], self.fitted["selection"]
                rows = selection.top(
                    lead,
                    patches["tiles"],
                    settings.selection,
                    fitted.get("components"),
                    float(fitted["share"]),
                )
                patches = take(patches, rows)
            pools = {name: self._assign(name, patches) for name in settings.descriptors}
            prepared.append((sampler, patches["centres"], count, pools))

        def encode(choose: Choose) -> Codes:
            codes = {}
            for sampler, centres, count, pools in prepared:
                rows = choose(centres, count)
                where = pooling.cells(settings.regions, centres[rows], saliency)
                for name, pool in pools.items():
                    for region, code in zip(settings.regions, pool(rows, where), strict=True):
                        codes[str(Channel(sampler, name, region))] = code
            return codes

        return encode

    def _assign(self, name: str, patches: Patches) -> Pool:
        settings, x, centres = self.settings, patches[name], patches["centres"]
        if settings.encoding == "mean":
            return lambda rows, where: pooling.means(x[rows], where)
        if settings.encoding == "moments":
            origin, summary = self.fitted[ORIGIN][name], patches.get(summary_of(name))
            return lambda rows, where: [
                pooling.signed_code(region.reshape(-1, x.shape[1]))
                for region in where.split(pooling.moments(x[rows], where, summary) - origin)
            ]
        fitted = self.fitted[name]
        if settings.encoding == "fisher":
            mixture = Mixture(*(fitted[field] for field in Mixture._fields))
            x = project(x, centres, fitted["axes"], fitted["offset"])
            found, shares = mixture.posteriors(x)
            return lambda rows, where: mixture.encode(x[rows], found[rows], shares[rows], where)
        variance = settings.softness * float(fitted["spread"]) if settings.encoding == "soft" else 0
        found, shares = assign(self._indexes[name], x, variance)
        n_words, maximum = len(fitted["words"]), settings.pooling == "max"
        return lambda rows, where: pooling.histograms(found[rows], shares[rows], n_words, where, maximum)
