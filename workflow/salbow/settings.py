"""Reading YAML settings into typed objects, with a short message for whatever is wrong."""

import difflib
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from salbow.errors import SalbowError

_PACKAGE = Path(__file__).parent
HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]  # holds config/ and profiles/

Kind = TypeVar("Kind", bound=BaseModel)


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
    path = next((place.resolve() for place in places if place.is_file()), None)
    if path is None:
        raise SalbowError(f"There is no {kind} '{name}'. Give a YAML file, or one of: {', '.join(shipped(kind))}.")
    if path in seen:
        raise SalbowError(f"{path} extends itself.")
    values = parse(path.read_bytes(), str(path))
    if not isinstance(values, dict):
        raise SalbowError(f"{path} must hold lines of the form 'key: value'.")
    base = values.pop("extends", None)
    return values if base is None else read(kind, str(base), path.parent, (*seen, path)) | values


def parse(text: str | bytes, where: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise SalbowError(f"{where} is not valid YAML: {' '.join(str(error).split())}") from None


def validate(kind: type[Kind], values: dict[str, Any], where: str) -> Kind:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            guess = "".join(f" Did you mean '{k}'?" for k in difflib.get_close_matches(key, kind.model_fields, 1))
            text = f"there is no key '{key}'.{guess} The keys are: {', '.join(sorted(kind.model_fields))}"
        elif problem["type"] == "value_error":
            text = str(problem["ctx"]["error"])
        else:
            text = f"'{key}' cannot be {problem['input']!r}. {problem['msg']}"
        raise SalbowError(f"In {where}: {text.rstrip('.')}.") from None


def assignments(texts: list[str]) -> dict[str, Any]:
    """From the KEY=VALUE of `--set`. A value is YAML."""
    if wrong := [text for text in texts if "=" not in text]:
        raise SalbowError(f"--set takes KEY=VALUE, such as words=500, and not '{wrong[0]}'.")
    return {key.strip(): parse(value, f"--set {key}") for key, value in (text.split("=", 1) for text in texts)}
