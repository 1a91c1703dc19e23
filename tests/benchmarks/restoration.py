"""Recovery, denoising and filling in on the classic grey pictures, beside plain baselines.

python -m tests.benchmarks.restoration [recovery|pursuit|denoising|filling ...]
"""

import sys
from functools import cache, partial
from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.restoration import denoise_nl_means, denoise_tv_chambolle, inpaint_biharmonic
from sklearn.linear_model import orthogonal_mp_gram

from tagseg import read_image
from tagseg.arrays import unit
from tagseg.errors import stop
from tagseg.images import Picture
from tagseg.parallel import one_blas_thread
from tagseg.progress import silent
from tagseg.restoration import patches, recovery
from tagseg.restoration.dictionaries import KSVD
from tagseg.restoration.library import read_lessons
from tagseg.restoration.recipe import Recipe
from tagseg.restoration.restorer import Restorer, Study, untrained
from tests.benchmarks.report import images, print_table, timed

METHODS = {"robust": "Robust multilevel", "multilevel": "Multilevel", "ksvd": "K-SVD"}
PUBLISHED = {"robust": 32.58, "ksvd": 30.45}
CONDITIONS = [
    Recipe("recover", projection=kind, snr=snr) for kind in ("random", "optimised") for snr in (15, 25)
]
# (atoms, sparsity while learning), and sparsity while recovering
KSVD_GRID = [(64, 4), (128, 2), (256, 4)], (2, 3, 6, 10)


@cache
def pictures():
    """Some of the files hold their grey as three equal colours."""
    return [np.atleast_3d(read_image(path).pixels)[..., 0] for path in images("restoration")]


@cache
def others():
    """For each picture, the patches of the other six."""
    lessons = read_lessons(images("restoration"), progress=silent, skip=stop)
    return [np.concatenate([each.patches for each in lessons if each is not own]) for own in lessons]


@cache
def dictionaries(method):
    return [untrained(Recipe("recover", method)).fit(samples) for samples in others()]


def mean_psnr(results):
    return np.mean([recovery.psnr(truth, found) for truth, found in zip(pictures(), results, strict=True)])


def row(name, work, cases):
    """`work(case)` restores every picture."""
    outcomes = [timed(partial(work, case)) for case in cases]
    seconds = np.mean([seconds for _, seconds in outcomes]) / len(pictures())
    return [name, *(f"{mean_psnr(results):.2f}" for results, _ in outcomes), f"{seconds:.3f}"]


def recovered(learned, method, condition, sparsity=None):
    recipe = Recipe(**vars(condition) | {"method": method})
    if method == "ksvd":
        for each in learned:
            each.pursuit_sparsity = sparsity or untrained(recipe).pursuit_sparsity
    studies = (Study(each, np.zeros(0)) for each in learned)
    return [
        Restorer(recipe).apply(study, Picture(truth)).picture.pixels
        for study, truth in zip(studies, pictures(), strict=True)
    ]


def linear_estimates(condition):
    """Least mean squared error, from the training patches' covariance. Its optimised projection is PCA's."""
    for samples, truth in zip(others(), pictures(), strict=True):
        covariance = np.cov(samples.T) * truth.var()  # lessons are scaled to the spread of their picture
        projection = recovery.projection_for(condition, samples)
        projection = unit(projection) if condition.projection == "optimised" else projection

        def decode(measured, error, seen=projection @ covariance, projection=projection):
            noise = error / len(projection) * np.eye(len(projection))
            return measured @ np.linalg.solve(seen @ projection.T + noise, seen)

        out = np.empty_like(truth)
        recovery.recover(truth[..., None], projection, condition.snr, decode, out[..., None], silent)
        yield out


def recovery_rows():
    for method, name in METHODS.items():
        work = partial(recovered, dictionaries(method), method)
        work(CONDITIONS[0])  # compiles
        yield [*row(name, work, CONDITIONS), PUBLISHED.get(method, "")]
    grid = [[KSVD(atoms=k, sparsity=s).fit(each) for each in others()] for k, s in KSVD_GRID[0]]
    best = (
        max(mean_psnr(recovered(learned, "ksvd", each, s)) for learned, s in product(grid, KSVD_GRID[1]))
        for each in CONDITIONS
    )
    yield ["K-SVD, the best of 12 settings on these very pictures", *(f"{each:.2f}" for each in best), "", ""]
    yield [
        *row("Linear estimate (PCA, if optimised)", lambda each: list(linear_estimates(each)), CONDITIONS),
        "",
    ]
    default = Restorer(CONDITIONS[0]).study(Picture(pictures()[0])).dictionary
    work = partial(recovered, [default] * len(pictures()), "robust")
    yield [*row("Robust multilevel, learned from generated pictures", work, CONDITIONS), ""]


