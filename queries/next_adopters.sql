-- The people likeliest to adopt in the next period, from the newest run of diffusion.
-- top: how many to list (default: 100)
SELECT person_id, item_id, round(chance, 4) AS chance, adopting_contacts, contacts
FROM latest.diffusion_people AS people
WHERE chance IS NOT NULL
ORDER BY people.chance DESC, person_id, item_id
LIMIT $top::INTEGER
