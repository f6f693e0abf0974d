"""All the blocks of a recipe at once: a picture in, and its codes out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from salbow.features.encoder import Choose, Codes, Encoder, best
from salbow.features.views import Views, viewer
from salbow.pictures import Source
from salbow.recipe import Block, Frame, block_channel
from salbow.vision.appearance import appearance


@dataclass
class Coder:
    blocks: list[Block]
    fitted: list[dict[str, Any]]  # for each block, what its encoder needs

    @cached_property
    def _encoders(self) -> list[Encoder]:
        return [Encoder(block, fitted) for block, fitted in zip(self.blocks, self.fitted, strict=True)]

    def prepare(self, views: Callable[[Frame], Views]) -> Callable[[Choose], Codes]:
        """As `Encoder.prepare`, over every block."""
        prepared = [
            encoder.prepare(views(block).at(block), views(block).saliency if block.salient else None)
            for block, encoder in zip(self.blocks, self._encoders, strict=True)
        ]
        return lambda choose: {
            block_channel(n, name): code for n, encode in enumerate(prepared) for name, code in encode(choose).items()
        }

    def encode(self, source: Source) -> Codes:
        """With the picture's appearance under "looks"."""
        views = viewer(source)
        return self.prepare(views)(best(1)) | {"looks": appearance(views(self.blocks[0]).picture)}

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the encoders, whose arrays must be aligned afresh."""
        return type(self), (self.blocks, self.fitted)
