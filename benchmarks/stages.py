"""Each stage beside its fastest peer, on one thread: python -m benchmarks.stages DATA"""

import os
import sys
from pathlib import Path

from benchmarks.measure import best_blas_kernel, header, race, row

best_blas_kernel()
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import faiss
import numpy as np
from sklearn.metrics.pairwise import additive_chi2_kernel
from tests import vlfeat

import salbow
from salbow.features.vocabulary import project
from salbow.learning import pooling
from salbow.learning.codebook import assign
from salbow.learning.fisher import Mixture, principal_axes
from salbow.learning.search import Index
from salbow.vision import descriptors, samplers

cv2.setNumThreads(1)
DATA = Path(sys.argv[1])
SCENES = [samplers.grey(salbow.read_image(p, 300)) for p in sorted(DATA.glob("scene15/*/*.jpg"))[::150]]
FLOWERS = [salbow.read_image(p, 500) for p in sorted(DATA.glob("flowers17/jpg/*.jpg"))[::170]]
RANDOM = np.random.default_rng(0)


def report(job, peer, ours, theirs, agreement, rounds=5):
    """`agreement` takes both answers, and returns whether they agree and the figure that says so."""
    (a, our_time, our_peak), (b, their_time, their_peak) = race(ours, theirs, rounds=rounds)
    agrees, figure = agreement(a, b)
    times = f"{1000 * our_time:.1f} / {1000 * their_time:.1f}"
    row(job, peer, f"**{their_time / our_time:.1f}x**", times, f"{our_peak:.0f} / {their_peak:.0f}", figure)
    if not agrees:
        sys.exit(f"{job}: the answers differ")


def cosine(a, b):
    a, b = np.atleast_2d(a).astype(float), np.atleast_2d(b)
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    mean = ((a * b).sum(axis=1)[lengths > 0] / lengths[lengths > 0]).mean()
    return mean > 0.995, f"cosine {mean:.4f}"


def sift(bin_size, step):
    peer = vlfeat.DenseSift(bin_size, step)

    def over_scenes(describe):
        for scene in SCENES:
            values = describe(scene)[1]
        return values

    report(
        f"dense SIFT, bin {bin_size}, step {step}",
        "VLFeat",
        lambda: over_scenes(lambda scene: salbow.dense_sift(scene, bin_size, step)),
        lambda: over_scenes(peer),
        cosine,
    )


def search(x, n_words, soft):
    words, x = x[RANDOM.choice(len(x), n_words, replace=False)], x[:12000]
    ours, theirs, floats = Index(words), faiss.IndexFlatL2(x.shape[1]), x.astype(np.float32)
    theirs.add(words.astype(np.float32))

    def agreement(a, b):
        same = (((x[:, None].astype(int) - words[a[0]]) ** 2).sum(axis=2) == b[0]).mean()
        return same > 0.999, f"{same:.1%} equal distances"

    job = f"{'5 nearest' if soft else 'nearest'} of {n_words} words, {x.shape[1]} values"
    report(
        job, "faiss", lambda: assign(ours, x, 1000 * soft), lambda: theirs.search(floats, 5 if soft else 1), agreement
    )


def k_means(x):
    floats = x.astype(np.float32)

    def theirs():
        (peer := faiss.Kmeans(128, 1500, niter=10)).train(floats)
        return peer.centroids

    def agreement(a, b):
        ratio = faiss.knn(floats, a, 1)[0].sum() / faiss.knn(floats, b, 1)[0].sum()
        return ratio < 1.01, f"inertia {ratio - 1:+.2%}"

    report("k-means, 1500 words", "faiss", lambda: salbow.Codebook(1500).fit(x).cluster_centers_, theirs, agreement, 2)


def fisher(x):
    axes, centres = principal_axes(x, 78), RANDOM.random((len(x), 2), np.float32)
    x = project(x, centres, axes, x.mean(axis=0, dtype=np.float32) @ axes)
    mixture, x, where = Mixture.fit(x, 256), x[:20000], pooling.cells(["1x1"], centres[:20000], None)
    report(
        "Fisher vector, 256 Gaussians, 80 values",
        "VLFeat",
        lambda: mixture.encode(x, *mixture.posteriors(x), where)[0],
        lambda: vlfeat.fisher(x, mixture.means, mixture.deviations**2, mixture.priors),
        cosine,
    )


def chi_square(x):
    index, counts = Index(x[RANDOM.choice(len(x), 4000, replace=False)]), []
    for path in sorted(DATA.glob("scene15/*/*.jpg"))[::4]:
        found, shares = assign(index, salbow.dense_sift(samplers.grey(salbow.read_image(path, 300)), 4, 6)[1], 1000)
        counts.append(np.bincount(found.ravel(), shares.ravel(), 4000) / len(found))
    a, b = np.array(counts[::2], np.float32), np.array(counts[1::2], np.float32)
    report(
        f"chi-square, two sets of histograms, {(a > 0).mean():.0%} filled",
        "scikit-learn",
        lambda: salbow.chi2_distances(a, b),
        lambda: additive_chi2_kernel(a, b) / -2,
        lambda p, q: (np.abs(p - q).max() < 1e-4, f"within {np.abs(p - q).max():.0e}"),
        2,
    )


def filtering():
    def front_end(picture, times=None):
        saliency = salbow.saliency_map(picture)
        return picture, saliency, salbow.estimate_lambda(picture, saliency), times

    def time_only(*_):
        return True, "another job: time only"

    given, detector = [front_end(picture, [300]) for picture in FLOWERS[:3]], cv2.SIFT_create()
    report(
        "diffusion to t = 300",
        "OpenCV",
        lambda: [salbow.diffuse(*arguments) for arguments in given],
        # With eight neighbours, an iteration advances t by 3 alpha, and alpha = 1/6 is the limit of stability.
        lambda: [cv2.ximgproc.anisotropicDiffusion(picture, 1 / 6, lam / 255 / 3, 600) for picture, _, lam, _ in given],
        time_only,
        2,
    )
    report(
        "saliency, lambda and diffusion to TM",
        "OpenCV's SIFT",
        lambda: [salbow.diffuse(*front_end(picture), tau=3) for picture in FLOWERS],
        lambda: [detector.detectAndCompute(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), None) for picture in FLOWERS],
        time_only,
        2,
    )


header("job", "peer", "speed-up", "ms: ours / peer", "MB: ours / peer", "agreement")
for size in (4, 8):
    for spacing in (2, 4, 6, 8):
        sift(size, spacing)
GREY = RANDOM.permutation(np.vstack([salbow.dense_sift(scene, 8, 4)[1] for scene in SCENES]))[:100_000]
COLOUR = np.vstack([descriptors.opponent_sift(samplers.grid(f, 4, 6)) for f in FLOWERS])
for patches in (GREY, COLOUR):
    for count in (1500, 4000):
        search(patches, count, soft=False)
        search(patches, count, soft=True)
k_means(GREY)
fisher(GREY)
chi_square(GREY)
filtering()
