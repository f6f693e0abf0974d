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


def held_out(random, counts, signal, d, **keys):
    """The target and the scores of 1,000 new pictures."""
    new = np.arange(1000) % len(counts)
    labels = np.r_[random.permutation(np.repeat(np.arange(len(counts)), counts)), new]
    target, (training, test) = one_label(labels), np.split(np.arange(len(labels)), [sum(counts)])
    fitted = learner(clusters(random, labels, signal, d), target, **keys).fit(training, NONE)
    return target.take(test), fitted.scores(test)


def calibration_error(target, scores):
    confidence, right = target.probabilities(scores).max(axis=1), (target.answers(scores) & target.truth).any(axis=1)
    return np.abs(np.bincount((5 * confidence).astype(int), confidence - right)).sum() / len(target)


@pytest.mark.parametrize("classifier, kernel, compared", KINDS)
@pytest.mark.parametrize("counts", [[200, 10], [80, 80, 30, 8], [60, 60, 1]])
def test_rare_classes_are_answered(classifier, kernel, compared, counts):
    keys = {"classifier": classifier, "kernel": kernel, "compared": compared, "c": [10, 100]}
    target, scores = held_out(np.random.default_rng(0), counts, 4.5 if min(counts) > 1 else 9, 400, **keys)
    assert target.by_class(scores).min() > 0.7


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_equal_classes_get_no_offsets(classifier):
    labels = np.arange(60) % 4
    fitted = learner(clusters(np.random.default_rng(0), labels, 2), one_label(labels), classifier=classifier)
    assert not fitted.fit(np.arange(60), NONE).machine().offsets.any()


@pytest.mark.parametrize("compared", [None, np.arange(400)])
def test_many_classes_of_three_are_calibrated(compared):
    target, scores = held_out(np.random.default_rng(0), [3] * 300, 6, 256, compared=compared)
    assert 0.3 < target.score(scores) < 0.8 and calibration_error(target, scores) < 0.05


def test_one_versus_one_is_as_sure_as_it_is_right():
    runs = [held_out(np.random.default_rng(seed), [8] * 20, 3, 30, classifier="one-vs-one") for seed in range(6)]
    assert abs(np.mean([t.probabilities(s).max(axis=1).mean() - t.score(s) for t, s in runs])) < 0.025


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_label_is_answered_however_rare(classifier):
    random = np.random.default_rng(0)
    truth = random.random((1500, 4)) < [0.6, 0.2, 0.06, 0]
    x = random.normal(size=(1500, 300)) + 0.35 * truth @ random.normal(size=(4, 300))
    fitted = learner(x, SeveralLabels(truth), classifier=classifier).fit(np.arange(300), NONE)
    answers, truth = SeveralLabels.answers(fitted.scores(np.arange(300, 1500))), truth[300:]
    assert min(answers[truth[:, k], k].mean() for k in range(3)) > 0.8
    assert max(answers[~truth[:, k], k].mean() for k in range(3)) < 0.15
    assert not answers[:, 3].any()


@pytest.mark.parametrize("classifier, kernel, compared", KINDS)
def test_no_other_label_is_read(classifier, kernel, compared):
    random, labels = np.random.default_rng(0), np.arange(200) % 3
    channels = {f"0 {signal}": as_codes(clusters(random, labels, signal), kernel) for signal in (1, 2)}
    first, second = (
        learner(Stored(channels, kernel, compared), one_label(y), classifier=classifier, kernel=kernel)
        .fit(np.arange(70), np.arange(70, 90))
        .scores(np.arange(200))
        for y in (labels, np.r_[labels[:90], random.integers(0, 3, 110)])
    )
    assert (first == second).all()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_one_site_teaches_another(classifier):
    random, labels, sites = np.random.default_rng(0), np.arange(60) % 2, np.arange(60) // 30
    channels = {f"0 {signal}": as_codes(clusters(random, labels, signal)) for signal in (0, 4)}
    fitted = learner(Stored(channels), one_label(labels), sites, classifier=classifier).fit(np.arange(30), NONE)
    probabilities = OneLabel.probabilities(fitted.scores(np.arange(30, 60)))
    assert probabilities[np.arange(30), labels[30:]].mean() > 0.85 and fitted.chosen["weights"][1] > 0.7


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("classifier, kernel, compared", KINDS)
@pytest.mark.parametrize("kind", [OneLabel, SeveralLabels])
def test_any_small_set_gets_finite_scores_and_no_unlearned_class(classifier, kernel, compared, kind):
    """With few groups, missing classes, and the same picture many times under several labels."""
    for seed in range(40):
        random = np.random.default_rng(seed)
        n, n_classes = random.choice([1, 2, 3, 6, 30]), random.integers(2, 5)
        truth = np.eye(n_classes, dtype=bool)[random.integers(0, random.integers(1, n_classes + 1), n + 4)]
        truth |= random.random(truth.shape) < random.choice([0, 0, 0.3, 1])
        truth &= (random.random((n + 4, 1)) < 0.7) | (not kind.several)
        pictures = random.integers(0, random.choice([1, 3, 40]), n + 4)
        channels = {name: as_codes(random.normal(size=(40, 8)), kernel)[pictures] for name in "ab"}
        keys = {"classifier": classifier, "kernel": kernel, "c": [10.0 ** random.choice([-3, 1, 3])]}
        groups = random.integers(0, random.choice([1, 2, 40]), n + 4)
        fitted = learner(Stored(channels, kernel, compared), kind(truth), groups, **keys)
        scores = fitted.fit(np.arange(n), np.arange(n, n + random.choice([0, 0, 1, 4]))).scores(np.arange(n + 4))
        assert np.isfinite(scores).all() and json.dumps(fitted.chosen, allow_nan=False)
        assert not kind.answers(scores)[:, ~truth[:n].any(axis=0)].any()


def test_a_machine_of_format_1_has_its_probabilities():
    weights, codes = np.array([[1.0, 0], [0, 1]]), {"x": np.array([[3, 4]], np.int8)}
    machine = Machine(2, False, [["x"]], np.ones(1), 0.0, 5.0, {"x": weights}, np.zeros(0), np.array([0.0, 0.2]))
    assert machine.target.probabilities(machine.scores(codes))[0, 0] == pytest.approx(1 / (1 + np.exp(5 * 0.4)))
