import os

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from salbow import ImageClassifier, settings
from salbow.errors import SalbowError
from salbow.experiment import load_experiment
from salbow.recipe import Recipe, load_recipe
from using import capped


def test_multiscale_is_the_papers():
    blocks = load_recipe("multiscale").blocks()
    assert {b.scale: b.weight for b in blocks} == {"T0": 1, "Tm": 2, "TM": 1}
    assert all(len(block.channels) == 30 and block.words == 4000 for block in blocks)


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"wrods": 5}, "no key 'wrods'. Did you mean 'words'.*The keys are: a, "),
        ({"pooling": "mean"}, "'pooling' cannot be 'mean'.*'sum' or 'max'"),
        ({"words": 0}, "'words' cannot be 0.*greater than or equal to 1"),
        ({"scales": {"T1": 1}}, "'scales.T1'.*'T0', 'Tm' or 'TM'"),
        ({"scales": {"T0": 0}}, "needs a weight above 0"),
        ({"encoding": "fisher", "kernel": "chi2"}, "needs 'kernel: linear'"),
        ({"branches": [{"kernel": "chi2"}]}, "'branches': there is no key 'kernel'"),
    ],
)
def test_a_wrong_key_or_value_is_named(changes, message):
    with pytest.raises(SalbowError, match=message):
        load_recipe("dense", changes)


def test_text_becomes_numbers_and_a_change_reaches_every_branch():
    recipe = load_recipe("default", settings.assignments(["c=1e-3", "words=8", "regions=[1x1, 2x2]"]))
    assert recipe.c == (0.001,)
    assert {(block.words, block.regions) for block in recipe.blocks()} == {(8, ("1x1", "2x2"))}


def test_a_file_extends_a_recipe_or_a_file_beside_it(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: dense\nstep: 6\n", "utf-16")
    (tmp_path / "mine.yaml").write_text("extends: base.yaml\r\nwords: 9\r\n", "utf-8-sig")
    assert load_recipe(tmp_path / "mine.yaml") == load_recipe("dense", {"step": 6, "words": 9})
    (tmp_path / "base.yaml").write_text("extends: mine.yaml")
    with pytest.raises(SalbowError, match="extends itself"):
        load_recipe(tmp_path / "mine.yaml")
    with pytest.raises(SalbowError, match=r"no recipe 'dence'.*dense"):
        load_recipe("dence")


@pytest.mark.parametrize(
    "text",
    [
        "extends: pretrained\ndescriptors: tokens\nencoding: mean\nregions: [centre, 1x3]",
        "extends: pretrained\nencoding: fisher\nwords: 4\ncomponents: 8\ndescriptors: [layer-1, layer-2]",
        "extends: pretrained\nbranches: [{descriptors: tokens}, {descriptors: rootsift}]",
        "extends: default\nsamplers: [dense, dense-interest]\nscales: {T0: 1, TM: 1}",
    ],
)
def test_recipes_that_extend_those_with_a_network_train(weights, demo_pictures, tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    paths = [p for p in demo_pictures if p.parent.name in ("cat", "rocket") and int(p.stem) < 6]
    labels = [p.parent.name for p in paths]
    assert ImageClassifier(tmp_path / "mine.yaml", {"size": 64}, 1).fit(paths, labels).score(paths, labels) > 0.9


def test_every_key_is_documented():
    manual = (settings.HOME / "docs" / "recipes.md").read_text()
    assert [key for key in Recipe.model_fields if f"`{key}`" not in manual] == []


def test_a_claim_must_name_recipes(tmp_path):
    (tmp_path / "e.yaml").write_text("extends: demo\nclaims: [{says: It wins, better: combined, than: other}]")
    with pytest.raises(SalbowError, match="'other' is none of its recipes"):
        load_experiment(tmp_path / "e.yaml")


def laughs(first, line):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {line % ', '.join([f'*a{n}'] * 9)}\n" for n in range(12)
    )


ODD = {
    "aliases": (laughs("[1]", "[%s]") + "zooms: *a12", "aliases written out"),
    "merges": (laughs("{step: 1}", "{<<: [%s]}"), "aliases written out"),
    "own-anchor": ("branches: &a [*a]", "aliases written out"),
    "deep": ("zooms: " + "[" * 20_000 + "]" * 20_000, "levels of nesting"),
    "deep-blocks": ("- " * 20_000, "levels of nesting"),
    "long": ("# nothing\n" * 500_000, "50,000 bytes"),
    "date": ("size: 2020-13-45", "'size' cannot be '2020-13-45'"),
    "tag": ("size: !!bool perhaps", "not valid YAML"),
    "digits": ("size: 0x" + "f" * 9000, "characters in a value"),
    "name": ("extends: " + "a" * 2000, "There is no recipe"),
    "size": ("size: 100000", "4096"),
    "branches": (f"branches: {[{}] * 5000}", "at most 32"),
    "zooms": (f"zooms: {[n / 3000 for n in range(1, 2000)]}", "at most 64"),
    "patches": ("{size: 4096, zooms: 4, step: 1}", "patches a picture"),
    "channels": (f"{{extends: multiscale, branches: {[{}] * 32}}}", "2,880 channels"),
    "code": ("{extends: fast, branches: [{words: 50000, components: 120, regions: 4x4}]}", "values a picture"),
    "steps": ("max_steps: 1000000000", "10000"),
}


def test_an_odd_recipe_is_refused_soon_in_one_line(tmp_path):
    for name, (text, _) in ODD.items():
        (tmp_path / name).write_text(text)
    os.mkfifo(tmp_path / "fifo")
    said = capped("salbow.recipe:load_recipe", [tmp_path / name for name in (*ODD, "fifo")])
    for line, (_, message) in zip(said, [*ODD.values(), ("", "pipe")], strict=True):
        assert message in line


def test_a_few_aliases_work(tmp_path):
    (tmp_path / "r.yaml").write_text("branches: [&a {zooms: [1, 0.5], words: 9}, {<<: *a, words: 7}]")
    assert [(b.zooms, b.words) for b in load_recipe(tmp_path / "r.yaml").blocks()] == [((1, 0.5), 9), ((1, 0.5), 7)]


WORDS = [
    "1",
    "-1",
    "1e99",
    ".nan",
    "~",
    "~x",
    "no",
    "2020-13-45",
    "1:2",
    "sift",
    "tokens",
    "a:b",
    "T0",
    "fast",
    '"\\0"',
]
MARKS = ["", "&a ", "*a ", "!!int ", "!!float ", "!!set ", "!!binary ", "!!timestamp ", "<<: ", "? "]
KEYS = st.sampled_from([*Recipe.model_fields, "extends", "1", "[]"])
VALUES = st.recursive(
    st.sampled_from(WORDS) | st.builds(str.__add__, st.sampled_from(MARKS), st.sampled_from(WORDS)),
    lambda inner: st.lists(inner).map(lambda v: f"[{', '.join(v)}]") | st.builds("{{{}: {}}}".format, KEYS, inner),
    max_leaves=4,
)


@examples(max_examples=200)
@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_text_is_a_recipe_or_one_line(tmp_path_factory, lines):
    (path := tmp_path_factory.getbasetemp() / "any.yaml").write_text("".join(f"{k}: {v}\n" for k, v in lines.items()))
    try:
        assert load_recipe(path).blocks()
    except SalbowError as error:
        assert "\n" not in str(error)
