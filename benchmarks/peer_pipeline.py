"""The recipe `dense` from VLFeat, faiss and libsvm, in two processes: python -m benchmarks.peer_pipeline TABLE STEP

It does only what a score needs: no check of the files, no search for C, no model and no report.
"""

import csv
import multiprocessing
import os
import sys
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import faiss
import numpy as np
from tests import vlfeat

WORDS, SAMPLE = 1500, 100_000
ROWS = list(csv.DictReader(Path(sys.argv[1]).read_text().splitlines()))
TRAIN = np.array([row["split"] == "train" for row in ROWS])
COARSE, FINE = vlfeat.DenseSift(8, 8), vlfeat.DenseSift(8, int(sys.argv[2]))


def read(number):
    gray = cv2.imread(ROWS[number]["path"], cv2.IMREAD_GRAYSCALE)
    zoom = 300 / max(gray.shape)
    return gray if zoom >= 1 else cv2.resize(gray, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def sample(number):
    descriptors = COARSE(read(number))[1]
    return descriptors[np.random.default_rng(number).permutation(len(descriptors))[: SAMPLE // TRAIN.sum()]]


def encode(number):
    code = np.zeros(WORDS, np.float32)
    code[INDEX.search(FINE(read(number))[1], 1)[1]] = 1
    return code / np.linalg.norm(code)


def learn(patches, sender):
    """In a process of its own, because OpenMP's threads do not survive the fork that follows."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(2):
        (means := faiss.Kmeans(128, WORDS, niter=10)).train(patches)
    sender.send(means.centroids)


cv2.setNumThreads(1)
processes = multiprocessing.get_context("fork")
with processes.Pool(2) as pool:
    PATCHES = np.vstack(pool.map(sample, np.flatnonzero(TRAIN), 32))
receiver, sender = processes.Pipe()
processes.Process(target=learn, args=(PATCHES, sender)).start()
INDEX = faiss.IndexFlatL2(128)
INDEX.add(receiver.recv())
with processes.Pool(2) as pool:
    pending = pool.map_async(encode, range(len(ROWS)), 32)
    from sklearn.metrics import balanced_accuracy_score
    from sklearn.svm import SVC

    codes = np.array(pending.get())
labels, kernel = np.array([row["label"] for row in ROWS]), codes @ codes[TRAIN].T
machine = SVC(C=10, kernel="precomputed").fit(kernel[TRAIN], labels[TRAIN])
print(balanced_accuracy_score(labels[~TRAIN], machine.predict(kernel[~TRAIN])))
