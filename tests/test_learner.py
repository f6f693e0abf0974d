import json

import numpy as np
import pytest

from arrays import NONE, Stored, as_codes, clusters, learner, one_label
from salbow import hdf5
from salbow.learning.machine import Machine
from salbow.learning.target import OneLabel, SeveralLabels

CLASSIFIERS = ["ridge", "one-vs-rest", "one-vs-one"]
KINDS = [(classifier, kernel, None) for classifier in CLASSIFIERS for kernel in ("linear", "chi2")]
KINDS.append(("ridge", "linear", np.arange(0, 150, 2)))


@pytest.mark.parametrize("classifier, kernel, compared", KINDS)
@pytest.mark.parametrize("kind", [OneLabel, SeveralLabels])
@pytest.mark.parametrize("validation", [NONE, np.arange(100, 150)])
def test_the_stored_machine_scores_as_the_learner_does(tmp_path, classifier, kernel, compared, kind, validation):
    random = np.random.default_rng(0)
    labels = random.choice(3, 200, p=[0.5, 0.3, 0.2])
    channels = {f"0 {signal}": as_codes(clusters(random, labels, signal), kernel) for signal in (0, 4)}
    target, test = kind(one_label(labels).truth), np.arange(150, 200)
    fitted = learner(Stored(channels, kernel, compared), target, classifier=classifier, kernel=kernel)
    scores = fitted.fit(np.arange(100), validation).scores(test)
    assert target.take(test).score(scores) > 0.9 and json.loads(json.dumps(fitted.chosen))["weights"][1] > 0.7
    hdf5.write(tmp_path / "machine.h5", vars(fitted.machine()), {})
    with hdf5.open_file(tmp_path / "machine.h5") as file:
        machine = Machine(**hdf5.load(file))
    assert machine.target is kind
    np.testing.assert_allclose(machine.scores({c: codes[test] for c, codes in channels.items()}), scores, atol=1e-4)
