import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import balanced_accuracy_score
from sklearn.metrics.pairwise import additive_chi2_kernel, cosine_similarity
from sklearn.svm import SVC

import salbow
from salbow.learning import intervals, metrics, ridge, svm
from salbow.learning.calibration import calibrate, softmax
from salbow.learning.kernels import compare, fuse, similarity
from salbow.learning.target import OneLabel
from salbow.learning.tuning import Tuner


def problem(n_classes, n=120, seed=0):
    random = np.random.default_rng(seed)
    y = random.choice(n_classes, n, p=np.arange(1, n_classes + 1) / np.arange(n_classes + 1).sum())
    x = random.normal(size=(n, 8)) + 1.5 * np.eye(8)[y]
    return x, y, y[:, None] == np.arange(n_classes)


@given(st.integers(1, 9), st.integers(1, 140), st.integers(1, 300), st.sampled_from([0.02, 0.5, 1]))
def test_chi_square_is_half_of_scikit_learns(n, m, depth, filled):
    random = np.random.default_rng(n)
    a, b = (random.random((rows, depth)) * (random.random((rows, depth)) < filled) for rows in (n, m))
    np.testing.assert_allclose(salbow.chi2_distances(a, b), -additive_chi2_kernel(a, b) / 2, atol=1e-4)


def test_chi_square_refuses_what_is_no_histogram():
    for a, b in (([[-1.0]], [[1.0]]), ([[1.0, 2]], [[1.0]])):
        with pytest.raises(ValueError, match="histograms"):
            salbow.chi2_distances(a, b)


@pytest.mark.parametrize("dtype, low, high", [(np.int8, -63, 64), (np.uint16, 0, 65536)])
def test_the_linear_kernel_is_the_cosine(dtype, low, high):
    codes = np.random.default_rng(0).integers(low, high, (9, 10001), dtype)
    codes[3] = 0
    np.testing.assert_allclose(compare(codes, codes[:5], "linear"), cosine_similarity(codes, codes[:5]), atol=1e-5)


def test_equations_12_and_13():
    fused = fuse((np.full((1, 1), d) for d in (0.2, 0.4, 1.0)), np.array([1, 2, 1]))
    assert fused.item() == pytest.approx(0.5) and similarity(fused, 2).item() == pytest.approx(np.exp(-0.25))


@pytest.mark.parametrize("n_classes, absent", [(2, None), (5, None), (5, 1), (3, 0)])
def test_one_versus_one_answers_as_libsvm_does(n_classes, absent):
    x, y, truth = problem(n_classes)
    train, new = y != absent, problem(n_classes, seed=1)[0]
    coefficients, bias = svm.one_vs_one(x[train] @ x[train].T, truth[train], 1)
    theirs = SVC(kernel="linear", break_ties=True, class_weight="balanced").fit(x[train], y[train]).predict(new)
    ours = svm.votes(new @ x[train].T @ coefficients + bias, n_classes).argmax(axis=1)
    assert (ours == theirs).mean() > 0.98


def test_one_versus_rest_has_an_svm_for_each_class():
    x, _, truth = problem(3)
    coefficients, bias = svm.one_vs_rest(x @ x.T, truth, 1)
    theirs = SVC(kernel="linear").fit(x, truth[:, 1], sample_weight=metrics.balance(truth)).decision_function(x)
    np.testing.assert_allclose((x @ x.T @ coefficients + bias)[:, 1], theirs, atol=0.01)


def test_ridge_is_the_same_with_and_without_a_kernel():
    x, _, truth = problem(4)
    theirs = KernelRidge(alpha=0.5, kernel="precomputed").fit(x @ x.T + 1, truth, sample_weight=metrics.balance(truth))
    dual, primal = ridge.Dual(x @ x.T, truth, 2), ridge.Primal(x.astype("f4").__getitem__, truth, 2)
    np.testing.assert_allclose(x @ x.T @ dual.coefficients + dual.bias, theirs.predict(x @ x.T + 1), atol=1e-8)
    np.testing.assert_allclose(x @ primal.weights.T + primal.bias, theirs.predict(x @ x.T + 1), atol=1e-4)


