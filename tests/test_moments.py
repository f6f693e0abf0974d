import numpy as np
import pytest

from salbow.features.stock import origin
from salbow.learning import pooling
from salbow.pipeline.artifacts import read
from salbow.recipe import ORIGIN, Sampling, block_channel, load_recipe
from salbow.report.provenance import _weights
from salbow.weights import HASHES


def test_moments_are_weighted_means_and_deviations():
    random = np.random.default_rng(0)
    x, centres = 1000 + random.normal(size=(50, 4)).astype(np.float32), random.random((50, 2)) * (1, 0.6)
    x[:, 3], summary = 0.1, np.arange(4.0)
    where = pooling.cells(["centre", "1x3"], centres, None)
    found = pooling.moments(x, where, summary)
    for cell, weights in enumerate([where.weight[0], centres[:, 1] < 1 / 3]):
        mean = np.average(x.astype(float), axis=0, weights=weights)
        deviation = np.sqrt(np.average((x - mean) ** 2, axis=0, weights=weights))
        np.testing.assert_allclose(found[cell], [mean, deviation, summary], rtol=1e-4, atol=1e-8)
    assert not found[3, :2].any()  # the cell with no patch
    assert not pooling.moments(x[:0], pooling.cells(["1x1"], centres[:0], None)).any()


def network_block(recipe):
    block = load_recipe(recipe).blocks()[0]
    return block.model_copy(update={"network_hash": HASHES[block.network]})


@pytest.mark.parametrize("recipe", ["default", "pretrained"])
def test_nothing_is_learned_from_the_users_pictures(recipe):
    assert network_block(recipe).stock(ORIGIN)
    assert not any(block.learns for block in load_recipe(recipe).blocks())
    assert not any(block.learns for block in load_recipe(recipe, {"size": 448, "network": "other/one"}).blocks())


def test_the_shipped_origin_is_what_the_stock_pictures_give(weights):
    block = network_block("pretrained")
    shipped = read(block.stock(ORIGIN))
    for name, made in origin(block.part(Sampling)).items():
        assert np.linalg.norm(made - shipped[name]) < 0.02 * np.linalg.norm(made)


def test_the_report_weighs_each_kind_of_channel():
    recipe = load_recipe("default")
    channels = [[block_channel(n, channel)] for n, block in enumerate(recipe.blocks()) for channel in block.channels]
    fits = [{"channels": channels, "weights": np.eye(13)[[0, 7, k, k]].mean(axis=0)} for k in (8, 12)]
    assert next(_weights(recipe, fits)).table.rows == [
        ["network", "50.00", "50.00", "50.00"],
        ["rootsift", "25.00", "0.00", "50.00"],
        ["colour", "0.00", "0.00", "0.00"],
        ["opponent-sift", "25.00", "0.00", "50.00"],
    ]
