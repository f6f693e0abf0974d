"""The regions that divide a picture into cells."""

GRIDS = {"2x2": (2, 2), "1x3": (1, 3), "4x4": (4, 4)}  # columns and rows; any other region is one cell


def n_cells(region: str) -> int:
    columns, rows = GRIDS.get(region, (1, 1))
    return columns * rows
