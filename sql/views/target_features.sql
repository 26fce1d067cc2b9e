-- What `workbench target` knows of each person at the end of a period. Choose the outcome with items := ['a', 'b'] or
-- category := 'c', and one of several networks with network := 'n'. Ties that formed later do not count.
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
-- days_since_first: Days since their first trip, which is a day with a purchase. From here on, all history counts.
-- days_since_trip: Days since their last trip. Null if they made none.
-- trips: Their trips.
-- trips_30: Those in the last 30 days.
-- trips_91: Those in the last 91 days.
-- trips_365: Those in the last 365 days.
-- days_since_adoption: Days since their last trip with a chosen item. Null if they made none.
-- adoption_trips: Their trips with a chosen item.
-- adoption_trips_30: Those in the last 30 days.
-- adoption_trips_91: Those in the last 91 days.
-- adoption_trips_365: Those in the last 365 days.
-- trips_in_season: Their trips in a period as long as this one, from a year before its end.
-- adoption_trips_in_season: Those with a chosen item.
-- total_purchases: All their transactions so far, returns aside.
-- total_spending: What they spent on those.
-- other_items: How many other items they have bought.
-- affinity: The log of how much more often than usual those items' buyers went on to adopt.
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
    coalesce(second_degree, 0) AS second_degree,
    days_since_first,
    days_since_trip,
    coalesce(trips, 0) AS trips,
    coalesce(trips_30, 0) AS trips_30,
    coalesce(trips_91, 0) AS trips_91,
    coalesce(trips_365, 0) AS trips_365,
    days_since_adoption,
    coalesce(adoption_trips, 0) AS adoption_trips,
    coalesce(adoption_trips_30, 0) AS adoption_trips_30,
    coalesce(adoption_trips_91, 0) AS adoption_trips_91,
    coalesce(adoption_trips_365, 0) AS adoption_trips_365,
    coalesce(trips_in_season, 0) AS trips_in_season,
    coalesce(adoption_trips_in_season, 0) AS adoption_trips_in_season,
    coalesce(total_purchases, 0) AS total_purchases,
    coalesce(total_spending, 0) AS total_spending,
    coalesce(other_items, 0) AS other_items,
    coalesce(affinity, 0) AS affinity
FROM store.people
SEMI JOIN store.known_people(until_date, store.chosen_network(network)) USING (person_key)
LEFT JOIN store.period_adopters(from_date, until_date, items, category) USING (person_key)
LEFT JOIN store.period_spending(from_date, until_date) USING (person_key)
LEFT JOIN store.purchase_history(from_date, until_date, items, category) USING (person_key)
LEFT JOIN store.item_affinity(until_date, items, category) USING (person_key)
LEFT JOIN store.contact_totals(until_date, store.chosen_network(network)) USING (person_key)
LEFT JOIN store.social_features(from_date, until_date, items, category, store.chosen_network(network))
    USING (person_key)
