"""What the name of a folder or the word in a cell stands for."""

import re

from salbow.datasets.dataset import Role

SPELLINGS: dict[str, Role] = {
    **dict.fromkeys(("train", "training", "trainval", "trn"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing", "tst", "eval", "evaluation", "holdout"), "test"),
}


def role_named(text: str) -> Role | None:
    """The role that a folder's name or a cell spells, such as `Valid`, `seg_train` or `testset`."""
    words = (word.removesuffix("set") for word in re.findall("[a-z]+", text.lower()))
    roles = {SPELLINGS[word] for word in words if word in SPELLINGS}
    return roles.pop() if len(roles) == 1 else None
