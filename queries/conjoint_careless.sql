-- Respondents whom the newest conjoint fit explains little better than guessing.
-- margin: how far from chance to certainty their root likelihood may reach (default: 0.25)
SELECT respondent_id, tasks, root_likelihood, chance, repeat_agreement
FROM latest.conjoint_respondents
WHERE root_likelihood < chance + $margin::DOUBLE * (1 - chance)
ORDER BY root_likelihood, respondent_id
