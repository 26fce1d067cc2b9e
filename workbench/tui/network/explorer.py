"""Moving about a network's map: zooming, colouring, and playing adoption through time."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.timer import Timer

from workbench.browse.network_captions import caption
from workbench.browse.network_colours import Colouring, Reader, colourings_on_offer
from workbench.browse.network_places import NOBODY, NetworkMap, NoCommunitiesError, Place, open_map
from workbench.browse.network_scene import Scene
from workbench.render.network_text import SEED, SEED_MARK, person_mark
from workbench.stats.arrays import Integers
from workbench.tui.dialogs import Choice, Prompt
from workbench.tui.network.picture import Caption, Chosen, MapView, Timeline, inked
from workbench.tui.network.rows import Rows
from workbench.tui.panes import Notice, Pane
from workbench.tui.text import line

_NO_NETWORK = "This file has no network yet. Import one as edges, or run `workbench import edges FILE`."
_PLAIN = "(nothing)"
_PLURALS = {"person": "People", "community": "Communities", "part": "Parts"}
FRAME_SECONDS = 0.6


class Explorer(Pane):
    """Whatever a key must read is loaded in the group "keys", so that the next key acts on what it shows."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "zoom_out", "Back", tooltip="Zoom out"),
        Binding("space", "play", "Play", show=False, tooltip="Play adoption from its start, or pause"),
        Binding("comma", "step(-1)", "Earlier", show=False, tooltip="A step or a period back"),
        Binding("full_stop", "step(1)", "Later", show=False, tooltip="A step or a period on"),
        Binding("c", "colour", "Colour", tooltip="Colour by a trait, a score, adoption or a cascade"),
        Binding("slash", "find", "Find", tooltip="Go to a person by their id"),
        Binding("p", "profile", "Profile", tooltip="All that is known of this person"),
        Binding("n", "network", "Network", tooltip="Show another network"),
        Binding("r", "run_network", "Find communities"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.network: NetworkMap | None = None
        self.scene: Scene | None = None
        self.map, self.nodes, self._timeline = MapView(), Rows("nodes"), Timeline()
        self._about = Caption()
        # The places zoomed through, and the node chosen in each.
        self.path: list[tuple[Place, int]] = []
        self.colouring: Colouring | None = None
        self.moment = 0
        self.wanted: str | None = None
        self._names: list[str] = []
        # Setting a title repaints the whole map.
        self._shown_trail = Content()
        self._reader: Reader | None = None
        self._player: Timer | None = None
        self._lacks_communities = False

    def compose(self) -> ComposeResult:
        yield Notice()
        yield from self.heading()
        yield Horizontal(self.map, Vertical(*self.lists(), id="lists"), id="scene")
        yield self._timeline
        yield self._about

    def heading(self) -> ComposeResult:
        """What stands above the map."""
        return ()

    def lists(self) -> list[Rows]:
        """What stands beside it."""
        return [self.nodes]

    @property
    def seeds(self) -> Integers:
        """The numbers of the people to mark."""
        colouring = self.colouring
        return np.zeros(0, np.int32) if colouring is None or colouring.seeds is None else colouring.seeds

    @property
    def person(self) -> str | None:
        """The id of whoever is under the cursor."""
        place, node = self.path[-1] if self.path else (None, 0)
        return place.graph.nodes[node].label if place and place.graph.is_of_people else None

    def own_colourings(self) -> dict[str, Callable[[], None]]:
        """Further choices of colour, with what each does."""
        return {}

    def recoloured(self) -> None:
        """The user has chosen a colouring that is none of those."""

    def opened(self, is_new: bool) -> None:
        """The map has been read, or found to be as it was."""

    def reload(self) -> None:
        database, wanted, held = self.bench.database, self.wanted, self.network

        def read() -> tuple[list[str], NetworkMap | None] | NoCommunitiesError:
            try:
                return open_map(database, wanted, held)
            except NoCommunitiesError as error:
                return error

        if held is None:
            self.say("Finding the communities…")
        self.load(read, self._found, self._close, group="load" if held and held.name == wanted else "keys")

    def enter(self) -> None:
        self.screen.set_focus(self.map)

    def on_hide(self) -> None:
        self._pause()

    def on_descendant_focus(self) -> None:
        self.set_class(self.nodes.has_focus, "-listing")
        self.draw()

    def on_chosen(self, event: Chosen) -> None:
        if self.scene and event.sender in (self.map, self.nodes):
            node = event.place if event.sender is self.map else self.scene.order[event.place]
            self.path[-1] = self.path[-1][0], node
            self._zoom_in() if event.is_entered else self.draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_timed = self.colouring is not None and self.colouring.scale == "adoption"
        return {
            "zoom_out": len(self.path) > 1,
            "play": is_timed,
            "step": is_timed,
            "profile": self.person is not None,
            "network": len(self._names) > 1,
            "run_network": self._lacks_communities,
        }.get(action, bool(self.path))

    def action_zoom_out(self) -> None:
        self.path.pop()
        self.draw()

    def action_step(self, step: int) -> None:
        self._pause()
        self._go_to(self.moment + step)

    def action_play(self) -> None:
        if self._player:
            self._pause()
            self.draw()
        elif self.colouring:
            self._player = self.set_interval(FRAME_SECONDS, lambda: self._go_to(self.moment + 1))
            self._go_to(0 if self.moment == len(self.colouring.labels) - 1 else self.moment + 1)

    def action_colour(self) -> None:
        assert self.network

        def offer(readers: dict[str, Reader]) -> None:
            choices = self.own_colourings() | {
                name: partial(self._read_colours, each, "keys") for name, each in readers.items()
            }
            choices[_PLAIN] = partial(self._read_colours, lambda *_: None, "keys")
            self.choose("Colour by", choices)

        self.load(partial(colourings_on_offer, self.bench.database, self.network.name), offer, group="keys")

    def action_find(self) -> None:
        self.ask("Find", "A person's id.", "", self.go_to_person)

    def action_profile(self) -> None:
        self.bench.open_profile("person_id", self.person)

    def action_network(self) -> None:
        self.choose("Network", {name: partial(self.show_network, name) for name in self._names})

    def action_run_network(self) -> None:
        from workbench.analyses.registry import find_analysis
        from workbench.tui.running import run_in_background

        self._lacks_communities = False
        self._close("Running `network`. The map opens when it is done.")
        run_in_background(self.bench, find_analysis("network"), {"network": [self.wanted]}, None, lambda _: None)

    def choose(self, title: str, choices: dict[str, Callable[[], None]]) -> None:
        """Offer a list, and do what is picked."""
        self.app.push_screen(Choice(title, list(choices)), lambda picked: choices[picked[0]]() if picked else None)

    def ask(self, title: str, hint: str, value: str, then: Callable[[str], None]) -> None:
        """Ask for some text, and hand it on unless it is empty."""
        self.app.push_screen(Prompt(title, hint, value), lambda text: then(text) if text else None)

    def show_network(self, name: str) -> None:
        """Go to the map of this network."""
        self.wanted = name
        self.reload()

    def go_to_person(self, person_id: str) -> None:
        """Show someone's neighbourhood, one step in from the whole map."""
        assert self.network
        network = self.network
        if (person := int(network.find((person_id,))[0])) == NOBODY:
            self.bench.complain(f"{person_id!r} is not in the network {network.name}.")
            return

        def arrive(place: Place) -> None:
            self.path = [(network.top, network.top.node_of(person) or 0)]
            self._arrive(network, place)
            self.screen.set_focus(self.nodes)

        self.load(partial(network.around, person), arrive, group="keys")

    def colour(self, colouring: Colouring | None, reader: Reader | None = None, *, keeps_moment: bool = False) -> None:
        """Use this colouring, at its end. With a `reader` it is read again when the file changes."""
        before = len(self.colouring.labels) - 1 if self.colouring else 0
        self.colouring, self._reader, last = colouring, reader, len(colouring.labels) - 1 if colouring else 0
        if keeps_moment and self.moment < before:
            self.moment = min(self.moment, last)
        else:
            self.moment = last
            self._pause()
        self.draw()

    def draw(self) -> None:
        """Bring every part up to date."""
        self.refresh_bindings()
        if not self.path or not self.network:
            return
        (place, node), scene, seeds = self.path[-1], self.scene, self.seeds
        is_same = scene and scene.place is place and scene.colouring is self.colouring and scene.moment == self.moment
        if not (scene and is_same and np.array_equal(scene.seeds, seeds)):
            scene = self.scene = Scene(self.network, place, self.colouring, self.moment, seeds)
        graph, in_colour = scene.graph, not self.app.no_color
        self.set_class(graph.is_of_people, "-people")
        self.set_class(place.is_neighbourhood, "-neighbourhood")
        if (trail := self._trail()) != self._shown_trail:
            self.map.border_title = self._shown_trail = trail
        self.map.show(graph, node)
        marks = [
            person_mark(graph, each, in_colour=in_colour)
            if graph.is_of_people
            else (SEED_MARK if each.seeds else " ", SEED)
            for each in map(graph.nodes.__getitem__, scene.order)
        ]
        inks = [inked(mark, graph, self.app.current_theme) for mark in marks]
        self.nodes.show(*scene.table, inks, scene.order.index(node))
        self.nodes.border_title = "Contacts" if place.is_neighbourhood else _PLURALS[place.noun]
        self._timeline.show(scene.new_adopters, self.moment, scene.progress, is_playing=self._player is not None)
        self._about.show(self.about(scene, node))

    def about(self, scene: Scene, node: int) -> list[str]:
        """What to say of whatever is under the cursor."""
        return caption(scene, node)

    def _trail(self) -> Content:
        names = [place.name for place, _ in self.path]
        shown = names if len(names) <= 3 else [names[0], "…", *names[-2:]]
        remarks = filter(None, (self.path[-1][0].omitted, self.colouring and self.colouring.name))
        return line(" › ".join(shown)) + line("".join(f" · {remark}" for remark in remarks), "not bold")

    def _found(self, found: tuple[list[str], NetworkMap | None] | NoCommunitiesError) -> None:
        self._lacks_communities = isinstance(found, NoCommunitiesError)
        if isinstance(found, NoCommunitiesError):
            self._names, self.wanted = found.names, found.network
            self._close(
                f"{found}\n\nPress `r` to run `workbench network`, which finds them and keeps them in the file."
            )
            return
        self._names, network = found
        if network is None:
            self._close(_NO_NETWORK)
            return
        is_new, reader = network is not self.network, self._reader
        if is_new:
            self.network, self.wanted, self.path = network, network.name, [(network.top, 0)]
            self.colour(None)
        self.unsay()
        if reader:
            self._read_colours(reader, "colours")
        self.opened(is_new)
        self.draw()

    def _close(self, message: str) -> None:
        self.network, self.scene, self.path = None, None, []
        self.colour(None, self._reader)
        self.say(message)

    def _read_colours(self, reader: Reader, group: str) -> None:
        """For a key, or else because the file has changed. A colouring that is gone is dropped."""
        network, is_asked = self.network, group == "keys"
        assert network

        def use(colouring: Colouring | None) -> None:
            if network is self.network:
                if is_asked:
                    self.recoloured()
                self.colour(colouring, reader if colouring else None, keeps_moment=not is_asked)

        self.load(
            partial(reader, self.bench.database, network), use, None if is_asked else lambda _: use(None), group=group
        )

    def _zoom_in(self) -> None:
        assert self.network
        place, node = self.path[-1]
        if node or not place.is_neighbourhood:
            work = partial(self.network.inside, place, node, self.seeds)
            self.load(work, partial(self._arrive, self.network), group="keys")

    def _arrive(self, network: NetworkMap, place: Place) -> None:
        """With the cursor on the first of its list."""
        if network is self.network:
            self.path.append((place, Scene(network, place, self.colouring, self.moment, self.seeds).order[0]))
            self.draw()

    def _go_to(self, moment: int) -> None:
        last = len(self.colouring.labels) - 1 if self.colouring else 0
        self.moment = min(max(moment, 0), last)
        if self.moment == last:
            self._pause()
        self.draw()

    def _pause(self) -> None:
        if self._player:
            self._player.stop()
        self._player = None
