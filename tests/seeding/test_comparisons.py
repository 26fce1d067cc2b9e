import numpy as np
import pytest
from scipy.stats import PermutationMethod, wilcoxon

from workbench.analyses.seed.ranking import mean_lead
from workbench.stats.hypothesis_tests import wilcoxon_p_value


@pytest.mark.parametrize("count", [2, 3, 5, 8, 20, 51, 400])
def test_the_signed_rank_test_is_scipys_with_ties_and_zeros(count):
    random = np.random.default_rng(count)
    for _ in range(5):
        differences = np.append(random.integers(-3, 5, count - 2) / 2, random.choice([-1, 1.5], 2))
        method = PermutationMethod() if count <= 13 else "asymptotic"
        expected = wilcoxon(differences, alternative="greater", method=method).pvalue
        assert wilcoxon_p_value(differences) == pytest.approx(expected)
    assert wilcoxon_p_value(np.zeros(count)) == 1


def test_the_signed_rank_test_is_exact_up_to_50():
    differences = np.random.default_rng(0).normal(0.3, size=50)
    expected = wilcoxon(differences, alternative="greater", method="exact").pvalue
    assert wilcoxon_p_value(differences) == pytest.approx(expected)


@pytest.mark.parametrize("trials", [5, 40])
def test_the_leads_interval_covers_a_planted_ratio(trials):
    random, hits = np.random.default_rng(trials), []
    for _ in range(1000):
        luck = random.gamma(8, 1, (trials, 1))
        adopters, spend = luck * random.gamma(20, [3, 1], (trials, 2)), random.gamma(30, [2, 1], (trials, 2))
        lead = mean_lead(adopters, spend, is_by_adopters=False)
        hits.append(lead.lower < 1.5 < lead.upper)
    assert 0.93 < np.mean(hits) < 0.97
