-- What `workbench target` knows of each person from one period. Choose the outcome with items := ['a', 'b'] or
-- category := 'c', and one of several networks with network := 'n'.
-- person_id: Everyone known before the period's end.
-- adoptions: Their transactions of the chosen items, returns aside.
-- purchases: Their transactions of any item, returns aside.
-- spending: What they spent on any item, net of returns.
-- contacts: How many people can influence them.
-- contact_weight: The sum of those ties' weights, without their signs.
-- adopting_contacts: How many of their contacts adopted.
-- adopting_weight: The sum of the weights of their ties to adopters.
-- recency: When a contact last adopted, from 0 at the period's start to 1 at its end; 0 if none did.
-- second_degree: The two-step paths from them to another adopter.
CREATE MACRO target_features(from_date, until_date, items := NULL, category := NULL, network := NULL) AS TABLE
SELECT
    person_id,
    coalesce(adoptions, 0) AS adoptions,
    coalesce(purchases, 0) AS purchases,
    coalesce(spending, 0) AS spending,
    coalesce(contacts, 0) AS contacts,
    coalesce(contact_weight, 0) AS contact_weight,
    coalesce(adopting_contacts, 0) AS adopting_contacts,
    coalesce(adopting_weight, 0) AS adopting_weight,
    coalesce(recency, 0) AS recency,
    coalesce(second_degree, 0) AS second_degree
FROM store.people
SEMI JOIN store.known_people(until_date, store.chosen_network(network)) USING (person_key)
LEFT JOIN store.period_adopters(from_date, until_date, items, category) USING (person_key)
LEFT JOIN store.period_spending(from_date, until_date) USING (person_key)
LEFT JOIN store.contact_totals(store.chosen_network(network)) USING (person_key)
LEFT JOIN store.social_features(from_date, until_date, items, category, store.chosen_network(network))
    USING (person_key)
