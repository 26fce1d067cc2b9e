"""The settings above the seeding view, and recomputing when one is changed."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from textual.content import Content
from textual.widgets import Static

from workbench.analyses import registry
from workbench.browse.background import Job
from workbench.browse.seeding import changed_values
from workbench.browse.suggestions import parameter_values
from workbench.errors import WorkbenchError
from workbench.store.runs import Run
from workbench.tui.dialogs import Choice, Prompt
from workbench.tui.running import run_in_background
from workbench.tui.text import line
from workbench.tui.working import Part

_DEFAULT = "(the default)"


class Settings(Static, Part):
    """Calls `follow` with the run that has the new settings, once there is one."""

    def __init__(self, follow: Callable[[Run], None]) -> None:
        super().__init__()
        self.stored: list[Run] = []
        self._follow = follow
        self._values: dict[str, Any] = {}
        self._shown: Run | None = None
        self._job: Job[Any] | None = None

    def show(self, run: Run, costs: Iterable[str]) -> None:
        """Show the settings of this run."""
        self._shown, values = run, run.parameters
        size = next((name for name in ("budget", "count") if values.get(name) is not None), "seed_share")
        settings = {
            "product": ", ".join(values.get("product") or ["all"]),
            "cost": ", ".join(dict.fromkeys(costs)),
            size.replace("_", " "): f"{values[size] * 100:g}%" if size == "seed_share" else f"{values[size]:,g}",
            "network": ", ".join(values.get("network") or ["all"]),
        }
        self.update(
            Content("   ").join(line(f"{name} ", "dim") + line(text, "bold") for name, text in settings.items())
        )

    def ask(self, name: str) -> None:
        """Ask for a new value of one option of `seed`."""
        analysis = registry.find_analysis("seed")
        parameter = next(each for each in analysis.parameters if each.name == name)
        assert self._shown

        def typed(text: str | None) -> None:
            if text is not None:
                self._recompute(name, text.strip() or None)

        def chosen(values: list[str] | None) -> None:
            if values is not None:
                self._recompute(name, None if _DEFAULT in values else parameter.spell(values))

        def offer(found: dict[str, list[str]]) -> None:
            self.app.push_screen(Choice(parameter.flag, [*found.get(name, parameter.choices), _DEFAULT], ()), chosen)

        if parameter.is_multiple:
            given = {**self._shown.parameters, "thresholds": self._shown.subject}
            self.load(partial(parameter_values, self.bench.database, analysis, given), offer)
        else:
            self.app.push_screen(
                Prompt(parameter.flag, parameter.help, parameter.spell(self._shown.parameters[name])), typed
            )

    def _recompute(self, name: str, text: str | None) -> None:
        assert self._shown
        analysis, job = registry.find_analysis("seed"), self._job
        # A change made while another is being computed adds to it.
        is_running = job is not None and job in self.bench.jobs and not job.is_cancelled
        try:
            self._values = changed_values(analysis, self._values if is_running else self._shown.parameters, name, text)
        except WorkbenchError as error:
            self.bench.complain(str(error))
            return
        if job and is_running:
            job.cancel()
        if same := [run for run in self.stored if run.parameters == self._values and not run.is_stale]:
            self._follow(same[0])
        else:
            self._job = run_in_background(self.bench, analysis, self._values, None, self._follow)
