"""Which column of a table holds what. Columns are told by what they hold and what they are called."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from salbow.datasets.dataset import Role
from salbow.datasets.folder import is_picture
from salbow.datasets.names import folded, mentions_mask, role_named, roles_among, some, words
from salbow.datasets.sheets import Rows
from salbow.errors import SalbowError

USUAL_NAMES = {
    "path": {"path", "file", "filename", "filepath", "image", "imagepath", "imagename", "imageid", "photo", "id"},
    "label": {"label", "labels", "class", "classes", "classname", "category", "species", "diagnosis", "target"},
    "split": {"split", "set", "subset", "partition"},
    "group": {"group"},
    "fold": {"fold", "folds", "kfold", "cvfold", "foldid"},
}
FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "y", "x", "wahr", "vrai"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", "n", "falsch", "faux", ""), False),
}
# Headings of what is recorded beside a label. Such a column is learned only if it is asked for.
_CIRCUMSTANCE = re.compile(
    r"(site|sex|gender|age|date|time|timestamp|year|month|day|season|location|place|region|country|city|hospital|clinic"
    r"|cent(er|re)|lab|station|plot|patient|subject|specimen|donor|slide|plate|well|batch|session|run|camera|device"
    r"|scanner|microscope|magnification|operator|observer|annotator|photographer|author|user|source|licen[cs]e|url|note"
    r"|comment|remark|width|height|size|weight|format|side|view|lat|latitude|lon|longitude|verified|checked|reviewed"
    r"|ort|standort|geschlecht|datum|bemerkung|sexe|lieu|sexo|sitio|fecha)s?"
)
Options = dict[str, str | None]  # the columns that the user named for "path", "label" and "group"


@dataclass
class Columns:
    """Columns by their number from 0."""

    path: int
    labels: list[int] = field(default_factory=list)
    flags: list[int] = field(default_factory=list)  # those label columns whose heading is the label
    splits: list[int] = field(default_factory=list)
    marks: dict[int, Role] = field(default_factory=dict)  # a split as yes or no, such as `is_valid`
    group: int | None = None
    fold: int | None = None
    file: int | None = None  # where the picture was when salbow wrote the table
    several: bool | None = None  # whether a picture has several labels, if the headings settle that


def word(heading: str) -> str:
    return re.sub(r"[\W_]", "", folded(heading))


def named(header: list[str], purpose: str, name: str) -> list[int]:
    """The column that an option names. Labels may be in several."""
    matches = [at for at, heading in enumerate(header) if heading == name]
    if not matches and purpose == "label" and "," in name:
        return list(dict.fromkeys(at for part in name.split(",") for at in named(header, purpose, part.strip())))
    matches = matches or [at for at, heading in enumerate(header) if word(heading) and word(heading) == word(name)]
    if len(matches) == 1:
        return matches
    if name.isdecimal() and 1 <= int(name) <= len(header):
        return [int(name) - 1]
    problem = "several columns are" if matches else "no column is"
    raise SalbowError(f"{problem} called '{name}'. Give --{purpose}-column a name, or a number from 1.")


def path_column(header: list[str], rows: Rows, hits: list[int], options: Options) -> int:
    """`hits` counts the pictures that each column names in these rows."""
    if name := options["path"]:
        return named(header, "path", name)[0]
    taken = [at for purpose, name in options.items() if name for at in named(header, purpose, name)]
    among = [at for at, count in enumerate(hits) if 2 * count > max(hits) and at not in taken]
    names = [at for at in range(len(header)) if 2 * sum(is_picture(row[at].strip()) for row in rows) >= len(rows)]
    # Row numbers match files called 1.jpg and 2.jpg by chance, also where the table's own names match nothing.
    ids = [at for at in among if not names or word(header[at]) in USUAL_NAMES["path"] - {"id"}]
    among = [at for at in among if at in names] or ids or names
    if not any(hits):  # a guess, for the message
        return _narrowed(header, "path", names or list(range(len(header))))[0]
    among = _narrowed(header, "path", [at for at in among if not mentions_mask(header[at])] or among)
    if len(among) != 1:
        raise SalbowError("cannot tell which column holds the paths. Give --path-column.")
    return among[0]


def other_columns(header: list[str], rows: Rows, path: int, options: Options, labelled: bool) -> Columns:
    """Unless `labelled`, the labels come from elsewhere."""
    columns = Columns(path)
    if name := options["group"]:
        columns.group = named(header, "group", name)[0]
    if name := options["label"]:
        columns.labels = named(header, "label", name)
    values = [{cell.strip() for cell in {row[at] for row in rows}} for at in range(len(header))]
    flags = {at for at, cells in enumerate(values) if header[at] and all(cell.lower() in FLAGS for cell in cells)}
    usual = [at for at, heading in enumerate(header) if word(heading) in USUAL_NAMES["label"]]

    free = []
    for at, heading in enumerate(header):
        name, cells = word(heading), values[at] - {""}
        if at in (path, columns.group, *columns.labels) or not (cells or at in usual or heading):
            continue
        roles = roles_among(cells) if len(cells) < 20 else {}
        whole = len(roles) == len(cells) and len(set(roles.values())) > 1 and at not in usual
        if name in USUAL_NAMES["fold"] and len(roles) < len(cells):
            columns.fold = at
        elif name == "split" or whole or (roles and name in USUAL_NAMES["split"] | USUAL_NAMES["fold"]):
            columns.splits = [at] if cells and (name == "split" or not columns.splits) else columns.splits
        elif name == "group" and columns.group is None:
            columns.group = at
        elif cells or name not in {"group", *USUAL_NAMES["fold"]}:
            free.append(at)

    marks = {at: role for at in free if at in flags and (role := _marked_role(header[at])) and values[at] != {""}}
    if len(marks) == 1 and not (usual or columns.labels) and len(flags) > 2:  # one class among many: the vehicle
        marks = {at: role for at, role in marks.items() if word(header[at]) != "train"}
    free = [at for at in free if at not in marks]
    columns.marks = {} if columns.splits else marks
    if labelled and not columns.labels:
        columns.labels = _labels(header, values, free, flags, len(rows))
    if len(columns.labels) > 1:
        columns.flags = [at for at in columns.labels if at in flags]
    if columns.labels and not any(values[at] - {""} for at in columns.labels):
        raise SalbowError(
            f"the column '{some([header[columns.labels[0]]])}' is empty. Fill it, or give --label-column."
        )
    return columns


def _marked_role(heading: str) -> Role | None:
    return role_named(" ".join(part for part in words(heading) if part not in ("is", "in", "use", "used")))


def _narrowed(header: list[str], purpose: str, among: list[int]) -> list[int]:
    exact = [at for at in among if word(header[at]) == purpose]
    usual = [at for at in among if word(header[at]) in USUAL_NAMES[purpose]]
    return exact or [at for at in usual if word(header[at]) != "id"] or usual or among


def _labels(header: list[str], values: list[set[str]], free: list[int], flags: set[int], n_rows: int) -> list[int]:
    """A column of a usual name; or yes and no for each class; or the only column whose values repeat."""

    def plausible(among: Iterable[int]) -> list[int]:
        return [at for at in among if not any(map(_CIRCUMSTANCE.fullmatch, _ends(header[at])))]

    if among := [at for at in free if word(header[at]) in USUAL_NAMES["label"]]:
        among = _narrowed(header, "label", among)
    else:
        filled = [at for at in free if values[at] != {""}]
        among = [at for at in filled if len(values[at]) <= 0.75 * n_rows or at in flags] or filled * (n_rows < 5)
        if len(hot := plausible(among)) > 1 and flags.issuperset(hot):
            if doubtful := [header[at] for at in among if at in flags and at not in hot]:
                raise SalbowError(
                    f"cannot tell whether {some(doubtful)} is a class. List the classes in --label-column."
                )
            return hot
        if empty := plausible(at for at in free if values[at] == {""}):
            return empty[:1]
        if not plausible(among):
            raise SalbowError("no column holds labels. Add one, or name it with --label-column.")
    if len(among) != 1:
        raise SalbowError("cannot tell which column holds the labels. Give --label-column.")
    return among


def _ends(heading: str) -> list[str]:
    """The words that say what a heading is about: `site_id` and `study site`, but not `age-related degeneration`."""
    parts = [part for part in words(heading) if part not in ("id", "no", "name", "code", "approx") and part.isalpha()]
    return parts[-1:]
