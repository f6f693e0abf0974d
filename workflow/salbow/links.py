"""Sets of rows that are joined by links, directly or through others."""

import numpy as np


def linked(n: int, pairs: np.ndarray) -> np.ndarray:
    """Return, for each of `n` rows, the first row of its connected component. `pairs` is (m, 2)."""
    if not len(pairs):
        return np.arange(n)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(pairs), bool), tuple(np.transpose(pairs))), (n, n))
    components = connected_components(graph, directed=False)[1]
    return np.unique(components, return_index=True)[1][components]
