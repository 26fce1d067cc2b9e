import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import log_softmax
from statsmodels.discrete.conditional_models import ConditionalLogit

from workbench.stats.convergence import effective_size, r_hat
from workbench.stats.hierarchical_logit.chain import Chain
from workbench.stats.hierarchical_logit.layout import by_respondent, lay_out
from workbench.stats.hierarchical_logit.model import SOFTNESS, Answers, Model, pooled_logit


def ragged(random, people, size):
    respondents = np.repeat(np.arange(people), random.integers(1, 12, people))
    sizes = random.integers(2, 7, len(respondents))
    is_chosen = np.concatenate([np.arange(each) == random.integers(each) for each in sizes])
    return Answers(random.normal(size=(sizes.sum(), size)), is_chosen, sizes, respondents, people)


@pytest.mark.parametrize("seed", range(8))
def test_the_vector_likelihood_and_gradient_are_the_plain_ones(seed):
    random = np.random.default_rng(seed)
    people, size = random.integers(1, 40), random.integers(1, 7)
    answers, is_positive = ragged(random, people, size), random.random(size) < 0.3
    data, places = lay_out(
        answers, Model(np.eye(size), size + 3, 30 * np.eye(size), is_positive, np.full(size, -1)), None
    )
    chain = Chain(data, people, random)
    chain.warm_up(2)

    def likelihood(position):
        partworths = np.where(is_positive, (position + np.sqrt(position**2 + SOFTNESS)) / 2, position)
        totals = np.zeros(people)
        for start, count, person in zip(answers.starts, answers.sizes, answers.respondents, strict=True):
            rows = slice(start, start + count)
            totals[person] += log_softmax(answers.design[rows] @ partworths[person])[answers.is_chosen[rows]].item()
        return totals

    position = by_respondent(chain.state.position, places).astype(float)
    assert np.allclose(chain.state.fit.ravel()[places], likelihood(position), atol=1e-4)
    slopes = [(likelihood(position + step) - likelihood(position - step)) / 2e-5 for step in 1e-5 * np.eye(size)]
    assert np.allclose(by_respondent(chain.state.slope, places), np.transpose(slopes), atol=1e-4)


def test_without_evidence_the_chain_gives_back_the_prior():
    # Two alike alternatives say nothing. Σ⁻¹ is then Wishart, and its factor's prior has E[1/a] = 2.5 / 1.5.
    # μ ~ N(0, 100Σ) has a variance of 100 once it is whitened.
    answers = Answers(np.zeros((4, 2)), np.arange(4) % 2 == 0, np.full(2, 2), np.arange(2), 2)
    model = Model(np.eye(2), 12, np.diag([3.0, 6.0]), np.zeros(2, bool), np.array([-1, 1]))
    chain = Chain(lay_out(answers, model, None)[0], 2, np.random.default_rng(0))
    chain.warm_up(25)
    precisions, means = [], []
    for _ in range(20_000):
        chain.sample(1, 10)
        precisions.append(np.diag(chain.state.precision).copy())
        means.append(chain.state.effects[0] @ chain.state.precision_root)
    assert np.mean(precisions, axis=0) == pytest.approx([12 / 3, 12 / 6 * 2.5 / 1.5], rel=0.05)
    assert np.var(means, axis=0) == pytest.approx([100, 100], rel=0.1)


def test_the_pooled_logit_is_statsmodels_conditional_logit():
    answers = ragged(np.random.default_rng(0), 40, 3)
    expected = ConditionalLogit(answers.is_chosen.astype(int), answers.design, groups=answers.row_tasks).fit(disp=0)
    model = Model(np.eye(3), 6, np.eye(3), np.zeros(3, bool), np.full(3, -1))
    assert pooled_logit(answers, model) == pytest.approx(expected.params, abs=2e-3)


@pytest.mark.parametrize("memory", [-0.3, 0, 0.5, 0.9])
def test_diagnostics_on_autoregressive_chains(memory):
    draws = lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=(4, 10_000, 1)), axis=1)
    assert effective_size(draws)[0] == pytest.approx(40_000 * (1 - memory) / (1 + memory), rel=0.12)
    assert r_hat(draws)[0] < 1.01
    draws[0] += draws.std()
    assert r_hat(draws)[0] > 1.08