def pursuit_rows():
    """From the same noisy measurements of every block to the blocks."""
    robust, ksvd = dictionaries("robust")[0], dictionaries("ksvd")[0]
    ksvd.pursuit_sparsity = untrained(Recipe("recover", "ksvd")).pursuit_sparsity
    projection = recovery.projection_for(CONDITIONS[0], ksvd.components_)
    blocks = np.concatenate([patches.patches_of(each.astype(np.float32), 8) for each in pictures()])
    measured = blocks @ projection.T
    variance = np.mean(measured**2) * 10 ** (-CONDITIONS[0].snr / 10)
    measured += np.random.default_rng(0).normal(0, variance**0.5, measured.shape)
    error, seen = variance * len(projection), (ksvd.components_ @ projection.T).astype(float)
    atoms = ksvd.components_ / np.linalg.norm(seen, axis=1, keepdims=True)
    gram, energies = unit(seen) @ unit(seen).T, (measured**2).sum(axis=1)

    def theirs(**stopping):
        return orthogonal_mp_gram(gram, unit(seen) @ measured.T, **stopping).T @ atoms

    works = {
        "Robust multilevel": partial(robust.recover, measured, projection=projection, error=error / 2),
        "K-SVD, our OMP": partial(ksvd.recover, measured, projection=projection, error=error),
        "K-SVD, scikit-learn's OMP, as many atoms": partial(theirs, n_nonzero_coefs=ksvd.pursuit_sparsity),
        "K-SVD, scikit-learn's OMP, to the noise level": partial(theirs, tol=error, norms_squared=energies),
    }
    seconds = {name: timed(work, 5)[1] for name, work in works.items()}
    for name, each in seconds.items():
        yield name, f"{1e6 * each / len(blocks):.1f}", f"{each / seconds['Robust multilevel']:.1f}"


def restored(recipe, damaged, mask=None):
    restorer, picture = Restorer(recipe), Picture(damaged)
    return restorer.apply(restorer.study(picture, mask), picture, mask).picture.pixels


def denoising_rows(levels):
    """Ours estimate the noise level. The baselines are told it."""
    rng = np.random.default_rng(0)
    noisy = {
        level: [np.rint(each + rng.normal(0, level, each.shape)).clip(0, 255) for each in pictures()]
        for level in levels
    }
    works = {
        name: lambda x, _, method=method: restored(Recipe("denoise", method), x.astype(np.uint8))
        for method, name in METHODS.items()
    } | {
        "Non-local means (scikit-image)": lambda x, s: denoise_nl_means(x, 5, 6, 0.6 * s, sigma=s),
        "Total variation (scikit-image)": lambda x, s: denoise_tv_chambolle(x, weight=0.7 * s),
        "Gaussian blur": lambda x, s: gaussian_filter(x, 0.4 + s / 50),
        "The noisy picture": lambda x, _: x,
    }
    for name, work in works.items():
        yield row(name, lambda level, work=work: [work(each, level) for each in noisy[level]], levels)


def holes():
    rows, columns = np.indices(pictures()[0].shape)
    chance = np.random.default_rng(0).random(rows.shape)
    return {
        "50% at random": chance < 0.5,
        "80% at random": chance < 0.8,
        "Scratches": ((columns + rows // 2) % 40 < 4) | (rows % 50 < 3),
        "13-pixel holes": (columns % 48 > 34) & (rows % 48 > 34),
    }


def filling_rows(masks):
    works = {name: partial(restored, Recipe("fill", method)) for method, name in METHODS.items()}
    works["Biharmonic (scikit-image)"] = lambda damaged, mask: 255 * inpaint_biharmonic(damaged, mask)
    for name, work in works.items():
        yield row(name, lambda mask, work=work: [work(each * ~mask, mask) for each in pictures()], masks)


def main():
    levels, masks, seconds = (10, 25), holes(), "Seconds a picture"
    tables = {
        "recovery": (
            "Recovery from 25% noisy measurements: mean PSNR, learning from the other six pictures",
            ["Method", *(f"{each.projection}, {each.snr} dB" for each in CONDITIONS), seconds, "Published"],
            recovery_rows(),
        ),
        "pursuit": (
            "Speed of recovery, on one thread",
            ["Pursuit", "Microseconds a block", "Times robust multilevel's"],
            pursuit_rows(),
        ),
        "denoising": (
            "Denoising: mean PSNR; times include learning",
            ["Method", *(f"Noise {each}" for each in levels), seconds],
            denoising_rows(levels),
        ),
        "filling": (
            "Filling in: mean PSNR; times include learning",
            ["Method", *masks, seconds],
            filling_rows(masks.values()),
        ),
    }
    with one_blas_thread():
        for name in sys.argv[1:] or tables:
            print_table(*tables[name])


if __name__ == "__main__":
    main()
