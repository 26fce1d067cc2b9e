-- What a two-stage campaign converts, by how many contacts of each adopter it reaches.
-- most: the most contacts that you could reach (default: 100)
SELECT contacts, rate, lift FROM latest.homophily_two_stage WHERE contacts <= $most::DOUBLE ORDER BY contacts
