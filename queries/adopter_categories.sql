-- Rogers's adopter categories, with the share of contacts who had adopted first, from the newest run of diffusion.
SELECT category, count(*) AS people, round(avg(exposure), 3) AS mean_exposure
FROM latest.diffusion_people
GROUP BY category
ORDER BY list_position(['innovator', 'early_adopter', 'early_majority', 'late_majority', 'laggard'], category)
