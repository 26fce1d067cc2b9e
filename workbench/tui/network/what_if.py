"""A plan on the map: changing its seeds, seeing what that does, and storing the result."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from workbench import words
from workbench.analyses.registry import find_analysis
from workbench.browse import what_if
from workbench.browse.network_colours import Colouring, cascade_of, chances_of
from workbench.browse.network_places import NOBODY
from workbench.browse.network_scene import Scene
from workbench.browse.plans import Draft, Plan, plans_on
from workbench.browse.shared_connection import CancelledError
from workbench.browse.what_if import Outcome, Study
from workbench.browse.worker import Worker, WorkerTask
from workbench.errors import WorkbenchError
from workbench.render.network_text import SEED_MARK
from workbench.stats.arrays import Integers
from workbench.store.runs import Run
from workbench.tui.chrome import LEADING
from workbench.tui.dialogs import Confirm
from workbench.tui.network.explorer import Explorer
from workbench.tui.network.picture import Chosen
from workbench.tui.network.rows import Rows
from workbench.tui.running import run_in_background
from workbench.tui.text import line
from workbench.tui.working import on_thread

Answer = TypeVar("Answer")
_CASCADE, _CHANCES, _NO_PLAN = "plan: its cascade, step by step", "plan: the chance of adopting", "(no plan)"
# Seeds' worth takes longer than the plan's, so it waits for a pause in the changes.
_PAUSE_SECONDS = 0.3


class Network(Explorer):
    """The map, with a draft of a plan on it that is scored after every change."""

    HELP = (
        "Each disc is a community, sized by its people and filled by the colouring. Zoom in to its people, and then to "
        "one person's contacts. `w` opens a plan from `seed`: every change to its seeds is scored at once, in the "
        "simulations that scored the plan. The map pictures one of them, with the same luck for any seeds."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "open", "What if", tooltip="Open a plan, to see it spread and change its seeds", id=LEADING),
        Binding("w", "seeds", "Seeds", tooltip="Go between the plan's seeds and the map"),
        Binding("d", "drop", "Drop", tooltip="Drop this seed", id=LEADING),
        Binding("a", "add", "Add", tooltip="Add this person, this community's best, or anyone by id", id=LEADING),
        Binding("x", "swap", "Swap", tooltip="Swap this seed for another, or this person for a seed", id=LEADING),
        Binding("P", "pin", "Pin", tooltip="Pin this seed, so that the search keeps it, or unpin it", id=LEADING),
        Binding("f", "fill", "Fill", tooltip="Let the search choose all but the pinned seeds", id=LEADING),
        Binding("s", "save", "Save", tooltip="Store these seeds as a run of seed", id=LEADING),
        Binding("u", "undo", "Undo", tooltip="Undo the last change to the seeds"),
        Binding("W", "plans", "Plans", show=False, tooltip="Open another plan, or close this one"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.plan: Plan | None = None
        # Each change adds one, and the last is in hand.
        self.drafts: list[Draft] = []
        self._stored_seeds: set[str] = set()
        self.outcome: Outcome | None = None
        self.worth: dict[str, float] = {}
        self.seed_list, self._figures = Rows("seeds"), Static(id="figures")
        self._worker = Worker()
        self._stamp: object = None
        self._cascade: Colouring | None = None
        # Which of the plan's own colourings is in use, if any.
        self._own: str | None = None
        self._cursor, self._doing = 0, ""
        self._is_scoring = self._is_scored = False

    def heading(self) -> ComposeResult:
        yield self._figures

    def lists(self) -> list[Rows]:
        return [self.nodes, self.seed_list]

    @property
    def seeds(self) -> Integers:
        """The draft's, unless the map plays a stored cascade that has its own."""
        if not self.drafts or not self.network or (self.colouring and self.colouring.is_simulated):
            return super().seeds
        numbers = self.network.find(self.drafts[-1].seeds)
        return numbers.compress(numbers != NOBODY)

    @property
    def person(self) -> str | None:
        if self.seed_list.has_focus and self.drafts:
            return self.drafts[-1].seeds[self._cursor] if self.drafts[-1].seeds else None
        return super().person

    @property
    def unsaved(self) -> str:
        if self.plan and set(self.drafts[-1].seeds) not in (set(), set(self.plan.seeds), self._stored_seeds):
            return "Your changes to the plan's seeds are not stored."
        return ""

    def open_plan(self, plan: Plan | None) -> None:
        """Start on this plan, on the map of its network, or else close the one in hand."""
        self._unless_kept(partial(self._open_plan, plan))

    def show_network(self, name: str) -> None:
        if self.plan and name not in self.plan.networks:
            self._unless_kept(partial(super().show_network, name))
        else:
            super().show_network(name)

    def _unless_kept(self, leave: Callable[[], None]) -> None:
        """Leave the plan in hand, after asking if that would lose changes."""
        if self.unsaved:
            self.app.push_screen(Confirm("Plan", f"{self.unsaved} Drop them?"), lambda yes: leave() if yes else None)
        else:
            leave()

    def _open_plan(self, plan: Plan | None) -> None:
        self.plan, self.drafts, self._cursor = plan, [plan.draft] if plan else [], 0
        self.outcome, self.worth, self._cascade, self._stamp = None, {}, None, self.bench.database.stamp()
        self.set_class(plan is not None, "-planning")
        self.path = self.path[:1] if plan else self.path
        if plan or self._own:
            self.colour(None)
        self._own = _CASCADE if plan else None
        if plan and (not self.network or self.network.name not in plan.networks):
            self.show_network(plan.networks[0])
        else:
            self._rescore()
            self.enter()

    def enter(self) -> None:
        self.screen.set_focus(self.seed_list if self.plan else self.map)

    def opened(self, is_new: bool) -> None:
        assert self.network
        before, self._stamp = self._stamp, self.bench.database.stamp()
        if self.plan and self.network.name not in self.plan.networks:
            self._open_plan(None)
        elif self.plan and (is_new or before != self._stamp):
            self._own = _CASCADE if is_new else self._own
            self._rescore()
            if is_new and self.display:
                self.enter()

    def own_colourings(self) -> dict[str, Callable[[], None]]:
        return {name: partial(self._use_own, name) for name in (_CASCADE, _CHANCES) if self._cascade}

    def recoloured(self) -> None:
        self._own = None

    def on_unmount(self) -> None:
        self._worker.stop()

    def on_chosen(self, event: Chosen) -> None:
        if event.sender is self.seed_list:
            self._cursor = event.place
            self.go_to_person(self.drafts[-1].seeds[event.place]) if event.is_entered else self.draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        draft = self.drafts[-1] if self.drafts and self.path else None
        is_seed, in_list = bool(draft and self.person in draft.seeds), self.seed_list.has_focus
        return {
            "open": bool(self.path) and draft is None,
            "seeds": draft is not None,
            "drop": is_seed,
            "pin": is_seed,
            "add": draft is not None and (in_list or not is_seed),
            "swap": bool(draft and draft.seeds and self.person is not None),
            "fill": draft is not None,
            "save": bool(draft and self.plan and draft.seeds and set(draft.seeds) != set(self.plan.seeds)),
            "undo": len(self.drafts) > 1,
        }.get(action, super().check_action(action, parameters))

    def action_seeds(self) -> None:
        self.screen.set_focus(self.map if self.seed_list.has_focus else self.seed_list)

    def action_open(self) -> None:
        self.action_plans()

    def action_plans(self) -> None:
        assert self.network

        def offer(plans: list[Plan]) -> None:
            if not plans and not self.plan:
                self.bench.tell("There is no plan for this network yet. Run seed with a count, and press w on its map.")
                self.bench.call_later(self.bench.open_form, "seed", None)
            elif len(plans) == 1 and not self.plan:
                self.open_plan(plans[0])
            else:
                choices = {plan.title: partial(self.open_plan, plan) for plan in plans}
                self.choose("Plan", {**choices, _NO_PLAN: partial(self.open_plan, None)})

        self.load(partial(plans_on, self.bench.database, self.network.name), offer, group="keys")

    def action_drop(self) -> None:
        assert self.person is not None
        self._change(self.drafts[-1].without(self.person))

    def action_pin(self) -> None:
        assert self.person is not None
        self._change(self.drafts[-1].toggling_pin(self.person))

    def action_add(self) -> None:
        assert self.network
        place, node = self.path[-1]
        if self.seed_list.has_focus:
            self._suggest("Add a seed", self.drafts[-1], self._add)
        elif self.person is not None:
            self._add(self.person)
        else:
            keys = self.network.keys[place.members(node)]
            self._search(partial(what_if.best_addition, self._study, self.drafts[-1], keys), self._add)

    def action_swap(self) -> None:
        person, draft = self.person, self.drafts[-1]
        assert person is not None
        if person in draft.seeds:
            self._suggest(f"Swap {person} for", draft.without(person), partial(self._add, in_place_of=person))
        else:
            self.choose(f"Seed {person} in place of", {seed: partial(self._add, person, seed) for seed in draft.seeds})

    def action_fill(self) -> None:
        def use(draft: Draft) -> None:
            new = len(set(draft.seeds) - set(self.drafts[-1].seeds))
            self.bench.tell(
                f"The search chose {words.counted(new, 'new seed')}." if new else "The search found no better."
            )
            self._change(draft)

        self._search(partial(what_if.filled, self._study, self.drafts[-1]), use)

    def action_undo(self) -> None:
        self.drafts.pop()
        self._rescore()

    def action_save(self) -> None:
        seeds = self.drafts[-1].seeds

        def stored(run: Run) -> None:
            self._stored_seeds = set(seeds)
            self.bench.tell(f"Stored as run {run.run_id}. Results (4) sets it against the simple rules.")

        def save(outcome: Outcome) -> None:
            run_in_background(self.bench, find_analysis("seed"), outcome.values, None, stored)

        if self.outcome and self._is_scored:
            save(self.outcome)
        else:
            self._search(partial(what_if.score, self._study, seeds), save)

    def draw(self) -> None:
        seeds = self.drafts[-1].seeds if self.drafts else ()
        self._cursor = max(min(self._cursor, len(seeds) - 1), 0)
        if self.screen.focused in (self.map, self.nodes, self.seed_list):
            self.set_class(self.seed_list.has_focus, "-seeding")
        if self.seed_list.has_focus and seeds and self.network and self.path:
            # The map's cursor follows the list's.
            place, person = self.path[-1][0], int(self.network.find((seeds[self._cursor],))[0])
            if (node := place.node_of(person)) is not None:
                self.path[-1] = place, node
        super().draw()
        if self.plan:
            draft = self.drafts[-1]
            rows = [(seed, "pin" * (seed in draft.pinned), _figure(self.worth.get(seed))) for seed in seeds]
            self.seed_list.show(
                ("seed", "", "worth"), rows, [(SEED_MARK, "bold $text-error")] * len(rows), self._cursor
            )
            self.seed_list.border_title = words.counted(len(seeds), "seed")
            self._figures.update(self._headline(self.plan), layout=False)

    def about(self, scene: Scene, node: int) -> list[str]:
        person, (first, *rest) = self.person, super().about(scene, node)
        if person not in self.worth:
            return [first, *rest]
        worth = f"Dropping {person} would lose {_figure(self.worth[person])} adopters."
        return [first, worth, *rest] if person == super().person else [worth, first, *rest]

    def _headline(self, plan: Plan) -> Content:
        outcome = self.outcome
        if outcome is None:
            first = line("Simulating the plan…" if self._is_scoring else "Not scored.", "dim")
        else:
            total = f"{words.counted(len(outcome.seeds), 'seed')}: {outcome.total}"
            first = line(total, "bold" if self._is_scored else "dim")
            first += line(f", {outcome.excess}" if outcome.excess else "", "$text-warning")
        source = f"plan {plan.title}" + " (stale)" * plan.run.is_stale
        if self._doing:
            second = line(self._doing, "$text-accent")
        elif outcome and outcome.change:
            colour = "$text-error" if outcome.change.startswith("−") else "$text-success"
            second = line(outcome.change, f"bold {colour}") + line(f" against {source}", "dim")
        else:
            second = line(f"As in {source}", "dim")
        return first + "\n" + second

    @property
    def _study(self) -> Study:
        assert self.plan
        return Study(self.bench.writable, self.plan, self._stamp)

    def _add(self, person: str, in_place_of: str | None = None) -> None:
        try:
            draft = self.drafts[-1].adding(person, in_place_of)
        except WorkbenchError as error:
            self.bench.complain(str(error))
        else:
            self._cursor = draft.seeds.index(person)
            self._change(draft)

    def _suggest(self, title: str, draft: Draft, then: Callable[[str], None]) -> None:
        hint = "The search suggests this person. Press `ctrl+u` to type another id."
        self._search(partial(what_if.best_addition, self._study, draft), lambda best: self.ask(title, hint, best, then))

    def _change(self, draft: Draft) -> None:
        if draft != self.drafts[-1]:
            self.drafts.append(draft)
            self._rescore()

    def _use_own(self, name: str, *, keeps_moment: bool = False) -> None:
        assert self._cascade
        self._own = name
        self.colour(self._cascade if name == _CASCADE else chances_of(self._cascade), keeps_moment=keeps_moment)

    async def _call(self, work: Callable[[], Answer]) -> Answer:
        task = WorkerTask(self._worker)
        self.bench.tasks[task] = self
        try:
            return await on_thread(partial(task.call, work))
        finally:
            del self.bench.tasks[task]

    def _search(self, work: Callable[[], Answer], then: Callable[[Answer], object]) -> None:
        """Keys wait for this, since they act on its answer."""
        drafts = self.drafts

        async def search() -> None:
            try:
                answer = await self._call(work)
                if drafts is self.drafts:
                    then(answer)
            except (WorkbenchError, OSError) as error:
                self.bench.complain(str(error))
            self._doing = ""
            self.draw()

        self._doing = "Searching…"
        self.draw()
        self.run_worker(search, group="keys")  # type: ignore[arg-type]

    def _rescore(self) -> None:
        self._is_scored = False
        if self.plan and not self._is_scoring:
            self._is_scoring = True
            self.run_worker(self._score, group="score")  # type: ignore[arg-type]
        self.draw()

    async def _score(self) -> None:
        """Score the draft in hand, and again for as long as it changes meanwhile."""
        while self.plan and self.network and not self._is_scored:
            asked = study, seeds, network = self._study, self.drafts[-1].seeds, self.network
            try:
                outcome = await self._call(partial(what_if.score, study, seeds))
                if not self.plan or asked != (self._study, self.drafts[-1].seeds, self.network):
                    continue
                self._cascade = cascade_of(outcome, network)
            except (WorkbenchError, OSError) as error:
                self._is_scoring = False
                self._refused(error, study, seeds)
                return
            self.worth = self.worth if self.outcome and self.outcome.seeds == seeds else {}
            self.outcome, self._is_scored = outcome, True
            self._use_own(self._own, keeps_moment=True) if self._own else self.draw()
        self._is_scoring = False
        self.run_worker(self._weigh, group="worth")  # type: ignore[arg-type]

    def _refused(self, error: Exception, study: Study, seeds: tuple[str, ...]) -> None:
        """Go back to the last draft that was scored, or close a plan that cannot be. Cancelling keeps the draft."""
        self.bench.complain(str(error))
        scored = self.outcome and self.outcome.seeds
        if study.plan is not self.plan:
            self._rescore()
        elif self.outcome and isinstance(error, CancelledError):
            self.draw()
        elif scored != seeds and any(draft.seeds == scored for draft in self.drafts):
            while self.drafts[-1].seeds != scored:
                self.drafts.pop()
            self._rescore()
        else:
            self._open_plan(None)

    async def _weigh(self) -> None:
        outcome = self.outcome
        await asyncio.sleep(_PAUSE_SECONDS)
        if outcome and outcome is self.outcome and self._is_scored:
            try:
                worth = await self._call(partial(what_if.worth, self._study, outcome.seeds))
            except (WorkbenchError, OSError):
                return
            if outcome is self.outcome:
                self.worth = worth
                self.draw()


def _figure(worth: float | None) -> str:
    return "" if worth is None else words.with_minus(words.whole(worth, int(abs(worth) < 100)))
