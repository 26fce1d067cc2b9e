-- The expected adopting contacts of someone in each block of a stochastic block model, given a list of the blocks'
-- adoption rates and the expected contacts within and between blocks.
CREATE MACRO block_exposures(rates, d_within, d_between) AS
list_transform(
    rates::DOUBLE[],
    lambda rate: rate * d_within + (list_sum(rates::DOUBLE[]) - rate) * d_between / (len(rates) - 1)
)
