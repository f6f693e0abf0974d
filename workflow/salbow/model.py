"""The fitted classifier and its file. docs/model-format.md describes the layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from salbow import hdf5
from salbow.errors import SalbowError
from salbow.features.attention import UNIT, attention
from salbow.features.encoder import Choose, Codes, Encoder, best
from salbow.features.framing import Source, framed
from salbow.features.scales import diffused
from salbow.learning import novelty
from salbow.learning.machine import Machine
from salbow.learning.metrics import probabilities
from salbow.recipe import Branch, Diffusion, Recipe
from salbow.vision.appearance import appearance
from salbow.vision.edges import estimate_lambda

FORMAT = 1


@dataclass
class Model:
    recipe: Recipe
    classes: list[Any]
    fitted: list[dict[str, Any]]  # for each block, what its encoder needs
    machine: Machine
    known: np.ndarray  # the appearance of some training pictures
    most_strangeness: float

    @cached_property
    def _blocks(self) -> list[tuple[Branch, Encoder]]:
        return [(b, Encoder(b, fitted)) for b, fitted in zip(self.recipe.blocks, self.fitted, strict=True)]

    def prepare(self, source: Source, first: np.ndarray | None = None) -> Callable[[Choose], Codes]:
        """As `Encoder.prepare`, over every block. A channel's name starts with its block's number.

        `first` is the picture as the first block frames it, if the caller has that already.
        """
        block = self._blocks[0][0]
        made: dict[Any, Any] = {} if first is None else {("picture", (block.size, block.min_size)): first}

        def once(key: tuple[Any, ...], make: Callable[..., Any], *args: Any) -> Any:
            if key not in made:
                made[key] = make(*args)
            return made[key]

        encoders = []
        for block, encoder in self._blocks:
            size, saliency = (block.size, block.min_size), None
            picture = once(("picture", size), framed, source, block)
            if block.salient or block.scale != "T0":
                saliency = once(("saliency", size), attention, picture) * UNIT
                if block.scale != "T0":
                    lam, how = (
                        once(("lambda", size), estimate_lambda, picture, saliency),
                        block.part(Diffusion),
                    )
                    picture = once((how, size), diffused, picture, saliency, lam, how)[block.scale]
            encoders.append(encoder.prepare(picture, saliency))
        return lambda choose: {
            f"{i} {name}": code for i, encode in enumerate(encoders) for name, code in encode(choose).items()
        }

    def encode(self, source: Source) -> Codes:
        """With the picture's appearance under "looks"."""
        first = framed(source, self._blocks[0][0])
        return self.prepare(source, first)(best(1)) | {"looks": appearance(first)}

    def scores(self, codes: Sequence[Codes]) -> np.ndarray:
        return self.machine.scores(_stacked(codes))

    def probabilities(self, codes: Sequence[Codes]) -> np.ndarray:
        return probabilities(self.scores(codes), self.machine.sharpness)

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
            Recipe.model_validate_json(stored["recipe"]),
            stored["classes"],
            [stored["blocks"][str(i)] for i in range(len(stored["blocks"]))],
            Machine(**stored["machine"]),
            stored["known"],
            stored["most_strangeness"],
        )


def _stacked(codes: Sequence[Codes]) -> Codes:
    return {name: np.stack([code[name] for code in codes]) for name in codes[0]}
