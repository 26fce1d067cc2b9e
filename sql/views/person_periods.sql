-- A row for each person, item and period before which they had not adopted it: the table that `diffusion` fits.
-- person_id: A member of the network, or someone from an import of people.
-- item_id: The item. Its first period with an adoption only supplies exposure, and has no rows.
-- period_on: The period's first day. Periods are the whole days, weeks, months, quarters or years from from_date on.
-- adopts: Whether the person adopted in the period.
-- contacts: Their contacts when it began, by ties of positive weight.
-- adopting_contacts: Those who had adopted by then.
-- exposure: Their share, or 0 without contacts.
CREATE MACRO person_periods(from_date, until_date, items := NULL, category := NULL, network := NULL, period := 'month')
AS TABLE
WITH numbered AS (
    SELECT
        (from_date::DATE + period_length(period) * step::INTEGER)::DATE AS period_on,
        (from_date::DATE + period_length(period) * (step::INTEGER + 1))::DATE AS ends_on
    -- Open ends would make periods without end, so the days stop with the log's last year.
    FROM (SELECT least(until_date::DATE, max(day) + 366) - from_date::DATE AS days FROM store.daily_transactions),
        range(days) AS steps (step)
    WHERE CASE
        WHEN period IN ('day', 'week', 'month', 'quarter', 'year') THEN true
        ELSE error('The period is day, week, month, quarter or year.')
    END
),
periods AS (FROM numbered WHERE ends_on <= until_date::DATE),
population AS (
    SELECT person_key FROM store.listed_people
    UNION
    SELECT person_key FROM store.members WHERE network_key = store.chosen_network(network)
),
adopted AS (
    FROM store.adoptions
    SEMI JOIN store.chosen_items(items, category) USING (item_key)
    SEMI JOIN population USING (person_key)
),
ties AS (
    SELECT person_key, contact_key, coalesce(formed_at, '-infinity'::TIMESTAMP) AS formed_at
    FROM store.contacts WHERE network_key = store.chosen_network(network) AND weight > 0
),
-- Running counts by day, so that a hub's ties are not joined to every period.
tied AS (
    SELECT person_key, day, sum(count(*)) OVER (PARTITION BY person_key ORDER BY day) AS total
    FROM (SELECT person_key, formed_at::DATE AS day FROM ties) GROUP BY person_key, day
),
exposures AS (
    SELECT ties.person_key, item_key, greatest(formed_at, adopted_at)::DATE AS day
    FROM ties JOIN adopted ON adopted.person_key = ties.contact_key
),
exposed AS (
    SELECT person_key, item_key, day, sum(count(*)) OVER (PARTITION BY person_key, item_key ORDER BY day) AS total
    FROM exposures GROUP BY person_key, item_key, day
),
at_risk AS (
    SELECT person_key, item_key, period_on, coalesce(adopted_at < ends_on, false) AS adopts
    FROM (SELECT item_key, min(adopted_at) AS first_at FROM adopted GROUP BY item_key)
    JOIN periods ON first_at < period_on
    CROSS JOIN population
    LEFT JOIN adopted USING (person_key, item_key)
    WHERE coalesce(adopted_at >= period_on, true)
)
SELECT
    people.person_id,
    known.item_id,
    period_on,
    adopts,
    coalesce(tied.total, 0)::INTEGER AS contacts,
    coalesce(exposed.total, 0)::INTEGER AS adopting_contacts,
    coalesce(exposed.total / tied.total, 0) AS exposure
FROM at_risk
ASOF LEFT JOIN tied ON tied.person_key = at_risk.person_key AND tied.day < at_risk.period_on
ASOF LEFT JOIN exposed
    ON exposed.person_key = at_risk.person_key AND exposed.item_key = at_risk.item_key
    AND exposed.day < at_risk.period_on
JOIN store.people AS people ON people.person_key = at_risk.person_key
JOIN store.items AS known ON known.item_key = at_risk.item_key
