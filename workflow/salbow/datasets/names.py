"""What the name of a folder or the word in a cell stands for."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from salbow.datasets.dataset import Role

SPELLINGS: dict[str, Role] = {
    **dict.fromkeys(("train", "training", "trainval", "trn"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validating", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing", "tst", "eval", "evaluation", "holdout", "heldout"), "test"),
}
# Words that say nothing of what a picture shows.
_FILLER = re.compile(
    r"(|data|image|img|pic|picture|photo|file|input|split|sample|folder|dir|class|classes|public|private|final|all|new"
    r"|my|of|for|the|jpe?g|png|tiff?|\d+)s?(set)?"
)
_BATCH = re.compile(
    r"(jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|nov|dec)(ember)?|oct(ober)?"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|spring|summer|autumn|winter|morning|evening|day|night|week"
    r"|left|right|front|back|top|bottom|side|dorsal|ventral|lateral|batch|part|run|session|old|raw|extra|more"
)
_UNLABELLED = re.compile(
    r"(un|non|not|notyet)(labell?ed|sorted|annotated)|(no|without)labels?|todo|inference|segpred|predict(ions?)?"
    r"|to(be)?(label|sort|predict|classif|annotat)(y|e|l?ed|ied)?"
)
_MASK = re.compile(
    r"(mask|seg|segmentation|gt|truth|groundtruth|label|ann|annot|annotation|trimap|roi|outline|contour|matte)s?"
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00a0\u2007\u202f"), " ") | dict.fromkeys(map(ord, "\0\u200b\ufeff"), "")


@lru_cache(2**16)
def tidy(label: str) -> str:
    """One spelling for labels that look alike: composed accents, plain spaces, and none at the ends."""
    return unicodedata.normalize("NFC", label.translate(_INVISIBLE)).strip()


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    """`TrainImages_2` is train, images and 2."""
    return re.findall(r"\d+|[^\W\d_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))


def telling(text: str) -> list[str]:
    """The words that are left without such as `images`, `set` and numbers."""
    return [word for word in words(text) if not _FILLER.fullmatch(word)]


def is_generic(name: str) -> bool:
    """Whether a folder is called such as `images` or `my data`."""
    return bool(words(name)) and not telling(name) and not re.search(r"\d", name)


@lru_cache(2**16)
def _spelled(text: str) -> tuple[Role | None, tuple[str, ...]]:
    """The role that a text spells, and its other telling words."""
    parts = telling(re.sub(r"(?i)(hold|held)[ _-]?out", "holdout", text))
    parts = [re.sub(r"(data)?set$|data$|images$|imgs$", "", word) for word in parts]
    roles = {SPELLINGS[word] for word in parts if word in SPELLINGS}
    role = "train" if roles == {"train", "val"} else roles.pop() if len(roles) == 1 else None
    return role, tuple(word for word in parts if word not in SPELLINGS)


def role_named(text: str) -> Role | None:
    """The role that a name spells with nothing else: `Valid`, `TrainImages` or `testset`, but not `test tube`."""
    role, others = _spelled(text)
    return None if others else role


def roles_among(names: Iterable[str]) -> dict[str, Role]:
    """The names that spell a role. Other words count if partners share them: `seg_train` and `seg_test`."""
    spelled = {name: (role, others) for name in names for role, others in [_spelled(name)] if role}
    plain = {name: role for name, (role, others) in spelled.items() if not others}
    alike = len({others for _, others in spelled.values() if others}) == 1
    partners = len({role for role, _ in spelled.values()}) > 1
    return {name: role for name, (role, _) in spelled.items()} if alike and partners else plain


def mentions_role(name: str) -> Role | None:
    return _spelled(name)[0]


def unlabelled_among(names: Collection[str]) -> set[str]:
    """The folders which say that their pictures have no label yet. Beside `torn label`, `no label` is a class."""
    told = {name: [word for word in telling(name) if not role_named(word)] for name in names}
    found = {name for name in names if _UNLABELLED.fullmatch("".join(told[name]))}
    on_labels = any("label" in told[name] for name in told.keys() - found)
    return {name for name in found if not (on_labels and "label" in told[name])}


def mentions_mask(name: str) -> bool:
    return any(map(_MASK.fullmatch, words(name)))


def are_batches(names: Collection[str]) -> bool:
    """Whether folders tell when or how pictures were taken: `day1` and `day2`, `may` and `june`, `left` and `right`."""
    told = {tuple(word for word in telling(name) if not _BATCH.fullmatch(word)) for name in names}
    return told <= {()} or (len(told) == 1 and all(re.search(r"\d", name) for name in names))


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, for a message of one line."""
    names = list(names)
    shown = ", ".join(re.sub(r"[\s\0-\x1f]+", " ", name[:120]) for name in names[:most])
    return shown + f" and {len(names) - most:,} more" * (len(names) > most)
