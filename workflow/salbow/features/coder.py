"""All the blocks of a recipe at once: a picture in, and its codes out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from salbow.features.encoder import Codes, Encoder, best
from salbow.features.views import Pixels, decoder, viewer
from salbow.pictures import Source
from salbow.recipe import Block, block_channel
from salbow.vision.appearance import appearance


@dataclass
class Coder:
    blocks: list[Block]
    fitted: list[dict[str, Any]]  # for each block, what its encoder needs
    flat: bool = False  # whether pictures become 8-bit RGB as they are decoded, as in models of format 1

    @cached_property
    def _encoders(self) -> list[Encoder]:
        return [Encoder(block, fitted) for block, fitted in zip(self.blocks, self.fitted, strict=True)]

    def pixels(self, source: Source) -> Pixels:
        return decoder(source, flat=self.flat)

    def encode(self, pixels: Pixels) -> Codes:
        """With the picture's appearance under "looks"."""
        views, codes = viewer(pixels), Codes()
        for n, (block, encoder) in enumerate(zip(self.blocks, self._encoders, strict=True)):
            encode = encoder.prepare(views(block).at(block), views(block).saliency if block.salient else None)
            codes |= {block_channel(n, name): code for name, code in encode(best(1)).items()}
        return codes | {"looks": appearance(views(self.blocks[0]).picture)}

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the encoders, whose arrays must be aligned afresh."""
        return type(self), (self.blocks, self.fitted, self.flat)
