import numpy as np
import pytest

import salbow as api
from salbow.learning.novelty import Familiar
from salbow.learning.pooling import signed_code
from salbow.learning.target import kind
from salbow.prediction import answers


@pytest.mark.parametrize("several", [False, True])
def test_a_new_class_is_flagged_and_few_others_are_despite_repeat_shots(several):
    random = np.random.default_rng(0)
    centres = random.normal(size=(5, 200))

    def codes(labels, shots=1):
        specimens = (centres[labels] + random.normal(size=(len(labels), 200))).repeat(shots, axis=0)
        return np.array([signed_code(x[None]) for x in specimens + 0.1 * random.normal(size=specimens.shape)])

    labels = np.arange(160) % 4
    target = kind(several)(np.eye(4, dtype=bool)[labels.repeat(3)])
    familiar = Familiar.fit("", codes(labels, 3), target, np.arange(480) // 3)
    assert (familiar.strangeness(codes(np.arange(1000) % 4)) > 1).mean() < 0.04
    assert (familiar.strangeness(codes(np.full(100, 4))) > 1).mean() > 0.95


def test_a_model_with_a_network_ranks_a_new_class_first(weights, demo_pictures, tmp_path):
    of = {name: [p for p in demo_pictures if p.parent.name == name] for name in ("cat", "cup", "rocket")}
    paths = of["cat"][:12] + of["cup"][:12]
    api.ImageClassifier("pretrained", cores=1).fit(paths, [p.parent.name for p in paths]).save(tmp_path / "model.h5")
    model = api.load(tmp_path / "model.h5").model_
    model.most_strangeness = 1e9  # so that looks do not count
    found = [a.strangeness for a in answers(model, of["cat"][12:15] + of["cup"][12:15] + of["rocket"][:6], 1)]
    assert min(found[6:]) > max(found[:6]) and np.median(found[6:]) > 1
