import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from workbench.stats.randomisation import assign_within_blocks
from workbench.stats.spillover import randomisation_p_values
from workbench.stats.treatment_effects import Trial, average_effect


def lin_design(arms, blocks, covariates):
    """The treatment, and its interactions with the centred covariates and blocks."""
    terms = np.column_stack([covariates, np.eye(blocks.max() + 1)[blocks, 1:]])
    terms -= terms.mean(axis=0)
    return np.column_stack([arms, np.ones(len(arms)), terms, terms * arms[:, None]])


@given(st.integers(0, 1000), st.integers(1, 4), st.integers(0, 3))
def test_lins_estimator_and_hc2_match_statsmodels(seed, block_count, width):
    random = np.random.default_rng(seed)
    blocks = np.arange(120) % block_count
    arms = assign_within_blocks(blocks, np.array([0.3, 0.7]), random)
    covariates = random.normal(size=(120, width))
    outcome = covariates.sum(axis=1) * (1 + arms) + blocks * arms + random.normal(size=120) * (1 + arms)
    expected = sm.OLS(outcome, lin_design(arms, blocks, covariates)).fit(cov_type="HC2")
    found = average_effect(Trial(arms, blocks), 1, outcome, covariates)
    assert (found.estimate, found.standard_error) == pytest.approx((expected.params[0], expected.bse[0]))


@pytest.mark.parametrize("seed", range(4))
def test_cr2_and_its_degrees_of_freedom_match_their_definitions(seed):
    random = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(16), random.integers(2, 12, 16))
    blocks, arms = clusters % 2, clusters // 2 % 2
    covariates = random.normal(size=(len(clusters), seed % 3))
    outcome = random.normal(size=16)[clusters] + random.normal(size=len(clusters))

    design = lin_design(arms, blocks, covariates)
    solver = np.linalg.pinv(design)
    maker = np.eye(len(outcome)) - design @ solver
    columns = []
    for rows in (clusters == each for each in range(16)):
        values, vectors = np.linalg.eigh(maker[rows][:, rows])
        columns.append(maker[:, rows] @ (vectors / np.sqrt(values)) @ vectors.T @ solver[0, rows])
    products = np.array(columns) @ np.array(columns).T

    found = average_effect(Trial(arms, blocks, clusters), 1, outcome, covariates)
    assert found.estimate == pytest.approx(solver[0] @ outcome)
    assert found.standard_error == pytest.approx(np.linalg.norm(np.array(columns) @ outcome))
    assert found.freedom == pytest.approx(np.trace(products) ** 2 / (products**2).sum())


def test_pairs_get_the_paired_t_test():
    from scipy.stats import ttest_rel

    outcome = np.random.default_rng(0).normal(size=(15, 2))
    found = average_effect(Trial(np.arange(30) % 2, np.arange(30) // 2), 1, outcome.ravel())
    assert found.p_value == pytest.approx(ttest_rel(outcome[:, 1], outcome[:, 0]).pvalue)


def test_a_small_arm_without_an_event_is_no_evidence():
    arms, outcome = (np.arange(2000) >= 400).astype(int), np.zeros(2000)
    outcome[-9:] = 1
    found = average_effect(Trial(arms, np.zeros(2000, int)), 1, outcome)
    assert found.estimate / found.standard_error > 3 and found.p_value > 0.1


def test_every_block_has_its_shares_and_every_unit_the_same_chances():
    blocks, shares = np.repeat([0, 1, 2], [5, 7, 100]), np.array([0.2, 0.3, 0.5])
    random = np.random.default_rng(0)
    draws = np.array([assign_within_blocks(blocks, shares, random) for _ in range(2000)])
    for arm, share in enumerate(shares):
        assert (draws == arm).mean(axis=0) == pytest.approx(share, abs=0.04)
        for block, size in enumerate([5, 7, 100]):
            assert np.abs((draws[:, blocks == block] == arm).sum(axis=1) - share * size).max() < 1


def test_redraws_stay_within_blocks():
    # Only the first block's order matters, and 2 of its 6 orders are as extreme.
    weights, blocks = np.array([1.0, 1, -1, -1, 50, 50, 50]), np.array([0, 0, 0, 0, 1, 1, 1])
    arms = np.array([[1.0, 1, 0, 0, 1, 1, 0]]).T
    assert randomisation_p_values(
        np.array([2.0]), weights, arms, blocks, 5000, np.random.default_rng(0)
    ) == pytest.approx(1 / 3, abs=0.02)
