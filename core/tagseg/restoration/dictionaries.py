"""The dictionaries as scikit-learn transformers. Rows are samples, and nothing is centred for you."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from tagseg.arrays import Flags, Floats
from tagseg.parallel import one_blas_thread
from tagseg.progress import Progress, chunks, silent
from tagseg.solvers.ksvd import ksvd, orthogonal_pursuit
from tagseg.solvers.multilevel import learn_multilevel, multilevel_pursuit

_CHUNK = 2048


class Dictionary(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    error: float
    random_state: int | None
    atoms_: Floats
    """(levels, members, atoms, features). K-SVD has one level of one member."""

    def fit(self, X: ArrayLike, y: object = None, *, progress: Progress = silent) -> Self:
        samples = validate_data(self, X, dtype=np.float32)
        with one_blas_thread():  # on a busy machine, threads stall the thousands of small products
            self.atoms_ = self._learn(samples, np.random.default_rng(self.random_state), progress)
        return self

    @property
    def components_(self) -> Floats:
        """Every atom, in rows."""
        return self.atoms_.reshape(-1, self.atoms_.shape[-1])

    def transform(self, X: ArrayLike) -> Floats:
        """The codes: (samples, components)."""
        check_is_fitted(self)
        samples = validate_data(self, X, dtype=np.float32, reset=False)
        return np.asarray(self._pursue(samples, error=self.error).toarray())

    def inverse_transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(np.asarray(X) @ self.components_)

    def recover(
        self,
        measured: Floats,
        *,
        projection: Floats | None = None,
        known: Flags | None = None,
        error: float = 0.0,
        progress: Progress = silent,
    ) -> Floats:
        """Estimate samples from noisy copies, from `samples @ projection.T`, or from their `known` entries.

        `error` is the energy of the noise in a row. From `known` entries, an estimate lacks its mean.
        """
        check_is_fitted(self)
        estimates = np.empty((len(measured), self.components_.shape[1]), np.float32)
        for rows in chunks(progress, "Restoring", len(measured), _CHUNK):
            seen = None if known is None else known[rows]
            codes = self._pursue(measured[rows], projection=projection, known=seen, error=error)
            estimates[rows] = codes @ self.components_
        return estimates

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _learn(self, samples: Floats, rng: np.random.Generator, progress: Progress) -> Floats:
        raise NotImplementedError

    def _pursue(self, measured: Floats, **options: Any) -> csr_array:
        raise NotImplementedError


class MultilevelDictionary(Dictionary):
    """Robust by default; `members=1, share=1` is the plain form. See `tagseg.solvers.multilevel`."""

    def __init__(
        self,
        *,
        levels: int = 16,
        atoms: int = 16,
        members: int = 10,
        share: float = 0.25,
        error: float = 0.0,
        max_rounds: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.levels = levels
        self.atoms = atoms
        self.members = members
        self.share = share
        self.error = error
        self.max_rounds = max_rounds
        self.random_state = random_state

    def _learn(self, samples: Floats, rng: np.random.Generator, progress: Progress) -> Floats:
        options = self.get_params()
        del options["random_state"]
        return learn_multilevel(samples, rng=rng, progress=progress, **options).atoms

    def _pursue(self, measured: Floats, **options: Any) -> csr_array:
        return multilevel_pursuit(self.atoms_, measured, **options)


class KSVD(Dictionary):
    """`sparsity` holds while learning, and afterwards too unless there is a `pursuit_sparsity`."""

    def __init__(
        self,
        *,
        atoms: int = 256,
        sparsity: int = 4,
        pursuit_sparsity: int | None = None,
        error: float = 0.0,
        rounds: int = 10,
        random_state: int | None = 0,
    ) -> None:
        self.atoms = atoms
        self.sparsity = sparsity
        self.pursuit_sparsity = pursuit_sparsity
        self.error = error
        self.rounds = rounds
        self.random_state = random_state

    def _learn(self, samples: Floats, rng: np.random.Generator, progress: Progress) -> Floats:
        options: dict[str, Any] = {"sparsity": self.sparsity, "error": self.error, "rounds": self.rounds}
        return ksvd(samples, self.atoms, rng=rng, progress=progress, **options).atoms[None, None]

    def _pursue(self, measured: Floats, **options: Any) -> csr_array:
        sparsity = self.pursuit_sparsity or self.sparsity
        return orthogonal_pursuit(self.components_, measured, sparsity=sparsity, **options)
