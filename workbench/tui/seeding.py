"""The policies of a `seed` run under each cost, with the chosen one's curve and seeds."""

from functools import partial
from itertools import groupby
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalGroup
from textual.content import Content
from textual.widgets import Static

from workbench.browse.plans import Plan, read_plan
from workbench.browse.seeding import Comparison, Standing, comparison_of, seed_runs
from workbench.render.chart_points import tick_label
from workbench.store.runs import Run
from workbench.tui.browser import Browser
from workbench.tui.charts import Charts
from workbench.tui.grid.table import Table
from workbench.tui.panes import Notice
from workbench.tui.seeding_settings import Settings
from workbench.tui.text import fit, line, run_title, verdict_of
from workbench.words import p_value, printable

_NO_RUN = "No seeding policies have been compared on this file yet.\n\nPress `r` to fill in the form for `seed`."
_NO_SEEDS = "This run drew respondents onto the network at random, so it names nobody. Rerun it with `--assign id`."


class Seeding(Browser[Standing]):
    """Follows the newest run of `seed`, until a setting is changed."""

    HELP = (
        "The policies under each cost, ranked by adopters per unit spent: 1 is best. Choose one to see its adoption "
        "curve and its seeds. Changing a setting runs `seed` again and stores the run, unless a fresh one is stored."
    )
    HINTS_LEAD = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "what_if", "What if", tooltip="Open these seeds on the map, to see them spread and change them"),
        Binding("o", "change('product')", "Product", tooltip="Change the product"),
        Binding("c", "change('cost')", "Cost", tooltip="Change the cost"),
        Binding("percent_sign", "change('seed_share')", "Share", tooltip="Change the share of people to seed"),
        Binding("n", "change('network')", "Network", tooltip="Change the network"),
        Binding("r", "form", "Form", tooltip="Change anything else, in the form"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.comparison: Comparison | None = None
        self.charts, self.seeds, self.settings = Charts(), Table(), Settings(self._follow)
        self._notice, self._figures = Notice(), Static(classes="caption")
        self._verdict = Static(id="verdict")
        self._newest: int | None = None
        # The run that is shown, or that is being read in order to be.
        self._followed: int | None = None

    def compose(self) -> ComposeResult:
        yield self._notice
        yield VerticalGroup(self.settings, self._verdict, id="heading")
        yield self._figures
        yield self.listing
        yield Container(self.charts, self.seeds, id="chosen")

    def reload(self) -> None:
        # Until there is a run to show, keys wait for one.
        group = "runs" if self.comparison else "keys"
        self.load(partial(seed_runs, self.bench.database), self._found, self.say, group=group)

    def display_entry(self, entry: Standing) -> None:
        assert self.comparison
        self.charts.show([self.comparison.chart(entry)])
        self.seeds.border_title = line(f"Seeds of {entry.policy}")
        self.seeds.show(self.comparison.seeds(entry)) if self.comparison.has_seeds else self.seeds.say(_NO_SEEDS)
        facts = [f"{tick_label(entry.adopters, 3)} adopters"]
        facts += [] if entry.spend is None else [f"spends {tick_label(entry.spend, 3)}"]
        facts += [] if entry.ratio_to_best is None else [f"{entry.ratio_to_best:.0%} of the best"]
        facts += [] if entry.p_value is None else [f"against the leader {p_value(entry.p_value)}"]
        self._figures.update(line(f"{entry.policy}: ", "bold") + line(", ".join(facts)))

    def enter_entry(self) -> None:
        self.screen.set_focus(self.seeds.grid)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "what_if":
            return self.comparison is not None and self.comparison.has_seeds
        return self.comparison is not None if action == "change" else super().check_action(action, parameters)

    def action_change(self, name: str) -> None:
        self.settings.ask(name)

    def action_what_if(self) -> None:
        assert self.comparison and self.chosen
        standing, (network, product) = self.entries[self.chosen], self.comparison.cases[0]
        where = self.comparison.run, network, product, standing.policy, standing.cost
        self.load(partial(read_plan, self.bench.database, *where), self._open_plan, group="keys")

    def _open_plan(self, plan: Plan) -> None:
        async def go() -> None:
            (await self.bench.action_pane("Network")).open_plan(plan)

        self.bench.run_worker(go, group="keys")  # type: ignore[arg-type]

    def action_form(self) -> None:
        run = self.comparison and self.comparison.run
        self.bench.call_later(self.bench.open_form, "seed", run)

    def _found(self, runs: list[Run]) -> None:
        self.settings.stored = runs
        if not runs:
            self.comparison = None
            self.say(_NO_RUN)
            return
        shown = self._followed if runs[0].run_id == self._newest else None
        self._newest = runs[0].run_id
        self._follow(next((run for run in runs if run.run_id == shown), runs[0]))

    def _follow(self, run: Run) -> None:
        self._followed = run.run_id
        group = "load" if self.comparison else "keys"
        self.load(partial(comparison_of, self.bench.database, run), self._show, self.say, group=group)

    def _show(self, comparison: Comparison) -> None:
        self.unsay()
        if comparison == self.comparison:
            return
        self.comparison = comparison
        self.refresh_bindings()
        self.settings.show(comparison.run, (each.cost for each in comparison.standings))
        self._verdict.update(verdict_of(comparison.run))
        self.listing.border_title = run_title(comparison.run)
        self.listing.border_subtitle = "stale" if comparison.run.is_stale else ""
        groups: list[Any] = []
        for cost, members in groupby(comparison.standings, lambda each: each.cost):
            title = f"{fit(printable(cost) + ' cost', 22)}rank adopt  spend"
            groups.append((title, [(repr((cost, each.policy)), _label(each), each) for each in members]))
        self.fill(groups)


def _label(standing: Standing) -> Content:
    return Content.assemble(
        f" {fit(printable(standing.policy), 21)}",
        (f"{standing.mean_rank:4.1f}", "bold"),
        f"{tick_label(standing.adopters, 3):>6}",
        ("" if standing.spend is None else f"{tick_label(round(standing.spend, 3), 3):>7}", "dim"),
    )
