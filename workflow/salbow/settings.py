"""Reading YAML settings into typed objects, with a short message for whatever is wrong."""

import difflib
import os
import reprlib
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from salbow.errors import SalbowError

_PACKAGE = Path(__file__).parent
HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]  # holds config/ and profiles/

MAX_BYTES, MAX_DEPTH, MAX_VALUE = 50_000, 20, 3000  # of a file; of nesting and of `extends`; characters

Kind = TypeVar("Kind", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    """No key takes a date, so what looks like one is text."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.yaml_constructors["tag:yaml.org,2002:str"])
_SHORT = reprlib.Repr()
_SHORT.maxlevel, _SHORT.maxstring = 2, 200


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def part(self, kind: type[Kind], **changes: Any) -> Kind:
        """Only the fields of `kind`. A stage is handed, and keyed by, the part that it needs."""
        return kind.model_construct(**{name: getattr(self, name) for name in kind.model_fields} | changes)


def shipped(kind: str) -> list[str]:
    """The names in config/<kind>s/. Files that start with an underscore are there to be extended."""
    return sorted(path.stem for path in (HOME / "config" / f"{kind}s").glob("[!_]*.yaml"))


def read(kind: str, name: str | Path, beside: Path = Path(), seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A shipped file by name, or any file by path, laid over the one that its `extends` names."""
    places = (HOME / "config" / f"{kind}s" / f"{name}.yaml", beside / name)
    path = next((place.resolve() for place in places if os.path.isfile(place)), None)  # noqa: PTH113
    if path is None:
        odd = os.path.exists(places[1])  # noqa: PTH110
        what = f"{name} is a folder, pipe or device" if odd else f"There is no {kind} {_SHORT.repr(str(name))}"
        raise SalbowError(f"{what}. Give a YAML file, or one of: {', '.join(shipped(kind))}.")
    if path in seen or len(seen) > MAX_DEPTH:
        raise SalbowError(f"{path} extends itself, or ends a chain of over {MAX_DEPTH} files.")
    with path.open("rb") as file:
        values = parse(file.read(MAX_BYTES + 1), str(path))
    if not isinstance(values, dict):
        raise SalbowError(f"{path} must hold lines of the form 'key: value'.")
    base = values.pop("extends", None)
    return (
        values
        if base is None
        else read(kind, base if isinstance(base, str) else _SHORT.repr(base), path.parent, (*seen, path)) | values
    )


def parse(text: str | bytes, where: str) -> Any:
    try:
        if not (excess := _excess(text)):
            return yaml.load(text, _Loader)
    except Exception as error:  # a tag such as !!int raises whatever its conversion does
        raise SalbowError(f"{where} is not valid YAML: {' '.join(str(error).split())[:400]}") from None
    raise SalbowError(f"{where} passes the limit of {excess}. Settings need far less.")


def _excess(text: str | bytes) -> str:
    """The limit that the text passes, if any. It is found from the parser's events, before anything is built."""
    if len(text) > MAX_BYTES:
        return f"{MAX_BYTES:,} bytes"
    total, sizes, opened = 0, dict[str | None, int](), list[tuple[str | None, int]]()
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor], total = 2 * MAX_BYTES, total + 1  # an alias inside its own anchor has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor], total = len(event.value) + 1, total + len(event.value) + 1
            if len(event.value) > MAX_VALUE:
                return f"{MAX_VALUE:,} characters in a value"
        elif isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, 0)
        if len(opened) > MAX_DEPTH:
            return f"{MAX_DEPTH} levels of nesting"
        if total > 2 * MAX_BYTES:
            return f"{2 * MAX_BYTES:,} characters with its aliases written out"
    return ""


def validate(kind: type[Kind], values: dict[str, Any], where: str) -> Kind:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"] if part != "[key]")[:200]
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            guess = "".join(f" Did you mean '{k}'?" for k in difflib.get_close_matches(key, kind.model_fields, 1))
            text = f"there is no key '{key}'.{guess} The keys are: {', '.join(sorted(kind.model_fields))}"
        elif problem["type"] == "value_error":
            text = str(problem["ctx"]["error"])
        else:
            text = f"'{key}' cannot be {_SHORT.repr(problem['input'])}. {problem['msg']}"
        raise SalbowError(f"In {where}: {text.rstrip('.')}.") from None


def assignments(texts: list[str]) -> dict[str, Any]:
    """From the KEY=VALUE of `--set`. A value is YAML."""
    if wrong := [text for text in texts if "=" not in text]:
        raise SalbowError(f"--set takes KEY=VALUE, such as words=500, and not '{wrong[0]}'.")
    return {key.strip(): parse(value, f"--set {key}") for key, value in (text.split("=", 1) for text in texts)}
