"""The methods on plain arrays, as scikit-learn estimators."""

from tagseg.recognition.bank_votes import BankVoteClassifier
from tagseg.recognition.compact_codes import CompactEmbedding, HammingClassifier
from tagseg.recognition.kernel_codes import KernelCodeClassifier
from tagseg.recognition.kernel_learning import KernelLearningClassifier
from tagseg.recognition.local_codes import LocalSparseCoder, SupervisedSparseCoder
from tagseg.recognition.local_distances import LocalDistanceClassifier
from tagseg.recognition.ridge import KernelRidgeClassifier
from tagseg.restoration.dictionaries import KSVD, MultilevelDictionary

__all__ = [
    "KSVD",
    "BankVoteClassifier",
    "CompactEmbedding",
    "HammingClassifier",
    "KernelCodeClassifier",
    "KernelLearningClassifier",
    "KernelRidgeClassifier",
    "LocalDistanceClassifier",
    "LocalSparseCoder",
    "MultilevelDictionary",
    "SupervisedSparseCoder",
]
