"""`workbench sample`."""

import math
from typing import Annotated

import typer

from workbench.api.sample import generate_sample
from workbench.cli.common import new_app, with_database
from workbench.cli.terminal import say
from workbench.errors import UsageError
from workbench.store.database import Database

app = new_app()


@app.command()
@with_database
def sample(
    database: Database,
    scale: Annotated[float, typer.Option(min=0.1, max=5000, help="The size: 1 is a town of 2,000 people.")] = 1,
    random_seed: Annotated[int, typer.Option(min=0, help="Fixes every random draw.")] = 0,
) -> None:
    """Write a synthetic world with planted effects to a new file."""
    if math.isnan(scale):
        raise UsageError("--scale takes a number from 0.1 to 5,000, not nan.")
    generate_sample(database, scale, random_seed)
    say(f"Wrote a synthetic world to {database.path}. See what it holds with `workbench status`.")
