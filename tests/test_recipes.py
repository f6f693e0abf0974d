import pytest

from salbow import settings
from salbow.errors import SalbowError
from salbow.experiment import load_experiment
from salbow.recipe import Recipe, load_recipe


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


def test_every_key_is_documented():
    manual = (settings.HOME / "docs" / "recipes.md").read_text()
    assert [key for key in Recipe.model_fields if f"`{key}`" not in manual] == []


def test_a_claim_must_name_recipes(tmp_path):
    (tmp_path / "e.yaml").write_text("extends: demo\nclaims: [{says: It wins, better: combined, than: other}]")
    with pytest.raises(SalbowError, match="'other' is none of its recipes"):
        load_experiment(tmp_path / "e.yaml")
