"""A simulated market, in place of the file's."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from workbench import words
from workbench.analyses.market.declaration import Options
from workbench.analyses.market.read import Market
from workbench.stats.arrays import random_stream
from workbench.stats.preferential_attachment.panel import Panel
from workbench.stats.preferential_attachment.simulation import draw_fitness, grow_market

# A simulated day is played in rounds, which brings it close to one adopter at a time.
_ROUNDS = 24


def simulated(options: Options) -> Market:
    """Each item enters with one adopter. Demand grows with the items on offer, so the first ones get no windfall."""
    random = random_stream(options.random_seed, "market")
    items, days = options.items, options.days
    openings = Panel(np.zeros((items, days), np.int64), np.arange(items) * days / items, 1)
    totals = random.multinomial(options.adoptions, np.arange(days) / np.arange(days).sum())
    fitness = draw_fitness(options.fitness, items, random)
    coefficients = np.tile([options.exponent, options.aging, options.aging_power], (items, 1))
    panel, alike = grow_market(openings, totals, coefficients, fitness, random, _ROUNDS, options.homophily)
    origin = words.with_minus(f"This is a simulated market of {items:,} items with an exponent of {options.exponent:g}")
    if options.homophily != 1:
        origin += f", where {alike:.0%} of choices went to an item of the adopter's own kind"
    item_ids = pl.Series([f"simulated {number}" for number in range(1, items + 1)])
    return Market(item_ids, csr_array(panel.choices), panel.births, panel, days - days // 4, [origin + "."], fitness)
