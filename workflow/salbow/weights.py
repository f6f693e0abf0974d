"""The files of a pretrained network: where they are, and that they are the ones meant."""

import importlib.util
from collections.abc import Iterable
from pathlib import Path

from salbow.defaults import NETWORK
from salbow.errors import SalbowError
from salbow.fingerprints import digest

FILES = ("config.json", "model.safetensors")
REVISIONS = {NETWORK: "ed25f3a31f01632728cabb09d1542f84ab7b0056"}  # on the hub
_HASHES = {NETWORK: "77c7f6c9ae44894011b0fbd9af7ada59"}  # of those revisions


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("huggingface_hub", "onnx", "onnxruntime", "safetensors"))):
        raise SalbowError(
            "A network needs the extra salbow[pretrained]. In salbow's folder: pip install '.[pretrained]'"
        )


def fetch_weights(network: str | Path = NETWORK) -> Path:
    """The folder with config.json and model.safetensors: `network` itself, or the hub's model of that name.

    A model is downloaded once; after that the hub is not asked.
    """
    require_extra()
    folder, name = Path(network).expanduser(), str(network)
    if folder.is_dir():
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise SalbowError(f"{folder} lacks {' and '.join(missing)}. Copy the files from the hub.")
        return folder

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file, revision=REVISIONS.get(name)) for file in FILES]
        paths = [p for p in cached if isinstance(p, str)]
        if len(paths) < len(FILES):
            paths = [hf_hub_download(name, file, revision=REVISIONS.get(name)) for file in FILES]
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise SalbowError(
            f"{network} is not a folder, and could not be fetched from the hub ({type(error).__name__}). "
            f"Check the name, or put {' and '.join(FILES)} in a folder, and give that: --set network=FOLDER to "
            "train, and --network FOLDER to use a model."
        ) from error
    return Path(paths[0]).parent


def checked_hash(network: str | Path, folder: Path, digests: Iterable[str], expected: str) -> str:
    """The hash of the weights, from those of their files. It must be the expected one, or that of a pinned revision."""
    found, expected = digest("".join(digests).encode()), expected or _HASHES.get(str(network), "")
    if expected and found != expected:
        raise SalbowError(
            f"The weights in {folder} are not those of {network} that are needed: their hash is {found}, and not "
            f"{expected}. Put the original files back, or give a folder that holds them."
        )
    return found


def verified(network: str, expected: str, folder: Path | None) -> dict[str, str]:
    """A recipe's keys for weights that are there and are the ones meant. `folder` stands in for the network."""
    if folder and not folder.is_dir():
        raise SalbowError(f"{folder} is not a folder. Give the one that holds {' and '.join(FILES)} of {network}.")
    place = fetch_weights(folder or network)
    found = checked_hash(network, place, (digest((place / file).read_bytes()) for file in FILES), expected)
    return {"network": str(folder or network), "network_hash": found}
