"""Half a year of calls between friends. Planted: travellers, who call from far antennas but tell nothing of hits."""

from datetime import datetime

import numpy as np
import polars as pl

from workbench.sample.world import Dataset, World, numbered_ids

START = datetime(2023, 1, 1)
DAYS = 181
# The antennas stand on a square grid, one for each neighbourhood, about 2 km apart.
_CORNER = (47.0, 8.0)
_SPACING = (0.018, 0.026)


def datasets(world: World) -> list[Dataset]:
    """Calls along the town's ties."""
    random = world.random("calls")
    one, other = world.ties
    talks = random.integers(len(one), size=round(1.6 * world.size))
    is_reversed = random.random(len(talks)) < 0.5
    callers = np.where(is_reversed, other[talks], one[talks])
    callees = np.where(is_reversed, one[talks], other[talks])
    minutes = random.integers((DAYS - 1) * 1440, size=len(talks))

    returned = random.random(len(talks)) < 0.7
    callers, callees = np.append(callers, callees[returned]), np.append(callees, callers[returned])
    minutes = np.append(minutes, minutes[returned] + random.integers(1, 1440, returned.sum()))

    count = int(world.neighbourhoods[-1]) + 1
    is_away = random.random(len(callers)) < random.beta(0.6, 2, world.size)[callers]
    antennas = np.where(is_away, random.integers(count, size=len(callers)), world.neighbourhoods[callers])
    rows, columns = np.divmod(antennas, int(np.ceil(count**0.5)))
    calls = pl.DataFrame(
        {
            "caller_id": world.person_ids[callers],
            "callee_id": world.person_ids[callees],
            "occurred_at": minutes,
            "antenna_id": numbered_ids("a", count)[antennas],
            "latitude": (_CORNER[0] + _SPACING[0] * rows).round(3),
            "longitude": (_CORNER[1] + _SPACING[1] * columns).round(3),
        }
    ).with_columns(occurred_at=START + pl.duration(minutes="occurred_at"))
    return [Dataset("calls", "calls", calls.sort("occurred_at", maintain_order=True))]
