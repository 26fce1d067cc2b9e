"""The one visit to the file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.analyses.discover.columns import choose_item_columns
from workbench.analyses.discover.declaration import Options
from workbench.analyses.discover.settings import resolve_settings, variations
from workbench.analyses.discover.staging import Staging
from workbench.errors import DataError
from workbench.parallel import loading_meanwhile
from workbench.store.session import Session
from workbench.store.traits import trait_types

if TYPE_CHECKING:
    from workbench.analyses.discover.inputs import Inputs


def read(session: Session, options: Options) -> Inputs:
    with loading_meanwhile("workbench.analyses.discover.steps"):
        session.depend_on("people", "items")
        choose_item_columns(session, [*options.traits, *([] if options.by is None else [options.by])])
        [(first, last)] = session.rows("SELECT min(adopted_at), max(adopted_at) FROM store.adoptions")
        if first is None:
            raise DataError(
                "Every transaction is a return. Import purchases with `workbench import transactions FILE`."
            )
        settings = resolve_settings(options, first.date(), last.date())
        staging = Staging(session, options, settings)
    from workbench.analyses.discover.inputs import Inputs
    from workbench.analyses.discover.reader import Reader

    reader = Reader(staging)
    trial = reader.trial(settings)
    notes = list(reader.notes)
    if settings.train_from <= first.date():
        notes.append("Training starts with the log, so items that were already on sale count as new.")
    unused = [name for name in trait_types(session, "items") if name not in ("category", "released_on", options.by)]
    if unused and not options.traits:
        notes.append(f"If known at launch, columns of items such as {unused[0]!r} can join the model as traits.")
    return Inputs(
        reader.person_ids,
        reader.people_traits,
        staging.segments,
        reader.launches(),
        trial,
        reader.training(settings, settings.until),
        {name: reader.trial(each) for name, each in variations(settings).items()} if options.sweep else {},
        notes,
    )
