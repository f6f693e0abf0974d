"""A model's file gives the answers that it gave, or is refused in one line."""

import hashlib
import json
import os
import shutil
import sys

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import salbow as api
from running import run
from salbow import hdf5
from salbow.errors import SalbowError
from salbow.model import Model
from salbow.prediction import answers
from using import ENVIRONMENT, LINEAR, MODELS, NETWORK, capped, command

OLD = MODELS / "format-1-linear.h5"


@pytest.mark.parametrize("path", sorted(MODELS.glob("*.h5")), ids=lambda path: path.stem)
def test_stored_models_of_every_format_still_answer(path, demo_pictures, request):
    if "network" in path.stem:
        request.getfixturevalue("weights")
    stored = json.loads(path.with_suffix(".json").read_text())
    np.testing.assert_allclose(api.load(path).predict_proba(demo_pictures[23::24]), stored, atol=0.05)


def test_format_1_judges_depth_before_reducing_also_when_saved_again(demo_pictures, tmp_path):
    deep = np.kron(api.read_image(demo_pictures[30]), np.ones((4, 4, 1), np.uint16)) * 4
    deep[::2, ::2] = deep[::2, ::2] // 2 + 700  # over ten bits, which the mean of four pixels is not
    deep[1::2] //= 2
    api.load(OLD).save(tmp_path / "again.h5")
    for path in (OLD, tmp_path / "again.h5"):
        ours, meant = api.load(path).predict_proba([deep, (deep >> 4).astype(np.uint8)])
        np.testing.assert_array_equal(ours, meant)


def test_any_changed_byte_is_noticed(tmp_path):
    whole, path = LINEAR.read_bytes(), tmp_path / "model.h5"
    assert whole.startswith(f"sha256 {hashlib.sha256(whole[512:]).hexdigest()}\n".encode())
    for at in [*range(0, 600, 7), *range(600, len(whole), 499), len(whole) - 1]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        assert not hdf5.is_intact(path)
    with pytest.raises(SalbowError, match="is damaged"):
        Model.load(path)


def odd_files(folder):
    """Each with a part of what must be said of it. Edited ones get a right checksum, as their maker could give."""
    (secret := folder / "secret").write_bytes(b"private words" * 400)
    virtual = h5py.VirtualLayout((20, 56), "f4")
    virtual[:] = h5py.VirtualSource(str(OLD), "known", (20, 56))
    edits = {
        "external": (lambda f: f.create_dataset("known", (20, 56), "f4", external=[(secret, 0, 4480)]), "external"),
        "virtual": (lambda f: f.create_virtual_dataset("known", virtual), "virtual"),
        "filter": (lambda f: f.create_dataset("known", data=np.ones((20, 56)), compression="gzip"), "compressed"),
        "huge": (lambda f: f.create_dataset("known", (10**10, 56), "f4"), "larger than the file"),
        "outward": (lambda f: f.update(known=h5py.ExternalLink(str(OLD), "known")), "links"),
        "soft": (lambda f: f.update(known=h5py.SoftLink("/machine/bias")), "links"),
        "loop": (lambda f: f.update(known=f["/"]), "links"),
        "text": (lambda f: f.update(known="words"), "plain numbers"),
        "nan": (lambda f: f.update(known=np.full((20, 56), np.nan)), "'known'"),
        "nested": (lambda f: f.attrs.update(classes="[" * 50_000), "damaged"),
        "newer": (lambda f: f.attrs.update(model_format="3"), "Upgrade salbow"),
    }
    for name, (edit, message) in edits.items():
        with h5py.File(path := shutil.copyfile(LINEAR, folder / name), "a") as file:
            del file["known"]
            edit(file)
        rest = path.read_bytes()[512:]
        path.write_bytes(f"sha256 {hashlib.sha256(rest).hexdigest()}\n".encode().ljust(512, b"\0") + rest)
        yield path, message

    with h5py.File(path := shutil.copyfile(OLD, folder / "old-external"), "a") as file:
        del file.attrs["classes"]
        file.create_dataset("classes", (5,), "S13", external=[(secret, 0, 65)])
    yield path, "external"
    whole = OLD.read_bytes()
    heap = whole.index(b"GCOL") + 16
    with h5py.File(OLD) as file:
        weights = file["machine/basis/0 dense rootsift 1x3"].id.get_offset() + 1000
    for name, content, message in [
        ("old-block", whole[:weights] + bytes(512) + whole[weights + 512 :], "'basis'"),
        ("old-heap", whole[:heap] + bytes(64) + whole[heap + 64 :], "damaged"),
        ("cut", LINEAR.read_bytes()[:30_000], "damaged"),
        ("headless", bytes(512) + LINEAR.read_bytes()[512:], "checksum"),
    ]:
        (folder / name).write_bytes(content)
        yield folder / name, message
    os.mkfifo(folder / "fifo")
    yield from [(folder / "fifo", "pipe"), (folder / "absent", "no file")]


