"""Which level of folders is the split, and which is the classes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from salbow.datasets.dataset import Role
from salbow.datasets.names import (
    are_batches,
    is_generic,
    mentions_role,
    role_named,
    roles_among,
    some,
    tidy,
    unlabelled_among,
    words,
)
from salbow.errors import SalbowError

Folder = tuple[str, ...]  # the names on the way to some pictures
Tree = dict[Folder, Folder]  # each folder, and the part of it that is still to be explained


class Place(NamedTuple):
    label: str = ""  # none, if the pictures wait for one
    role: Role | None = None
    depth: int = 0  # of the folder that gives the label
    problem: str = ""  # why the pictures are left out


def places(sizes: Counter[Folder]) -> dict[Folder, Place]:
    """Explain each folder of pictures as `class`, `split/class` or `class/split`, with any folders around them."""
    tree = _unwrap({folder: tuple(map(tidy, folder)) for folder in sizes}, sizes)
    found: dict[Folder, Place] = {}
    while waiting := unlabelled_among(branches := _branches(tree)):
        found |= {folder: Place() for top in waiting for folder in branches[top]}
        tree = _unwrap({folder: rest for folder, rest in tree.items() if folder not in found}, sizes)
    found |= {folder: Place(problem="not in a class folder") for folder, rest in tree.items() if not rest}
    roles = _split_above_classes(branches, sizes)

    held: dict[Folder, Role | None] = {}  # the folders that have a class
    below: Tree = {}  # and their names, from the class down
    if roles:
        training = [branches[top] for top, role in roles.items() if role == "train"] or [branches[t] for t in roles]
        classes = {label for branch in training for label in _branches(_unwrap(branch, sizes))}
        for top, branch in branches.items():
            branch = _unwrap(branch, sizes, classes)
            tops = _branches(branch)  # `test/unknown`, or `test/images` alone, is no class unless training has it
            strangers = {name for name in tops if len(tops) == 1 or name.lower() == "unknown"}
            strangers = {name for name in strangers if name.casefold() not in map(str.casefold, classes)}
            strangers |= unlabelled_among(tops)
            for folder, rest in branch.items():
                if top not in roles:
                    found[folder] = Place(problem="beside the folders of the split")
                elif not rest or rest[0] in strangers:
                    found[folder] = Place()
                else:
                    held[folder], below[folder] = roles[top], rest
    else:
        unknown = {folder for folder, rest in tree.items() if rest[1:] and _is_test_unknown(*rest[:2])}
        found |= dict.fromkeys(unknown, Place())
        below = {folder: rest for folder, rest in tree.items() if rest and folder not in unknown}
        held = dict.fromkeys(below)

    depths = {folder: len(folder) - len(rest) for folder, rest in below.items()}
    for top, branch in _nested_copies(_branches(below)).items():
        for folder, rest in branch.items():
            if rest and not roles and (role := role_named(top)):  # `test/oak` beside `oak`
                held[folder], below[folder], depths[folder] = role, rest, depths[folder] + 1
            else:
                found[folder] = Place(problem=f"in {top}, which repeats the class folders")
                del below[folder]
    if not any(held.values()):
        held |= path_roles({folder: rest[1:] for folder, rest in below.items()}, lambda folder: below[folder][:1])
    _doubt_level(below, depths, sizes)
    fallback: Role | None = "train" if any(held.values()) else None
    return found | {folder: Place(rest[0], held[folder] or fallback, depths[folder]) for folder, rest in below.items()}


def path_roles(tree: Tree, labels: Callable[[Folder], Folder]) -> dict[Folder, Role]:
    """The split that folders at any depth spell, if they do. Pictures outside it are for training."""

    def bare(name: str, own: Folder) -> str:
        """A class may be called `test`, and its folders `oak_train` and `oak_test`."""
        if role_named(name) and name not in own:
            return name
        return " ".join(word for word in words(name) if word not in words(" ".join(own)))

    tree = {folder: tuple(bare(name, labels(folder)) for name in rest) for folder, rest in tree.items()}
    roles = roles_among({name for rest in tree.values() for name in rest})
    found = {folder: roles[name] for folder, rest in tree.items() for name in rest if name in roles}
    if len(set(found.values())) < 2 and "test" not in found.values():
        return {}
    return {folder: found.get(folder, "train") for folder in tree}


def _branches(tree: Tree) -> dict[str, Tree]:
    branches: dict[str, Tree] = defaultdict(dict)
    for folder, rest in tree.items():
        if rest:
            branches[rest[0]][folder] = rest[1:]
    return dict(branches)


def _count(folders: Iterable[Folder], sizes: Counter[Folder]) -> int:
    return sum(sizes[folder] for folder in folders)


def _nested(tree: Tree, sizes: Counter[Folder]) -> bool:
    return 2 * _count((folder for folder, rest in tree.items() if rest), sizes) > _count(tree, sizes)


def _unwrap(tree: Tree, sizes: Counter[Folder], classes: Collection[str] = ()) -> Tree:
    """Step into the only folder, for as long as it holds folders of pictures and is not a known class."""
    while len(tops := {rest[0] for rest in tree.values() if rest}) == 1:
        inner = {folder: rest[1:] for folder, rest in tree.items()}
        if (top := tops.pop()) in classes or unlabelled_among([top]) or not _nested(inner, sizes):
            break
        tree = inner
    return tree


def _is_test_unknown(top: str, name: str) -> bool:
    return role_named(top) in ("val", "test") and (name.lower() == "unknown" or bool(unlabelled_among([name])))


def _split_above_classes(branches: dict[str, Tree], sizes: Counter[Folder]) -> dict[str, Role]:
    """The role of each folder that is part of a split. `train` may also be the vehicle, and `test tube` is no split."""
    inner = {top: set(_branches(_unwrap(branch, sizes))) for top, branch in branches.items()}
    roles = roles_among(branches)
    if len(branches) == len(loose := {top: role for top in branches if (role := mentions_role(top))}):
        shared = set.intersection(*inner.values()) if inner else set()
        roles = loose if shared and not are_batches(shared) else roles
    deep = {top: role for top, role in roles.items() if _nested(branches[top], sizes)}
    others = [top for top in branches if top not in roles]
    if len(set(roles.values())) > 1:
        plain = all(map(role_named, roles)) or len(others) < len(roles)
        return roles if deep and plain and ("train" in deep.values() or not others) else {}
    training = next((top for top, role in deep.items() if role == "train"), "")
    branched = [top for top in others if len(inner[top]) > 1]
    if not training or len(inner[training]) < 2 or len(branched) > 1:
        return {}
    if are_batches(inner[training]) and not all(map(str.isdecimal, inner[training])):
        return {}
    largest = 2 * _count(branches[training], sizes) >= sum(_count(branch, sizes) for branch in branches.values())
    if not branched and (len(others) < 2 or largest):
        return roles
    folder, rest = next(item for item in branches[training].items() if item[1])
    raise _doubt(branches, inner[training], len(folder) - len(rest) - 1, 1)


def _nested_copies(branches: dict[str, Tree]) -> dict[str, Tree]:
    """The folders that hold their own neighbours' names, as an archive does that was unpacked inside itself."""
    inner = {top: set(_branches(branch)) for top, branch in branches.items()}
    echoes = {top for top, names in inner.items() if 2 * sum(n in inner for n in names) > max(len(names), 2)}
    copies = {top for top in echoes if sum(name not in echoes for name in inner[top]) > 1}
    copies |= {top for top, names in inner.items() if role_named(top) and names and names <= inner.keys() - {top}}
    return {top: branches[top] for top in copies}


