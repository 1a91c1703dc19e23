"""The comparison of Ni, Phelps, Bouman and Bliss (2012): LP prototypes against other models of a class.

Each method models each class alone, from the same unit-length features, and a sample goes to the class
that scores it higher. In a pair of classes the first is the target: detection is the share of it that is
found, and rejection the share of the other that is not taken for it.

The authors' synthetic data, themes and settings are not known, so those here are ours. "Well", "under" and
"over" are read as the number of components: the right one, a quarter of it and four times it. For a theme,
the LP's count stands in for the right one.
"""

import itertools
import math
import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from tagseg.features import dct
from tagseg.images import read_image, to_rgb
from tagseg.solvers.prototypes import select_prototypes
from tests.benchmarks.group_lasso import group_lasso
from tests.benchmarks.report import images, print_table

RATE = 0.002
"""The LP's penalty per sample."""
KEEP = 0.95
"""Pruning drops a prototype that is this similar to one of the other class."""

PUBLISHED_SYNTHETIC = {
    "LP": (94.84, 92.04),
    "k-means": (89.84, 90.49),
    "GMM, cross-validated": (97.24, 92.51),
}
PUBLISHED_THEMES = {"LP": (87.32, 74.51), "the best GMM": (87.24, 76.76)}


class Filters:
    """Scores a sample by its best-correlated prototype."""

    def __init__(self, prototypes):
        self.means_ = prototypes

    def score_samples(self, samples):
        return (samples @ self.means_.T).max(axis=1)

    def pruned(self, rival):
        overlap = rival.score_samples(self.means_)
        return Filters(self.means_[(overlap < KEEP) | (overlap == overlap.min())])


class Centres(Filters):
    """Scores a sample by its nearest centre."""

    def score_samples(self, samples):
        return (2 * samples @ self.means_.T - (self.means_**2).sum(axis=1)).max(axis=1)


def fit_all(samples, clusters=None):
    """Every method's model of one class, whose number of `clusters` may be known."""
    similarity, penalty = samples @ samples.T, RATE * len(samples)
    chosen = select_prototypes(similarity, penalty).indices
    models = {"LP": Filters(samples[chosen])}
    # A row that serves an average cluster costs what it does in the LP.
    selector = group_lasso(similarity, penalty / math.sqrt(len(samples) / len(chosen)))
    models["Group lasso"] = Filters(samples[np.unique(selector.argmax(axis=0))])
    if clusters:
        models["LP, told the count"] = Filters(samples[with_count(similarity, penalty, clusters)])
    count = clusters or len(chosen)
    models["k-means"] = Centres(KMeans(count, n_init=3, random_state=0).fit(samples).cluster_centers_)
    for name, components in {"well": count, "under": math.ceil(count / 4), "over": 4 * count}.items():
        mixture = GaussianMixture(components, covariance_type="diag", random_state=0)
        models[f"GMM, {name}-initialised"] = mixture.fit(samples)
    choices = [
        {"covariance_type": ["diag"], "n_components": [2, 4, 6, 8, 12, 16]},
        {"covariance_type": ["full"], "n_components": [1, 2, 4]},
    ]
    search = GridSearchCV(GaussianMixture(random_state=0, tol=0.01), choices, cv=3)
    return models | {"GMM, cross-validated": search.fit(samples).best_estimator_}


def with_count(similarity, penalty, count):
    """The LP's choice at the first of a rising series of penalties that leaves at most `count`."""
    while len(chosen := select_prototypes(similarity, penalty).indices) > count:
        penalty *= 1.1
    return chosen


def compare(models, tests):
    """Yield (method, prototypes per class, detection, rejection) for every pair of classes.

    `tests` is (classes, items, votes, features): an item goes to the class that most of its votes go to.
    """

    def scores(model, items):
        return model.score_samples(items.reshape(-1, items.shape[-1])).reshape(items.shape[:-1])

    def outcome(target, other, target_scores, other_scores):
        share = (target_scores > other_scores).mean(axis=-1)
        found = (np.sign(share - 0.5).mean(axis=-1) + 1) / 2  # a tied vote counts half
        return (len(target.means_) + len(other.means_)) / 2, found[0], 1 - found[1]

    pairs = [list(pair) for pair in itertools.combinations(range(len(models)), 2)]
    for method in models[0]:
        table = np.array([scores(fitted[method], tests) for fitted in models])
        for pair in pairs:
            both = [models[index][method] for index in pair]
            yield method, *outcome(*both, *table[pair][:, pair])
            if method == "LP":
                both = both[0].pruned(both[1]), both[1].pruned(both[0])
                yield "LP, pruned", *outcome(*both, *(scores(model, tests[pair]) for model in both))


def synthetic(trials=10, clusters=6, dimensions=10, spread=0.6):
    """Two classes of round Gaussian clusters, whose centres are standard normal."""
    for rng in np.random.default_rng(0).spawn(trials):
        centres = rng.normal(size=(2, clusters, dimensions))[:, rng.integers(clusters, size=2300)]
        points = np.array([normalize(rng.normal(class_centres, spread)) for class_centres in centres])
        yield from compare([fit_all(train, clusters) for train in points[:, :300]], points[:, 300:, None])


def themes(train_patches=10, test_patches=75):
    """Every pair of Corel themes, from a few patches of each image."""
    rng = np.random.default_rng(0)

    def patches(path, count):
        blocks = dct.coefficients(to_rgb(read_image(path)), dct.BLOCK)
        return normalize(rng.choice(blocks.reshape(-1, blocks.shape[-1]), count, replace=False).astype(float))

    def by_theme(part, count):
        groups = itertools.groupby(images("themes", part), lambda path: path.parent)
        return np.array([[patches(path, count) for path in paths] for _, paths in groups])

    models = [fit_all(np.concatenate(theme)) for theme in by_theme("train", train_patches)]
    return compare(models, by_theme("test", test_patches))


def report(title, outcomes, published):
    by_method = {}
    for method, *figures in outcomes:
        by_method.setdefault(method, []).append(figures)
    rows = []
    for method, figures in by_method.items():
        size, detection, rejection = np.mean(figures, axis=0)
        rows.append((method, f"{size:.0f}", *rates(100 * detection, 100 * rejection)))
    rows += [(f"*Published: {method}*", "", *rates(*figures)) for method, figures in published.items()]
    header = ["Method", "Prototypes", "Detection", "Rejection", "False alarm", "Miss", "Correct"]
    print_table(title, header, rows)


def rates(detection, rejection):
    figures = detection, rejection, 100 - rejection, 100 - detection, (detection + rejection) / 2
    return [f"{figure:.1f}" for figure in figures]


def main():
    # The matrices are too small to gain from threads.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        report("Synthetic clusters: % of samples, over 10 trials", synthetic(), PUBLISHED_SYNTHETIC)
        report("Corel themes: % of images, over 45 pairs", themes(), PUBLISHED_THEMES)


if __name__ == "__main__":
    main()
