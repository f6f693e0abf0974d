"""A picture and the settings of a block in, pooled codes out. The rules and `predict` both call these."""
