"""The defaults that a recipe and the functions on arrays share. Reading a recipe must not import those functions."""

NETWORK = "facebook/dinov2-small"
PIXEL_MEAN, PIXEL_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, of R, G and B in 0..1

TAU = 10.0
PRESMOOTH = 0.0
TOLERANCE = 0.15
MAX_STEPS = 60
