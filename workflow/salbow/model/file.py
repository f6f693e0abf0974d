"""The fields of a model as an HDF5 file. A model may come from anyone, so nothing in its file is taken on trust."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from salbow import hdf5, settings
from salbow.errors import SalbowError
from salbow.learning.machine import Machine
from salbow.learning.novelty import Familiar
from salbow.model import checks
from salbow.model.learned import Learned
from salbow.recipe import Recipe

FORMAT = 2
MAX_BYTES = 64 * 10**9
_PLAIN = ("classes", "known", "most_strangeness", "levels", "code")


def contents(fields: dict[str, Any]) -> dict[str, Any]:
    """A model of format 1 stays one, since it reads deep pictures in its own way. It gains the checksum."""
    learned = fields["learned"]
    return {
        "model_format": fields["format"],
        "checksum": "sha256",
        "recipe": fields["recipe"].model_dump_json(),
        "blocks": {str(i): fitted for i, fitted in enumerate(fields["fitted"])},
        "machine": vars(fields["machine"]),
        **{name: fields[name] for name in _PLAIN},
        **({"learned": asdict(learned)} if learned else {}),
        **({"familiar": vars(fields["familiar"])} if fields["familiar"] else {}),
    }


def read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        what = f"{path} is a folder, pipe or device" if path.exists() else f"There is no file {path}"
        raise SalbowError(f"{what}. Give the model.h5 that 'salbow train' wrote.")
    if path.stat().st_size > MAX_BYTES:
        raise SalbowError(f"{path} is larger than the limit of {MAX_BYTES // 10**9} GB for a model.")
    try:
        return _fields(_stored(path), path)
    except (SalbowError, PermissionError, MemoryError):
        raise
    except Exception as error:  # on damaged data, HDF5 and the code that takes it apart raise nearly anything
        cause = f" ({error})" if isinstance(error, hdf5.Unsound) else ""
        raise SalbowError(f"{path} is not a salbow model, or is damaged{cause}. Train or copy it again.") from None


def _stored(path: Path) -> dict[str, Any]:
    if not (intact := hdf5.is_intact(path)):
        hdf5.probe(path)
    with hdf5.open_file(path) as file:
        if (version := int(file.attrs["model_format"])) > FORMAT:
            raise SalbowError(f"{path} has format {version}, and this salbow reads {FORMAT}. Upgrade salbow.")
        hdf5.require_plain(file)
        if not intact and (version != 1 or file.userblock_size):
            raise hdf5.Unsound("its checksum is wrong")
        return hdf5.load(file) | {"format": version}


def _fields(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    fields = {
        "format": stored["format"],
        "recipe": settings.validate(Recipe, json.loads(stored["recipe"]), f"the recipe of the model {path}"),
        "fitted": [stored["blocks"][str(i)] for i in range(len(stored["blocks"]))],
        "machine": Machine(**stored["machine"]),
        **{name: stored[name] for name in _PLAIN if name in stored},
        "levels": tuple((float(low), float(high)) for low, high in stored.get("levels", ())),
        "learned": Learned(**stored["learned"]) if "learned" in stored else None,
        "familiar": Familiar(**stored["familiar"]) if "familiar" in stored else None,
    }
    checks.require_consistent(**fields)
    return fields
