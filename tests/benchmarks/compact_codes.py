"""Evolved binary codes on USPS, Hamming search, and retrieval by local sparse codes on `themes`."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, StandardScaler
from sklearn.random_projection import GaussianRandomProjection
from sklearn.svm import SVC, LinearSVC

from tagseg.arrays import unit
from tagseg.features.descriptors import describe_all
from tagseg.recognition.compact_codes import CompactEmbedding, HammingClassifier
from tagseg.recognition.local_codes import LocalSparseCoder, SupervisedSparseCoder
from tagseg.solvers.hamming import nearest_codes, pack
from tests.benchmarks.report import DATA, images, print_table, timed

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


def retrieval(queries, wanted, collection, labels):
    """Mean average precision, and precision among the first ten, in percent."""
    hits = labels[np.argsort(-unit(queries) @ unit(collection).T, axis=1, kind="stable")] == wanted[:, None]
    precision = hits.cumsum(axis=1) / np.arange(1, len(labels) + 1)
    return f"{100 * np.mean(precision.mean(axis=1, where=hits)):.1f}", f"{100 * precision[:, 9].mean():.1f}"


def themes(part):
    described = describe_all(images("themes", part), ["sub-images"])
    return described.arrays["sub-images"].astype(np.float32), np.array(
        [p.parent.name for p in described.paths]
    )


def theme_rows():
    (X, y), (new, truth) = themes("train"), themes("test")
    for name, origin in {"Cosine, mean of sub-images": 0, "Cosine, centred": X.mean(axis=(0, 1))}.items():
        yield name, *retrieval((new - origin).mean(axis=1), truth, (X - origin).mean(axis=1), y), ""
    coders = {
        "Local codes, distance to the atom": LocalSparseCoder("atom"),
        "Local codes, distance to the line": LocalSparseCoder("line"),
        "Local codes, error within 0.7": LocalSparseCoder(eps=0.7),
        "Supervised codes": SupervisedSparseCoder(),
    }
    for name, coder in coders.items():
        codes, seconds = timed(lambda coder=coder: coder.fit_transform(X, y))
        yield name, *retrieval(coder.transform(new), truth, codes, y), f"{seconds:.1f}"


def main():
    header = ["Code", "Nearest neighbour", "Alpha-weighted", "SVM", "Training, s"]
    print_table("USPS, 64 bits: test accuracy, % (no published figure is known)", header, usps_rows())
    print_table("The nearest 100 of a million 64-bit codes", ["Distance", "ms"], search_rows())
    header = ["Method", "Mean AP", "Precision at 10", "Learning and coding, s"]
    print_table("themes: retrieval by sub-images (no published figure is known)", header, theme_rows())


if __name__ == "__main__":
    main()
