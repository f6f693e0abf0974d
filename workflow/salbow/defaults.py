"""The defaults that a recipe and the functions on arrays share. Reading a recipe must not import those functions."""

NETWORK = "facebook/dinov2-small"

TAU = 10.0
PRESMOOTH = 0.0
TOLERANCE = 0.15
MAX_STEPS = 60
