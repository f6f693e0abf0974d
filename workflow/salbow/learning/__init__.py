"""Arrays in, arrays out: selection, vocabularies, pooling, kernels, classifiers and metrics."""
