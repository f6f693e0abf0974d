"""Where a pretrained network's files are, once they have been fetched."""

from typing import Any

from salbow.weights import fetch_weights


def run(network: str) -> dict[str, Any]:
    return {"folder": str(fetch_weights(network).absolute())}
