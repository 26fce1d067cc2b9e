-- How many members of each network have transactions: whether the ids of the two match.
WITH buyers AS (SELECT DISTINCT person_id FROM transactions)
SELECT
    network,
    count(*) AS members,
    count(buyers.person_id) AS with_transactions,
    with_transactions / count(*) AS share_of_members,
    with_transactions / nullif((SELECT count(*) FROM buyers), 0) AS share_of_buyers
FROM members
LEFT JOIN buyers ON buyers.person_id = members.person_id
GROUP BY network
ORDER BY network
