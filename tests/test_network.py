import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from scipy.stats import zscore
from skimage.data import chelsea

from salbow.errors import SalbowError
from salbow.vision.network import layer_tokens, patch_tokens
from salbow.weights import fetch_weights


def plain_tokens(image, tensors):
    """DINOv2-small in floats, after each layer and then the final norm: the class token, then the patches' tokens."""

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
        return x * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    def dense(x, name):
        return x @ tensors[f"{name}.weight"].reshape(-1, x.shape[1]).T + tensors[f"{name}.bias"]

    rows, columns = image.shape[0] // 14, image.shape[1] // 14
    pixels = (image / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    patches = pixels.reshape(rows, 14, columns, 14, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
    positions = tensors["embeddings.position_embeddings"][0]
    grid = [cv2.resize(p.reshape(37, 37), (columns, rows), interpolation=cv2.INTER_CUBIC) for p in positions[1:].T]
    x = dense(patches, "embeddings.patch_embeddings.projection") + np.reshape(grid, (384, -1)).T
    x = np.vstack([tensors["embeddings.cls_token"][0] + positions[0], x])
    for layer in (f"encoder.layer.{i}" for i in range(12)):
        q, k, v = (
            dense(norm(x, f"{layer}.norm1"), f"{layer}.attention.attention.{n}").reshape(-1, 6, 64).swapaxes(0, 1)
            for n in ("query", "key", "value")
        )
        y = np.hstack(softmax(q @ k.mT / 8, axis=-1) @ v)
        x += dense(y, f"{layer}.attention.output.dense") * tensors[f"{layer}.layer_scale1.lambda1"]
        y = dense(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        x += dense(y * (1 + erf(y / 2**0.5)) / 2, f"{layer}.mlp.fc2") * tensors[f"{layer}.layer_scale2.lambda1"]
        yield x.copy()
    yield norm(x, "layernorm")


def test_agrees_with_the_network_in_floats(weights):
    image = cv2.resize(chelsea(), (19 * 14, 13 * 14), interpolation=cv2.INTER_AREA)
    *inner, plain = plain_tokens(image, load_file(weights / "model.safetensors"))
    tokens = patch_tokens(image).reshape(-1, 768)
    assert (tokens[:, 384:] == tokens[0, 384:]).all()
    ours = np.vstack([tokens[0, 384:], tokens[:, :384]])
    cosines = (ours * plain).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(plain, axis=1)
    assert min(cosines[0], cosines[1:].mean()) > 0.985
    assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(plain), rel=0.02)

    for name, (grid, summary) in layer_tokens(image, ["layer-9", "layer-2"], 224).items():
        ours = np.vstack([summary, grid.reshape(-1, 384)])
        agreement = (zscore(inner, axis=2) * ours).mean(axis=2)
        assert agreement.mean(axis=1).argmax() + 1 == int(name[-1])
        assert min(agreement[:, 0].max(), agreement.mean(axis=1).max()) > 0.985


def test_size_gives_finer_detail(weights):
    grids = [layer_tokens(chelsea()[:300, :300], ["layer-1"], size)["layer-1"][0] for size in (32, 224, 448)]
    assert [grid.shape for grid in grids] == [(2, 2, 384), (16, 16, 384), (32, 32, 384)]


@pytest.mark.parametrize("kind", [np.float16, "bfloat16"])
def test_half_precision_weights_load(weights, tmp_path, kind):
    import ml_dtypes  # noqa: F401, which teaches numpy bfloat16

    shutil.copy(weights / "config.json", tmp_path)
    tensors = load_file(weights / "model.safetensors")
    save_file({name: tensor.astype(kind) for name, tensor in tensors.items()}, tmp_path / "model.safetensors")
    whole, half = (layer_tokens(chelsea(), ["layer-1"], 224, folder)["layer-1"][0] for folder in (weights, tmp_path))
    assert (whole * half).mean() > 0.99


@pytest.mark.parametrize(
    ("shape", "grid"),
    [((1, 1), (16, 16)), ((400, 300, 3), (18, 14)), ((1, 2000, 3), (1, 256)), ((900, 3), (256, 1))],
)
def test_the_grid_keeps_the_aspect(weights, shape, grid):
    tokens = patch_tokens(np.zeros(shape, np.uint8))
    assert (tokens.shape, tokens.dtype) == ((*grid, 768), np.float32)
    assert np.isfinite(tokens).all()


def test_the_same_answer_from_a_folder_and_from_threads(weights):
    images = [chelsea(), chelsea()[:200, :100]] * 2
    with ThreadPoolExecutor(4) as pool:
        for image, tokens in zip(images, pool.map(patch_tokens, images, [weights] * 4), strict=True):
            np.testing.assert_array_equal(tokens, patch_tokens(image))


def test_cached_weights_are_not_fetched_again(weights, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    assert fetch_weights() == weights


def test_wrong_weights_are_explained(weights, tmp_path):
    with pytest.raises(SalbowError, match="is not a folder"):
        fetch_weights(tmp_path / "absent")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "dinov2"}))
    with pytest.raises(SalbowError, match=r"lacks model\.safetensors"):
        fetch_weights(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(SalbowError, match="damaged"):
        patch_tokens(chelsea(), tmp_path)
    with pytest.raises(SalbowError, match="has 12 layers, so there is no layer-13"):
        layer_tokens(chelsea(), ["layer-13"], 64)
