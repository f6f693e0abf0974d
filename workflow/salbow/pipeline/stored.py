"""The views of a shard's pictures, filled in with what earlier stages stored."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from salbow import hdf5
from salbow.features.views import Views
from salbow.pictures import fits
from salbow.pipeline.artifacts import read
from salbow.recipe import Frame, Sampling
from salbow.tables import names

Settings = TypeVar("Settings", bound=Sampling)


def each(
    work: Callable[[str, Views], Any],
    pictures: Path,
    frame: Frame,
    *,
    saliency: Path | None = None,
    lambdas: Path | None = None,
    diffusion: Path | None = None,
    scale: str = "T0",
    only: Collection[str] | None = None,
) -> dict[str, Any]:
    """`work(digest, views)` for each picture that fits the levels, which one that has left the set may not.

    With `diffusion`, the picture is the one at that scale.
    """
    results, lams = {}, read(lambdas) if lambdas else {}
    lams = dict(zip(lams.get("digests", ()), map(float, lams.get("lambda", ())), strict=True))
    with ExitStack() as stack:
        decoded, maps, scales = (p and stack.enter_context(hdf5.open_file(p)) for p in (pictures, saliency, diffusion))
        assert decoded
        for digest in decoded["digests"][()].astype(str).tolist():
            if (only is None or digest in only) and fits(pixels := decoded[digest][()], frame.levels):
                known = {"lam": lams[digest.encode()]} if lambdas else {}
                known |= {"attention": maps[digest][()]} if maps else {}
                known |= {"picture": scales[digest][scale][()]} if scales else {}
                try:
                    results[digest] = work(digest, Views(pixels, frame, **known))
                except Exception as error:
                    error.add_note(f"picture: {dict(hdf5.attributes(decoded)['files'])[digest]}")
                    raise
    return results


def rows(results: Collection[str], *, counted: bool = True) -> dict[str, Any]:
    """What an artifact with a row a picture starts with. A stage is `counted` in the time of a new picture."""
    return {"digests": names(list(results)), "pictures": len(results) * counted}


def located(settings: Settings, weights: Path | None) -> Settings:
    """With the folder that its network was fetched to."""
    return settings.model_copy(update={"network": read(weights)["folder"]}) if weights else settings
