-- What each person's contacts, and theirs, did in a period. Those with no adopter within two steps have no row.
CREATE MACRO store.social_features(from_date, until_date, items, category, chosen_key) AS TABLE
WITH first_step AS MATERIALIZED (
    SELECT person_key, count(*) AS adopting_contacts, sum(weight) AS adopting_weight, max(last_at) AS last_at
    FROM store.adopter_ties(from_date, until_date, items, category, chosen_key)
    GROUP BY person_key
),
-- Paths are counted, since distinct people two steps away would cost the square of a hub's degree.
second_step AS (
    SELECT ties.person_key, sum(first_step.adopting_contacts)::BIGINT AS paths, count(*) AS contacts_passed
    FROM store.contacts_before(until_date, chosen_key) AS ties
    JOIN first_step ON first_step.person_key = ties.contact_key
    GROUP BY ties.person_key
),
-- An adopter's paths back to themselves do not count: one per tie, or per mutual tie where ties are directed.
mutual AS (
    SELECT back.contact_key AS person_key, count(*) AS ties
    FROM store.contacts_before(until_date, chosen_key) AS onward
    JOIN (
        FROM store.adopter_ties(from_date, until_date, items, category, chosen_key)
        WHERE (SELECT is_directed FROM store.networks WHERE network_key = chosen_key)
    ) AS back ON onward.person_key = back.contact_key AND onward.contact_key = back.person_key
    GROUP BY back.contact_key
)
SELECT
    person_key,
    coalesce(adopting_contacts, 0) AS adopting_contacts,
    coalesce(adopting_weight, 0) AS adopting_weight,
    coalesce(
        epoch(first_step.last_at - from_date::TIMESTAMP) / epoch(until_date::TIMESTAMP - from_date::TIMESTAMP), 0
    ) AS recency,
    coalesce(paths, 0) - coalesce(
        CASE
            WHEN (SELECT is_directed FROM store.networks WHERE network_key = chosen_key) THEN mutual.ties
            WHEN own.adoptions > 0 THEN contacts_passed
        END, 0
    ) AS second_degree
FROM second_step
FULL JOIN first_step USING (person_key)
LEFT JOIN store.period_adopters(from_date, until_date, items, category) AS own USING (person_key)
LEFT JOIN mutual USING (person_key)
