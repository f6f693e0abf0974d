"""The fitted classifier. `file` reads and writes it, and docs/model-format.md describes the layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from salbow.descriptors import outside_code
from salbow.errors import SalbowError
from salbow.features.coder import Coder
from salbow.features.encoder import Codes
from salbow.learning import novelty
from salbow.learning.machine import Machine
from salbow.model import file
from salbow.model.learned import Learned
from salbow.pictures import Levels
from salbow.recipe import Recipe
from salbow.weights import verified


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
    learned: Learned | None = None  # which format 1 did not record
    familiar: novelty.Familiar | None = None  # with a network
    format: int = file.FORMAT
    network: Path | None = None  # where the weights are on this machine, if not where the recipe says

    @classmethod
    def load(cls, path: str | Path, network: str | Path | None = None) -> Self:
        """A model that cannot be used, for want of its weights or its descriptors, is refused here."""
        model = cls(**file.read(Path(path)), network=Path(network).expanduser().absolute() if network else None)
        model.coder  # noqa: B018
        return model

    def contents(self) -> dict[str, Any]:
        """For `hdf5.write`."""
        return file.contents(vars(self))

    @cached_property
    def located(self) -> Recipe:
        """The recipe, with weights that are there and are those of training."""
        return self.recipe.with_networks(lambda branch: verified(branch.network, branch.network_hash, self.network))

    @cached_property
    def coder(self) -> Coder:
        for name, code in outside_code(set(self.code)).items():
            if code != self.code[name]:
                raise SalbowError(f"The code of '{name}' has changed since training. Put it back, or train again.")
        return Coder(self.located.blocks(self.levels), self.fitted, flat=self.format == 1)

    def scores(self, codes: Sequence[Codes]) -> np.ndarray:
        """Calibrated."""
        return self.machine.scores({name: np.stack([code[name] for code in codes]) for name in codes[0]})

    def strangeness(self, codes: Sequence[Codes]) -> np.ndarray:
        """Over 1 for an unfamiliar picture."""
        looks = novelty.strangeness(np.stack([code["looks"] for code in codes]), self.known)
        looks /= max(self.most_strangeness, 1e-9)
        if not self.familiar:
            return looks
        return self.familiar.strangeness(np.stack([code[self.familiar.channel] for code in codes]), looks)
