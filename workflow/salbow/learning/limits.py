"""How many pictures and values each way of fitting takes."""

KERNEL_LIMIT = 8000  # training pictures, for a recipe that builds their kernel
STREAM_LIMIT = 16_000  # values in a picture's codes, for a recipe that does not
TUNING_LIMIT = 3200  # the most training pictures, and the most validation pictures, that settings are chosen on