def _doubt_level(below: Tree, depths: dict[Folder, int], sizes: Counter[Folder]) -> None:
    """Stop where the folders inside the supposed classes may as well be the classes.

    They have the same names in several; or they lie in one that is called `images`, or holds nearly everything.
    """
    inner = {}
    for top, branch in _branches(below).items():
        tree = {folder: rest[bool(rest and role_named(rest[0])) :] for folder, rest in branch.items()}
        inner[top] = _branches(_unwrap(tree, sizes))
    holders = Counter(name for names in inner.values() for name in names)
    shared = {name for name, count in holders.items() if count > 1 and not role_named(name)}
    sharing = [item for names in inner.values() for name in shared & names.keys() for item in names[name].items()]
    total = _count(below, sizes)
    doubts = [(shared, sharing)] * (2 * _count(dict(sharing), sizes) > total)
    for top, names in inner.items():
        items = [item for name in names if not role_named(name) for item in names[name].items()]
        if len(inner) > 1 and (is_generic(top) or _count(dict(items), sizes) > 0.9 * total):
            doubts.append(({name for name in names if not role_named(name)}, items))
    for labels, items in doubts:
        if len(labels) > 1 and (not are_batches(labels) or (are_batches(inner) and all(map(str.isdecimal, labels)))):
            folder, rest = min(items)
            raise _doubt(inner, labels, depths[folder], len(folder) - len(rest) - 1 - depths[folder])


def _doubt(outer: Iterable[str], inner: Iterable[str], depth: int, step: int) -> SalbowError:
    first, second = (f"'^{'[^/]+/' * level}([^/]+)/'" for level in (depth, depth + step))
    return SalbowError(
        f"Cannot tell whether the classes are {some(sorted(outer), 3)}, "
        f"or the folders inside: {some(sorted(inner), 3)}. "
        f"Give --label-pattern {first} for the former or {second} for the latter, or --exclude a folder."
    )
