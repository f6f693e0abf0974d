import numpy as np
import pytest
from sklearn.metrics import roc_curve

from arrays import NONE, clusters, learner, one_label
from salbow.learning.folds import folds
from salbow.learning.target import OneLabel, SeveralLabels
from salbow.learning.tuning import judge


@pytest.mark.parametrize("counts, shots", [([40, 40], 1), ([70, 10], 1), ([20, 12], 3)])
def test_on_random_labels_five_folds_score_chance_and_the_interval_covers_it(counts, shots):
    random, scored, covered = np.random.default_rng(0), [], []
    groups = np.arange(sum(counts)).repeat(shots)
    for _ in range(200):
        target = one_label(random.permutation(np.repeat([0, 1], counts))[groups])
        x = random.normal(size=(sum(counts), 20))[groups] + 0.3 * random.normal(size=(len(groups), 20))
        fitter, fold, scores = learner(x, target, groups, c=[10]), folds(target.strata, groups, 5), 0.0 * target.truth
        for k in range(5):
            scores[fold == k] = fitter.fit(np.flatnonzero(fold != k), NONE).scores(np.flatnonzero(fold == k))
        low, high = target.interval(scores, groups, folded=True)
        scored.append(target.score(scores))
        covered.append(low < 0.5 < high)
    assert np.mean(scored) == pytest.approx(0.5, abs=0.02) and 0.9 < np.mean(covered) < 0.99


def test_copies_do_not_narrow_the_interval_and_independent_pictures_of_a_group_do():
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    scores, rows = random.normal(size=(1000, 2)), np.arange(200).repeat(5)
    alone = np.ptp(one_label(labels).interval(scores[:200], np.arange(200)))
    assert np.ptp(one_label(labels[rows]).interval(scores[rows], rows)) == pytest.approx(alone)
    assert np.ptp(one_label(labels[rows]).interval(scores, rows)) < 0.55 * alone


@pytest.mark.parametrize("kind", [OneLabel, SeveralLabels])
def test_an_interval_stays_between_0_and_1(kind):
    for n in range(2, 60):
        target = kind(one_label(np.arange(n) % 7).truth)
        low, high = target.interval(1.0 * target.truth, np.arange(n))
        assert 0 < low < 0.99 < high <= 1
        low, high = target.interval(-1.0 * target.truth, np.arange(n) % 3, folded=True)
        assert 0 <= low < 0.01 < high < 1


@pytest.mark.parametrize("kind", [OneLabel, SeveralLabels])
def test_no_probability_is_nan(kind):
    probabilities = kind.probabilities(np.array([[np.nan, 1], [np.inf, np.inf], [-np.inf, np.nan], [1e308, -1e308]]))
    assert ((probabilities >= 0) & (probabilities <= 1)).all() and probabilities[3].tolist() == [1, 0]


def test_equal_error_is_read_from_the_roc_curve_with_ties():
    random = np.random.default_rng(0)
    truth = random.random((90, 1)) < 0.3
    scores = (truth + random.normal(size=truth.shape)).round()
    false, true, _ = roc_curve(truth, scores)
    assert SeveralLabels(truth).score(scores) == pytest.approx(np.interp(1, false + true, true))


def test_drawing_evenly():
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [100, 50, 4]))
    rows = one_label(labels).evenly(44)
    assert np.bincount(labels[rows]).tolist() == [20, 20, 4] and (np.diff(rows) > 0).all()
    labels = np.arange(300) % 100
    assert np.unique(labels[one_label(labels).evenly(120)], return_counts=True)[1].tolist() == [3] * 40
    truth = np.c_[np.ones(100, bool), np.arange(100) >= 95]
    assert truth[SeveralLabels(truth).evenly(10)].sum(axis=0).tolist() == [10, 5]


@pytest.mark.parametrize("n", [80, 120])
def test_the_judge_prefers_the_codes_that_know_the_labels(n):
    random, labels = np.random.default_rng(0), np.arange(120) % 3
    codes = (clusters(random, labels, signal) for signal in (0, 4))
    distances = (np.square(x[:, None] - x[:n]).sum(axis=2) for x in codes)
    noise, signal = (judge(d, one_label(labels), np.arange(n), "chi2") for d in distances)
    assert noise < 0.55 and signal > 0.9
