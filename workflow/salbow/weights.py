"""The files of a pretrained network: where they are, and that they are the ones meant."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from salbow.defaults import NETWORK
from salbow.errors import SalbowError
from salbow.fingerprints import digest

FILES = ("config.json", "model.safetensors")
ONNX = ".onnx"
REVISIONS = {NETWORK: "ed25f3a31f01632728cabb09d1542f84ab7b0056"}  # on the hub
HASHES = {NETWORK: "77c7f6c9ae44894011b0fbd9af7ada59"}  # of those revisions
FETCHING = "Fetching"  # how each line about a download starts
_PATIENCE = 10  # seconds, for the hub's first answer


def fetch_weights(network: str | Path = NETWORK) -> Path:
    """An ONNX file, or the folder with config.json and model.safetensors: `network` itself, or the hub's model.

    A model is downloaded once, which is told on stderr; after that the hub is not asked.
    """
    if folder := _at_hand(name := str(network)):
        return folder
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Lines(tqdm):
        """A line for each tenth, which suits a log as it does a terminal."""

        told = 0

        def __init__(self, **options: object) -> None:
            super().__init__(**options | {"leave": False, "position": 0})

        def display(self, *_: object, **__: object) -> None:
            if (tenths := min(int(10 * self.n / size), 10)) > Lines.told:
                print(f"{FETCHING} {name}: {10 * tenths} %", file=sys.stderr, flush=True)
                Lines.told = tenths

    size = _size_on_hub(name)
    where = f"from the Hugging Face hub into {constants.HF_HUB_CACHE}, once"
    print(f"{FETCHING} the network {name} ({size / 1e6:.0f} MB) {where}.", file=sys.stderr, flush=True)
    with _explained(name):
        paths = [hf_hub_download(name, file, revision=REVISIONS.get(name), tqdm_class=Lines) for file in FILES]
    return Path(paths[0]).parent


def files_of(place: Path) -> list[Path]:
    """Of what `fetch_weights` returned. Exporters may put a graph's weights beside it, as in model.onnx.data."""
    if place.suffix == ONNX and not place.is_dir():
        return [place, *(file for end in (".data", "_data") if (file := Path(f"{place}{end}")).is_file())]
    return [place / file for file in FILES]


def require_reachable(network: str) -> None:
    """That `fetch_weights` can work. Nothing is downloaded."""
    if not _at_hand(network):
        _size_on_hub(network)


def _at_hand(network: str) -> Path | None:
    if (folder := Path(network).expanduser()).is_dir():
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise SalbowError(f"{folder} lacks {' and '.join(missing)}. Copy the files from the hub.")
        return folder
    if folder.suffix == ONNX:
        if not folder.is_file():
            raise SalbowError(f"There is no file {folder}. Give its path: as 'network' to train, or with --network.")
        return folder
    from huggingface_hub import try_to_load_from_cache

    with _explained(network):
        cached = [try_to_load_from_cache(network, file, revision=REVISIONS.get(network)) for file in FILES]
    paths = [Path(path) for path in cached if isinstance(path, str)]
    return paths[0].parent if len(paths) == len(FILES) else None


def _size_on_hub(network: str) -> int:
    """In one request. A download that finds no connection would try again for half a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _explained(network):
        url = hf_hub_url(network, FILES[-1], revision=REVISIONS.get(network))
        return get_hf_file_metadata(url, timeout=_PATIENCE).size or 1


@contextlib.contextmanager
def _explained(network: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise SalbowError(
            f"{network} is not a folder, and could not be fetched from the hub ({type(error).__name__}). "
            f"Put its {' and '.join(FILES)} in a folder, and give that: --set network=FOLDER to train, and "
            "--network FOLDER to use a model. Or train with --recipe classic, which needs no weights."
        ) from error


def checked_hash(network: str | Path, folder: Path, digests: Iterable[str], expected: str) -> str:
    """The hash of the weights, from those of their files. It must be the expected one, or that of a pinned revision."""
    found, expected = digest("".join(digests).encode()), expected or HASHES.get(str(network), "")
    if expected and found != expected:
        raise SalbowError(
            f"The weights in {folder} are not those of {network} that are needed: their hash is {found}, and not "
            f"{expected}. Put the original files back, or give a folder that holds them."
        )
    return found


def verified(network: str, expected: str, folder: Path | None) -> dict[str, str]:
    """A recipe's keys for weights that are there and are the ones meant. `folder` stands in for the network."""
    if folder and not (folder.is_dir() or folder.suffix == ONNX):
        raise SalbowError(f"{folder} is not a folder. Give the one that holds {' and '.join(FILES)} of {network}.")
    place = fetch_weights(folder or network)
    found = checked_hash(network, place, (digest(file.read_bytes()) for file in files_of(place)), expected)
    return {"network": str(folder or network), "network_hash": found}
