"""What a recipe can measure in a picture. Reading this table imports none of the code that it names."""

import functools
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from salbow.errors import SalbowError
from salbow.fingerprints import code_key, source_of


@dataclass(frozen=True)
class Descriptor:
    """`describe(level)` returns `width` values for each of the level's patches.

    With `grid` it places its own: `describe(picture)` returns (rows, columns, width).
    """

    width: int
    describe: Callable[..., Any] | str  # a function, or its name as module:attribute
    grid: bool = False
    keys: tuple[str, ...] = ()  # of the recipe, which `describe` gets as keywords
    bytes: bool = False  # whether its values are uint8 up to 127, which `selection` needs

    def __call__(self, given: Any, settings: Any) -> Any:
        describe = pkgutil.resolve_name(self.describe) if isinstance(self.describe, str) else self.describe
        return describe(given, **{key: getattr(settings, key) for key in self.keys})


def _sift(planes: int, function: str) -> Descriptor:
    return Descriptor(128 * planes, f"salbow.vision.descriptors:{function}", keys=("fade",), bytes=True)


_NAMED = {
    "sift": _sift(1, "grey_sift"),
    "opponent-sift": _sift(3, "opponent_sift"),
    "rg-sift": _sift(3, "rg_sift"),
    "c-sift": _sift(3, "c_sift"),
    "rgb-sift": _sift(3, "rgb_sift"),
    "rootsift": _sift(1, "root_sift"),
    "colour": Descriptor(96, "salbow.vision.descriptors:local_colour"),
    "tokens": Descriptor(768, "salbow.vision.network:patch_tokens", grid=True, keys=("network", "network_hash")),
}
# A branch's layers come from one call, which returns each by name, with a summary of the whole picture.
_LAYER_KEYS = ("descriptors", "size", "network", "network_hash", "outputs", "pixel_mean", "pixel_deviation")
_LAYER = Descriptor(384, "salbow.vision.network:layer_tokens", grid=True, keys=_LAYER_KEYS)
LAYERS = {f"layer-{n}": _LAYER for n in range(1, 25)}
BUILT_IN = _NAMED | LAYERS


@functools.cache
def descriptor(name: str) -> Descriptor:
    """One of salbow's, or the one at `module:attribute`."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    if not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
        known = f"{', '.join(_NAMED)}, layer-1 to layer-{len(LAYERS)}"
        raise SalbowError(f"there is no descriptor '{name}'. Give module:attribute, or one of: {known}")
    module, _, attribute = name.partition(":")
    if not (path := source_of(module)):
        raise SalbowError(f"the descriptor '{name}' needs the module {module}. Install it, or set PYTHONPATH")
    # A model file names its descriptors, and must not be able to run just any installed module.
    found = getattr(pkgutil.resolve_name(module), attribute, None) if b"salbow" in path.read_bytes() else None
    if not isinstance(found, Descriptor):
        raise SalbowError(f"{path} has no salbow.Descriptor called {attribute}")
    return found


def home(name: str) -> str:
    """The module whose code is the descriptor's identity."""
    return (str(BUILT_IN[name].describe) if name in BUILT_IN else name).partition(":")[0]


def outside_code(names: set[str]) -> dict[str, str]:
    """The hash of the code of each descriptor that is not salbow's own."""
    return {name: code_key(home(name), without=["salbow"])[0] for name in sorted(names - BUILT_IN.keys())}