def test_leaving_a_group_out_is_refitting_without_it():
    x, _, truth = problem(3)
    groups, kernel = np.arange(120).clip(min=4), x @ x.T + 1
    scores = ridge.Dual(x @ x.T, truth, 2).leave_out(groups)
    for held in (groups == 4, groups == 50):
        machine = KernelRidge(alpha=0.5, kernel="precomputed")
        machine.fit(kernel[~held][:, ~held], truth[~held], sample_weight=metrics.balance(truth)[~held])
        np.testing.assert_allclose(scores[held], machine.predict(kernel[held][:, ~held]), atol=1e-8)


def test_leaving_out_is_the_same_with_and_without_a_kernel():
    x, _, truth = problem(3, n=1300)
    groups, rows = np.random.default_rng(0).integers(0, 600, 1300), np.r_[:900:2, 900:1300]
    streamed = ridge.Primal(x.astype("f4").__getitem__, truth, 2).leave_out(groups, rows)
    np.testing.assert_allclose(streamed, ridge.Dual(x @ x.T, truth, 2).leave_out(groups)[rows], atol=1e-5)


def test_learned_weights_favour_the_channel_that_knows_the_labels():
    x, _, truth = problem(3)
    noise = np.random.default_rng(1).normal(size=x.shape)
    weights = ridge.learn_weights(np.stack([cosine_similarity(noise), cosine_similarity(x)]).astype("f4"), truth)
    assert weights[1] > 0.9 and weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("classifier", ["ridge", "one-vs-rest", "one-vs-one"])
def test_tuning_is_not_fooled_by_repeats(classifier):
    random = np.random.default_rng(0)
    x, groups = np.tile(random.normal(size=(60, 200)), (3, 1)), np.tile(np.arange(60), 3)
    truth = np.eye(2, dtype=bool)[groups % 2]
    fooled, honest = (
        Tuner(OneLabel(truth), OneLabel(truth[:0]), given, classifier, 3).trial(cosine_similarity(x), 10).score
        for given in (np.arange(180), groups)
    )
    assert fooled > 0.9 and honest < 0.7


def test_tuning_picks_the_width_that_validates_best():
    x, _, truth = problem(3)
    distances = ((x[:, None] - x[:80]) ** 2).sum(axis=2)
    tuner = Tuner(OneLabel(truth[:80]), OneLabel(truth[80:]), np.arange(80), "one-vs-rest", 3)
    assert tuner.choose(distances, [1e-3, 20], [1])[0] == 20


def test_calibration_finds_the_true_sharpness():
    random = np.random.default_rng(0)
    scores = random.normal(size=(5000, 3))
    truth = np.eye(3, dtype=bool)[(3 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)]
    assert calibrate(truth, scores, np.zeros(3)).sharpness == pytest.approx(3, rel=0.06)


def test_a_few_right_answers_do_not_earn_certainty():
    truth = np.eye(2, dtype=bool)[[0, 0, 1, 1]]
    scores = calibrate(truth, 1.0 * truth, np.zeros(2)).apply(1.0 * truth)
    assert softmax(scores).max() == pytest.approx(5 / 6, abs=0.01)


def test_scores():
    x, y, truth = problem(4)
    assert OneLabel(truth).score(x[:, :4]) == pytest.approx(balanced_accuracy_score(y, x[:, :4].argmax(axis=1)))
    present = np.array([[1, 1, 1, 0, 1, 0, 0, 0]], bool).T
    assert metrics.equal_error_accuracies(present, -np.arange(8.0)[:, None]) == pytest.approx([0.75])


def test_intervals_cover_the_truth_95_times_in_100():
    random, y = np.random.default_rng(0), np.repeat([0, 1], [300, 60])
    truth, covered = np.eye(2, dtype=bool)[y], []
    for _ in range(400):
        luck = random.random(360)
        a, b = (1.0 * np.eye(2)[np.where(luck < skill, y, 1 - y)] for skill in (0.8, 0.6))
        (weights, pull_a), (_, pull_b) = (OneLabel(truth).influences(scores) for scores in (a, b))
        score, gain = OneLabel(truth).score(a), OneLabel(truth).score(a) - OneLabel(truth).score(b)
        low, high = intervals.score_interval(score, weights, np.arange(360))
        least, most = intervals.gain_interval(gain, pull_a - pull_b, np.arange(360))
        covered.append((low < 0.8 < high, least < 0.2 < most))
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.03)
