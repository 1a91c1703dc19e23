"""Kernel combinations on two UCI tables, with one Gaussian kernel a column."""

import numpy as np
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tagseg.recognition.kernel_codes import KernelCodeClassifier
from tagseg.recognition.kernel_learning import KernelLearningClassifier
from tests.benchmarks.report import DATA, print_table

TABLES = ("ionosphere", "sonar")
SPLITS = ShuffleSplit(20, test_size=0.3, random_state=0)
METHODS = {
    "Average": KernelLearningClassifier("average"),
    "Product": KernelLearningClassifier("product"),
    "l1-MKL (SimpleMKL)": KernelLearningClassifier("simple"),
    "l2-MKL": KernelLearningClassifier("lp"),
    "Hybrid l1-MKL": KernelLearningClassifier("hybrid"),
    "PKL": KernelLearningClassifier("pkl"),
    "PKL, C = 1 and gamma = 2": KernelLearningClassifier("pkl", C=1, gamma=2),  # as in the authors' library
    "MKSR": KernelCodeClassifier(),
    "Linear SVM": SVC(kernel="linear"),
    "Nearest neighbour": KNeighborsClassifier(1),
}
PUBLISHED = {
    "l1-MKL (SimpleMKL)": ("89.0 ± 2.1", "83.8 ± 3.8"),
    **{name: ("94.2 ± 1.4", "86.2 ± 4.5") for name in METHODS if "PKL" in name},
}


def table(name):
    path = DATA / "vectors" / f"{name}.csv"
    if not path.is_file():
        raise SystemExit(f"{path}: is missing. This benchmark needs the data in ../shared/data.")
    cells = np.loadtxt(path, str, delimiter=",")
    return cells[:, :-1].astype(float), cells[:, -1]


def accuracy(method, X, y):
    scores = 100 * cross_val_score(make_pipeline(StandardScaler(), method), X, y, cv=SPLITS)
    return f"{scores.mean():.1f} ± {scores.std(ddof=1):.1f}"


def rows():
    tables = [table(name) for name in TABLES]
    for name, method in METHODS.items():
        pairs = zip(tables, PUBLISHED.get(name, ("", "")), strict=True)
        yield name, *(cell for data, published in pairs for cell in (accuracy(method, *data), published))


def main():
    header = ["Method", "Ionosphere", "Published", "Sonar", "Published"]
    print_table("Kernel combinations: accuracy (%) over 20 random 70/30 splits", header, rows())


if __name__ == "__main__":
    main()
