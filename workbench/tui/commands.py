"""The help page and the command palette, both made from the keys in force."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, cast

from textual.app import SystemCommand
from textual.binding import Binding
from textual.command import Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from workbench.analyses import registry
from workbench.errors import WorkbenchError
from workbench.querying.catalog import list_catalog
from workbench.querying.named_queries import query_files
from workbench.querying.runs import list_runs
from workbench.store.database import Database
from workbench.tui.chrome import keys_in_force
from workbench.tui.dialogs import Page
from workbench.tui.text import line, prose, run_title
from workbench.tui.working import Bench, on_thread

_MOVING = "Arrows or `h` `j` `k` `l` move, `tab` goes to the next part, and `esc` goes back or leaves a text box."


def _all_keys(bench: Bench, screen: Screen[Any]) -> list[tuple[DOMNode, Binding]]:
    """With the application's own, even while a text box or a window takes their keys."""
    own = [each for each in bench.BINDINGS if isinstance(each, Binding) and each.description]
    return [*(each for each in keys_in_force(screen) if each[0] is not bench), *((bench, each) for each in own)]


def help_page(bench: Bench, about_pane: str) -> Page:
    """What the pane is for, and every key that works now."""
    lines = [] if bench.screen.is_modal else [prose(about_pane), Content("")]
    lines.append(prose(_MOVING))
    keys = _all_keys(bench, bench.screen)
    for title, is_global in (("Here", False), ("From any pane", True)):
        chosen = sorted((each for node, each in keys if (node is bench) == is_global), key=lambda each: not each.show)
        lines += [Content(""), line(title, "bold $text-secondary")] if chosen else []
        lines += [
            line(f"{bench.get_key_display(binding):>6}  ", "bold $text-accent")
            + (binding.tooltip or binding.description)
            for binding in chosen
        ]
    return Page("Help", Content("\n").join(lines))


def commands(bench: Bench, screen: Screen[Any]) -> Iterator[SystemCommand]:
    """The palette's entry for each key."""
    for node, binding in _all_keys(bench, screen):
        if binding.action != "command_palette":
            title = f"{binding.tooltip or binding.description}  ({bench.get_key_display(binding)})"
            yield SystemCommand(title, "", partial(bench.run_action, binding.action, node))


class Places(Provider):
    """Finds any analysis, table, view, named query or run."""

    async def startup(self) -> None:
        """Begin to list the places."""
        # Each key cancels the search in hand, and with it a startup that it waits for. So this must not wait.
        self._places = asyncio.create_task(on_thread(partial(_places, cast(Bench, self.app).database)))

    async def search(self, query: str) -> Hits:
        """The places whose titles match."""
        matcher = self.matcher(query)
        for title, pane, key in await asyncio.shield(self._places):
            if score := matcher.match(title):
                yield Hit(score, line(title), partial(cast(Bench, self.app).open_entry, pane, key), text=title)


def _places(database: Database) -> list[tuple[str, str, str]]:
    places = [(f"Run {each.command}", "Analyses", each.command) for each in registry.all_analyses()]
    # A busy or missing file leaves only the analyses.
    with suppress(WorkbenchError):
        places += [
            *((f"Open {each.name}", "Data", each.name) for each in list_catalog(database) if "macro" not in each.kind),
            *((f"Query {name}", "Data", f"query {name}") for name in query_files()),
            *((f"Result {run_title(run).plain}", "Results", str(run.run_id)) for run in list_runs(database)),
        ]
    return places
