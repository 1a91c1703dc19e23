import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from tagseg.solvers.ridge import held_out_ridge, kernel_ridge


def test_each_group_gets_what_a_fit_without_it_would_say():
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(2, 60, 5)).astype(np.float32)
    weights, groups = rng.random(60) + 0.1, [slice(0, 1), slice(1, 25), slice(25, 60)]
    found = held_out_ridge(inputs, groups, weights=weights, ridge=0.05)(targets)
    design = np.column_stack([inputs, np.ones(60)])
    for group in groups:
        others = np.delete(np.arange(60), group)
        oracle = Ridge(0.05, fit_intercept=False)
        oracle.fit(design[others], targets[others], (weights / weights.sum())[others])
        np.testing.assert_allclose(found[group], oracle.predict(design[group]), atol=1e-4)


def test_kernel_ridge_is_ridge_regression_and_knows_its_held_out_predictions():
    rng = np.random.default_rng(0)
    inputs, targets, new = rng.normal(size=(14, 20)), rng.normal(size=(14, 3)) + 2, rng.normal(size=(4, 20))
    fit, oracle = kernel_ridge(inputs @ inputs.T, targets, ridge=0.7), Ridge(0.7)
    np.testing.assert_allclose(fit.predict(new @ inputs.T), oracle.fit(inputs, targets).predict(new))
    np.testing.assert_allclose(fit.held_out, cross_val_predict(oracle, inputs, targets, cv=LeaveOneOut()))
