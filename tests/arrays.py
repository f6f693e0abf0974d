"""Made-up codes, and a learner's view of them."""

import numpy as np

from salbow.learning.kernels import compare
from salbow.learning.learner import Learner
from salbow.learning.target import OneLabel

NONE = np.zeros(0, int)
SETTINGS = {"kernel": "linear", "weights": "learn-channels", "classifier": "ridge", "a": [1], "c": [1, 10], "folds": 3}


class Stored:
    """Refuses a comparison that would not have been stored."""

    def __init__(self, channels, kernel="linear", compared=None):
        self.channels, self.groups, self.weights = channels, [[name] for name in channels], np.ones(len(channels))
        n = len(next(iter(channels.values())))
        self.compared = self.has_row = np.ones(n, bool) if compared is None else np.isin(np.arange(n), compared)
        self.places = self.compared.cumsum() - 1
        self.matrices = [compare(codes[self.compared], codes[self.compared], kernel) for codes in channels.values()]

    def compare(self, rows, columns):
        assert self.has_row[rows].all() and self.compared[columns].all()
        return (matrix.take(self.places[rows], 0).take(self.places[columns], 1) for matrix in self.matrices)

    def codes(self, channel, rows):
        return self.channels[channel][rows]


def as_codes(x, kernel="linear"):
    x = (x * (15 / x.std())).round().clip(-63, 63)
    return x.astype(np.int8) if kernel == "linear" else (x + 64).astype(np.uint16)


def clusters(random, labels, signal, d=64):
    """Unit noise round a centre for each class. The centres lie about `signal` from the origin."""
    return random.normal(size=(len(labels), d)) + random.normal(size=(labels.max() + 1, d))[labels] * signal / d**0.5


def one_label(labels):
    return OneLabel(labels[:, None] == np.arange(labels.max() + 1))


def learner(x, target, groups=None, compared=None, **keys):
    """`x` is an array, which becomes one channel, or stored features."""
    keys = SETTINGS | keys
    if not isinstance(x, Stored):
        x = Stored({"0 only": as_codes(x, keys["kernel"])}, keys["kernel"], compared)
    return Learner(x, target, np.arange(len(target)) if groups is None else groups, **keys)