def test_an_odd_file_is_refused_soon_in_one_line(tmp_path):
    paths, messages = zip(*odd_files(tmp_path), strict=True)
    for said, message in zip(capped("salbow.model:Model.load", paths), messages, strict=True):
        assert message in said.replace(str(tmp_path), "") and "private" not in said


def leaves(tree):
    for name, value in tree.items():
        yield from leaves(value) if isinstance(value, dict) and value else [(tree, name)]


CHANGES = [
    *(lambda _, other=other: other for other in (None, -1, 0, 1e300, True, "a", [], [[]], {}, np.zeros(3))),
    *(lambda x, k=k: x * k for k in (0, -1, np.nan, 1e9, 1e30)),
    *(lambda x: x[1:], lambda x: x[..., 1:], lambda x: x[None], lambda x: x.astype(np.float16), lambda x: x[:0]),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=150)
@given(st.sampled_from(["format-1-linear", "format-2-chi-square", "format-2-several"]), st.data())
def test_a_model_with_any_part_changed_answers_or_is_refused(tmp_path_factory, name, data):
    with hdf5.open_file(MODELS / f"{name}.h5") as file:
        stored = hdf5.load(file)
    tree, key = data.draw(st.sampled_from(list(leaves(stored))))
    try:
        tree[key] = data.draw(st.sampled_from(CHANGES))(tree[key])
    except (TypeError, IndexError, AttributeError, OverflowError):
        del tree[key]
    hdf5.write(path := tmp_path_factory.getbasetemp() / "changed.h5", stored | {"checksum": "sha256"}, {})
    try:
        model = Model.load(path)
    except SalbowError as error:
        assert "\n" not in str(error)
    else:
        (answer,) = answers(model, [np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)], 1)
        assert np.isfinite(answer.scores).all() and len(answer.probabilities) == len(model.classes)


def test_only_the_weights_of_training_are_taken(weights, demo_pictures, tmp_path, monkeypatch):
    expected = command("predict", NETWORK, demo_pictures[0])
    right, wrong = (shutil.copytree(weights, tmp_path / name) for name in ("right", "wrong"))
    with (wrong / "model.safetensors").open("r+b") as file:
        file.seek(-4, os.SEEK_END)
        file.write(b"\1\2\3\4")
    for name in ("try_to_load_from_cache", "hf_hub_download"):
        monkeypatch.setattr(f"huggingface_hub.{name}", None)
    assert command("predict", NETWORK, demo_pictures[0], "--network", right) == expected
    for folder, message in [
        (None, "--network FOLDER"),
        (wrong, "not those of facebook/dinov2-small"),
        (tmp_path, "lacks"),
        (tmp_path / "no", "not a folder"),
    ]:
        with pytest.raises(SalbowError, match=message):
            api.load(NETWORK, network=folder)
    for arguments in (
        ["evaluate", NETWORK, tmp_path],
        ["explain", NETWORK, demo_pictures[0], "--out", tmp_path / "a.png"],
    ):
        with pytest.raises(SalbowError, match="not those of"):
            command(*arguments, "--network", wrong)
    api.load(NETWORK, network=right).save(tmp_path / "again.h5")
    assert str(right).encode() not in (tmp_path / "again.h5").read_bytes()


def test_each_kind_of_processor_and_signature_has_its_own_compiled_code(tmp_path):
    (tmp_path / "twice.py").write_text("from salbow.jit import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n")
    for kind, value in (({}, 1), ({"NUMBA_CPU_NAME": "generic"}, 1.5)):
        environment = ENVIRONMENT | kind | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        run([sys.executable, "-c", f"import twice; twice.twice({value})"], env=environment, cwd=tmp_path)
    one, other = (tmp_path / "cache").rglob("*.nbc")
    assert one.parent != other.parent and one.name != other.name
