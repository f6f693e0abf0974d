"""Networks of people's own, as ONNX files."""

import numpy as np
import onnx
import pytest

import salbow as api
from salbow.errors import SalbowError
from salbow.vision.network import layer_tokens

PICTURE = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
MIXING = np.random.default_rng(1).normal(size=(10, 3)).astype(np.float32)
BODY = """
    mixed = Conv(x, w)
    fine = AveragePool<kernel_shape = [8, 8], strides = [8, 8]>(mixed)
    coarse = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(fine)
    last = Transpose<perm = [0, 2, 3, 1]>(fine)
    shape = Constant<value_ints = [1, -1, 10]>()
    bare = Reshape(last, shape)
    least = ReduceMin<axes = [1]>(bare)
    tokens = Concat<axis = 1>(least, bare)
    vector = ReduceMean<axes = [2, 3], keepdims = 0>(fine)
"""


def exported(path, given="float[N, 3, H, W] x", first="", **saving):
    outputs = "float[N, C, A, B] fine, float[N, C, D, E] coarse"
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["" : 17]> net ({given}) => ({outputs}) {{ {first} {BODY} }}'
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(MIXING[..., None, None], "w"))
    onnx.save(model, path, save_as_external_data=bool(saving), size_threshold=0, **saving)
    return path


def plain(mean=0.5, deviation=0.25):
    return ((PICTURE / 255 - mean) / deviation @ MIXING.T).reshape(8, 8, 8, 8, 10).mean(axis=(1, 3))


def layers(path, *outputs, size=64):
    names = [f"layer-{n + 1}" for n in range(len(outputs) or 1)]
    return list(layer_tokens(PICTURE, names, size, path, "", outputs or None, [0.5] * 3, [0.25] * 3).values())


def test_each_shape_of_output_becomes_tokens_on_one_grid(tmp_path):
    found = layers(exported(tmp_path / "a.onnx"), "fine", "last", "coarse", "vector", "bare", "tokens")
    fine, tokens = plain(), plain() - plain().mean(axis=2, keepdims=True)
    coarse, tokens = fine.reshape(4, 2, 4, 2, 10).max(axis=(1, 3)), tokens / tokens.std(axis=2, keepdims=True)
    grids = [fine, fine, coarse.repeat(2, 0).repeat(2, 1), fine * 0 + fine.mean(axis=(0, 1)), tokens, tokens]
    for (grid, _), expected in zip(found, grids, strict=True):
        np.testing.assert_allclose(grid, expected, atol=1e-2)
    np.testing.assert_allclose(found[0][1], fine.max(axis=(0, 1)), atol=1e-3)
    assert np.corrcoef(found[-1][1], fine.min(axis=(0, 1)))[0, 1] > 0.9999


def test_the_graph_tells_how_pictures_go_in(tmp_path):
    turned = "y = Transpose<perm = [0, 3, 1, 2]>(p) x = Cast<to = 1>(y)"
    for n, (given, expected) in enumerate([("float16[2", plain()), ("uint8[1", plain(0, 1 / 255))]):
        path = exported(tmp_path / f"{n}.onnx", f"{given}, 64, 64, 3] p", turned, location=f"{n}.onnx.data")
        np.testing.assert_allclose(layers(path, size=500)[0][0], expected, atol=1e-2)
    assert layers(exported(tmp_path / "free.onnx"), size=125)[0][0].shape == (16, 16, 10)
    grey = exported(tmp_path / "grey.onnx", "float[1, 1, 32, 64] p", "x = Concat<axis = 1>(p, p, p)")
    assert [grid.shape for grid, _ in layers(grey, "fine", "tokens")] == [(4, 8, 10)] * 2


def test_what_is_wrong_is_named(tmp_path):
    (tmp_path / "text.onnx").write_text("no network")
    for path, outputs, message in (
        (tmp_path / "absent.onnx", (), "There is no file"),
        (tmp_path / "text.onnx", (), "cannot be used"),
        (exported(tmp_path / "a.onnx"), ("fien",), "no tensor 'fien'"),
        (exported(tmp_path / "b.onnx", location="elsewhere"), (), r"in b\.onnx\.data"),
        (exported(tmp_path / "c.onnx", "float[N, 3, H, W] x, float[1] more"), (), "one input"),
    ):
        with pytest.raises(SalbowError, match=message):
            layers(path, *outputs)
    with pytest.raises(SalbowError, match=r"no layer-3, as its outputs are.*coarse"):
        layer_tokens(PICTURE, ["layer-3"], 64, tmp_path / "a.onnx")


def test_a_recipe_trains_with_it_and_the_model_knows_its_weights(demo_pictures, tmp_path):
    path = exported(tmp_path / "a.onnx", location="a.onnx.data")
    paths = [p for p in demo_pictures if p.parent.name in ("cat", "cup") and int(p.stem) < 12]
    labels, keys = [p.parent.name for p in paths], {"network": str(path), "descriptors": ["layer-1", "layer-2"]}
    api.ImageClassifier("pretrained", keys, cores=1).fit(paths[::2], labels[::2]).save(tmp_path / "model.h5")
    (moved := tmp_path / "moved").mkdir()
    for file in tmp_path.glob("a.onnx*"):
        file.rename(moved / file.name)
    assert api.load(tmp_path / "model.h5", moved / "a.onnx").score(paths[1::2], labels[1::2]) > 0.8
    (moved / "a.onnx.data").write_bytes(MIXING[::-1].tobytes())
    with pytest.raises(SalbowError, match="are not those"):
        api.load(tmp_path / "model.h5", moved / "a.onnx")
