"""Makes the stock vocabularies and origins of some recipes: python workflow/scripts/vocabularies.py RECIPE..."""

import sys

import numpy as np

from salbow import hdf5
from salbow.features.patches import sample
from salbow.features.stock import crops, origin
from salbow.features.views import Views
from salbow.features.vocabulary import learn
from salbow.pictures import decode
from salbow.recipe import ORIGIN, STOCK, Block, Sampling, load_recipe
from salbow.weights import HASHES

CROPS = 1000


def vocabularies(block: Block) -> dict[str, dict[str, np.ndarray]]:
    """By file name. A file that is there is kept: delete it to have it made again."""
    block = block.model_copy(update={"network_hash": HASHES.get(block.network, "")})
    missing = {name: block.stock_name(name) for name in block.vocabularies if not block.stock(name)}
    if ORIGIN in missing:
        return {missing[ORIGIN]: origin(block.part(Sampling))}
    if not missing or block.encoding != "fisher":
        return {}
    pictures = (Views(decode(crop, block.size).pixels, block).picture for crop in crops(CROPS))
    samples = [sample(picture, block, block.sample // CROPS, n) for n, picture in enumerate(pictures)]
    merged = {key: np.concatenate([patches[key] for patches in samples]) for key in samples[0]}
    return {file: learn(merged[name], merged["centres"], block) for name, file in missing.items()}


if __name__ == "__main__":
    for block in (block for name in sys.argv[1:] for block in load_recipe(name).blocks()):
        for file, arrays in vocabularies(block).items():
            hdf5.write(STOCK / file, arrays, {})
            print(STOCK / file)
