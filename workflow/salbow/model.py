"""The fitted classifier and its file. docs/model-format.md describes the layout."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from salbow import hdf5, settings
from salbow.descriptors import outside_code
from salbow.errors import SalbowError
from salbow.features.coder import Coder
from salbow.features.encoder import Codes
from salbow.learning import novelty
from salbow.learning.machine import Machine
from salbow.pictures import Levels
from salbow.recipe import Recipe

FORMAT = 2


@dataclass
class Model:
    recipe: Recipe
    classes: list[Any]
    fitted: list[dict[str, Any]]  # for each block, what its encoder needs
    machine: Machine
    known: np.ndarray  # the appearance of some training pictures
    most_strangeness: float
    levels: Levels = ()
    code: dict[str, str] = field(default_factory=dict)  # the hash of each descriptor from outside the package

    @cached_property
    def coder(self) -> Coder:
        for name, code in outside_code(set(self.code)).items():
            if code != self.code[name]:
                raise SalbowError(f"The code of '{name}' has changed since training. Put it back, or train again.")
        return Coder(self.recipe.blocks(self.levels), self.fitted)

    def scores(self, codes: Sequence[Codes]) -> np.ndarray:
        """Calibrated."""
        return self.machine.scores({name: np.stack([code[name] for code in codes]) for name in codes[0]})

    def unfamiliar(self, codes: Sequence[Codes]) -> np.ndarray:
        return novelty.strangeness(np.stack([code["looks"] for code in codes]), self.known) > self.most_strangeness

    def contents(self) -> dict[str, Any]:
        return {
            "model_format": FORMAT,
            "recipe": self.recipe.model_dump_json(),
            "classes": self.classes,
            "blocks": {str(i): fitted for i, fitted in enumerate(self.fitted)},
            "machine": vars(self.machine),
            "known": self.known,
            "most_strangeness": self.most_strangeness,
            "levels": self.levels,
            "code": self.code,
        }

    @classmethod
    def load(cls, path: str | Path) -> Self:
        if not Path(path).is_file():
            raise SalbowError(f"There is no file {path}. Give the model.h5 that 'salbow train' wrote.")
        try:
            with hdf5.open_file(Path(path)) as file:
                if (version := int(file.attrs["model_format"])) > FORMAT:
                    raise SalbowError(f"{path} has format {version}, and this salbow reads {FORMAT}. Upgrade salbow.")
                stored = hdf5.load(file)
        except (OSError, KeyError):
            raise SalbowError(f"{path} is not a salbow model, or is damaged. Train or copy it again.") from None
        return cls(
            settings.validate(Recipe, json.loads(stored["recipe"]), str(path)),
            stored["classes"],
            [stored["blocks"][str(i)] for i in range(len(stored["blocks"]))],
            Machine(**stored["machine"]),
            stored["known"],
            stored["most_strangeness"],
            tuple(map(tuple, stored.get("levels", ()))),
            stored.get("code", {}),
        )
