-- How many places a cohort's top percent has. It is worked in decimals, since a float can land just above a whole number.
CREATE MACRO store.top_of_cohort(size, top_percent) AS ceil(size * top_percent::DECIMAL(9, 6) * 0.01)
