"""The labels and roles that a row's cells spell."""

import re

from salbow.datasets.columns import FLAGS, Columns
from salbow.datasets.dataset import Role
from salbow.datasets.names import mentions_role, role_named, some, tidy
from salbow.datasets.sheets import Rows
from salbow.errors import SalbowError

Labels = tuple[str, ...]

_QUOTED = r""""((?:[^"\\]|\\.)*+)"|'([^']*+)'"""
_LIST = re.compile(rf"""(?:\{{"choices": ?)?\[(?:(?:{_QUOTED}),? ?)*+\]\}}?""")  # as JSON or Python writes one
_NO_LABEL = ("", "unlabelled", "unlabeled")


def labels_of(header: list[str], rows: Rows, columns: Columns) -> tuple[list[Labels | None], bool]:
    """Return each row's labels, or None if it has yet to get any, and whether a picture may have several."""
    flags = {at: tidy(header[at]) for at in columns.flags}
    texts = [at for at in columns.labels if at not in flags]
    blank_is_no = not any(row[at].strip() and not FLAGS.get(row[at].strip().lower()) for row in rows for at in flags)

    def of(row: list[str]) -> Labels | None:
        labels = [label for at, label in flags.items() if FLAGS.get(row[at].strip().lower())]
        for at in texts:
            labels += _listed(tidy(row[at]), row[columns.path], columns.several)
        if columns.several is not None:
            return tuple(dict.fromkeys(filter(None, labels)))
        said = (flags and blank_is_no) or any(row[at].strip() for at in columns.labels)
        if not said or (len(labels) == 1 and labels[0].lower() in _NO_LABEL):
            return None
        return tuple(dict.fromkeys(filter(None, labels)))

    found = list(map(of, rows))
    several = bool(columns.several) or any(labels and len(labels) > 1 for labels in found)
    return found if several else [labels or None for labels in found], several


def _listed(cell: str, name: str, several: bool | None) -> list[str]:
    """The picture's own folder has the last word: its name may hold a semicolon."""
    if several is None:
        if _LIST.fullmatch(cell):
            return [tidy(double or single) for double, single in re.findall(_QUOTED, cell[cell.index("[") :])]
        several = ";" in cell and cell not in map(tidy, name.split("/"))
    return list(map(tidy, cell.split(";"))) if several else [cell]


def roles_of(header: list[str], rows: Rows, columns: Columns) -> list[tuple[Role, ...]]:
    """Each row's role in each split, or none."""
    if columns.marks:
        return _marked(header, rows, columns.marks)

    def of(row: list[str]) -> tuple[Role, ...]:
        roles: list[Role] = []
        for cell in filter(None, (row[at].strip() for at in columns.splits)):
            if not (role := "unused" if cell.lower() == "unused" else mentions_role(cell)):
                raise SalbowError(
                    f"the split of {some([row[columns.path]])} is '{some([cell])}'. Write train, val or test; "
                    "or call the column fold, if it holds folds; or rename it to have a split drawn."
                )
            roles.append(role)
        if not roles and columns.fold is not None and (role := role_named(row[columns.fold])):
            return (role,)
        return tuple(roles) if len(roles) == len(columns.splits) else ()

    return list(map(of, rows))


def _marked(header: list[str], rows: Rows, marks: dict[int, Role]) -> list[tuple[Role, ...]]:
    rest: Role = "train" if "train" not in marks.values() else "test" if "test" not in marks.values() else "unused"
    roles = [next((role for at, role in marks.items() if FLAGS.get(row[at].strip().lower())), rest) for row in rows]
    if len(marks) == 1 and len(rows) < 2 * roles.count("val") < 2 * len(rows):
        raise SalbowError(
            f"'{some([header[min(marks)]])}' holds for most rows, so it may mean sound pictures and not held-out ones. "
            "Rename it, or write train and val in a column called split."
        )
    return [(role,) for role in roles]
