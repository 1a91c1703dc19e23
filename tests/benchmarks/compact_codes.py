"""Evolved binary codes on USPS, and Hamming search."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, StandardScaler
from sklearn.random_projection import GaussianRandomProjection
from sklearn.svm import SVC, LinearSVC

from tagseg.recognition.compact_codes import CompactEmbedding, HammingClassifier
from tagseg.solvers.hamming import nearest_codes, pack
from tests.benchmarks.report import DATA, print_table, timed

CONVENTIONAL = {"population": 200, "generations": 50, "patience": 50, "pairs": 7291, "rebalance": False}
EVOLVED = {
    "Evolved, default": {},
    "Evolved, one batch": {"batches": 1},
    "Evolved, pixels as terminals": {"terminals": "features"},
    "Evolved, pixels, conventional settings": {"terminals": "features", **CONVENTIONAL},
}


def digits(part):
    path = DATA / "vectors" / f"usps_{part}.npz"
    if not path.is_file():
        raise SystemExit(f"{path}: is missing. This benchmark needs the data in ../shared/data.")
    with np.load(path) as stored:
        return stored["X"].reshape(len(stored["y"]), -1).astype(np.float32), stored["y"]


def usps_rows():
    (X, y), (new, truth) = digits("train"), digits("test")

    def fit(estimator, samples=X):
        return timed(lambda: estimator.fit(samples, y))

    def accuracy(classifier, samples=new):
        return f"{100 * classifier.score(samples, truth):.1f}"

    def on_bits(classifier, coder):
        return accuracy(classifier.fit(coder.transform(X), y), coder.transform(new))

    HammingClassifier(CompactEmbedding(2), weighted=True).fit(X[:99], y[:99]).predict(new[:1])  # compiles
    for name, options in EVOLVED.items():
        nearest, seconds = fit(HammingClassifier(CompactEmbedding(**options)))
        plain, weighted = (accuracy(nearest.set_params(weighted=flag)) for flag in (False, True))
        yield name, plain, weighted, on_bits(LinearSVC(C=0.01), nearest.embedding_), f"{seconds:.1f}"
    for name, project in {"PCA bits": PCA, "Random-projection bits": GaussianRandomProjection}.items():
        steps = StandardScaler(with_std=False), project(64, random_state=0), Binarizer()
        coder, seconds = fit(make_pipeline(*steps))
        nearest, linear = (on_bits(rule, coder) for rule in (KNeighborsClassifier(1), LinearSVC(C=0.01)))
        yield name, nearest, "", linear, f"{seconds:.1f}"
    linear, seconds = fit(LinearSVC(C=0.01))
    yield (
        "256 pixels, no code",
        accuracy(fit(KNeighborsClassifier(1))[0]),
        "",
        accuracy(linear),
        f"{seconds:.1f}",
    )
    kernel, seconds = fit(SVC(C=10))
    yield "256 pixels, Gaussian SVM", "", "", accuracy(kernel), f"{seconds:.1f}"


def search_rows():
    rng = np.random.default_rng(0)
    codes, query = rng.integers(2**64, size=(10**6, 1), dtype=np.uint64), pack(rng.random(64) < 0.5)
    for name, weights in {"Plain": None, "Alpha-weighted": rng.random(64)}.items():
        seconds = timed(lambda weights=weights: nearest_codes(query, codes, 100, weights=weights), 21)[1]
        yield name, f"{1000 * seconds:.1f}"


def main():
    header = ["Code", "Nearest neighbour", "Alpha-weighted", "SVM", "Training, s"]
    print_table("USPS, 64 bits: test accuracy, % (no published figure is known)", header, usps_rows())
    print_table("The nearest 100 of a million 64-bit codes", ["Distance", "ms"], search_rows())


if __name__ == "__main__":
    main()
