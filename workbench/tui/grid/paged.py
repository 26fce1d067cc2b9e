"""Feeds a grid from a query, a page at a time."""

import threading
from collections.abc import Callable, Mapping
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from workbench.browse.arrangement import Arrangement
from workbench.browse.paging import PAGE_ROWS, Count, Row, Rows, Source
from workbench.browse.profiles import id_columns
from workbench.tui.grid.grid import RowGrid
from workbench.tui.text import line, prose
from workbench.tui.working import Part
from workbench.words import counted


class Paged(Vertical, Part):
    """A grid, with the meaning of the cursor's column beneath it and its place in the border."""

    def __init__(self, id: str | None = None, *, placeholder: str = "") -> None:
        super().__init__(id=id, classes="panel")
        self.grid = RowGrid()
        self.rows: Rows | None = None
        self.count: Count | None = None
        # As last asked for. The grid's is as shown, and follows once the rows arrive.
        self.arrangement = Arrangement()
        # The arrangements before this one, to step back through.
        self._earlier: list[Arrangement] = []
        self._notice = Static(prose(placeholder), classes="notice")
        self._notice.display = bool(placeholder)
        self._meaning = Static(classes="meaning")
        self._meaning.display = False
        self._page_asked: int | None = None

    def compose(self) -> ComposeResult:
        yield self._notice
        yield self.grid
        yield self._meaning

    def show(self, source: Source, *, keep_place: bool = False) -> None:
        """With `keep_place`, the same source is read again under the same sort, filter and cursor."""
        keep_place = keep_place and self.rows is not None and self.rows.source == source
        self.show_rows(Rows(self.bench.database, source), keep_place=keep_place)

    def show_rows(self, rows: Rows, *, keep_place: bool = False) -> None:
        """Show these rows, and close them once others take their place."""
        self._drop_rows()
        self.rows = rows
        if not keep_place:
            self._blank()
        self.rearrange(self.arrangement, keep_place=keep_place, failed=partial(self.say, is_error=True))

    def say(self, message: str, *, is_error: bool = False) -> None:
        """Show a message in place of any rows."""
        self._drop_rows()
        self._blank()
        self._notice.update(prose(message))
        self._notice.set_class(is_error, "-error")
        self._notice.display = True

    def rearrange(
        self, arrangement: Arrangement, *, keep_place: bool = False, failed: Callable[[str], object] | None = None
    ) -> None:
        """If the new arrangement fails, the old one stays."""
        if (rows := self.rows) is None:
            return

        def opened(first: list[Row]) -> None:
            for group in ("page", "count", "end"):
                self.workers.cancel_group(self, group)
            self._notice.display, self._page_asked, self.count = False, None, None
            if self._earlier[-1:] == [arrangement]:
                self._earlier.pop()
            elif arrangement != self.grid.arrangement:
                self._earlier.append(self.grid.arrangement)
            self.grid.arrangement, self.grid.ids = arrangement, id_columns()
            self.grid.reset(rows.fields, keep_place=keep_place)
            self.grid.add_page(0, first)
            self.refresh_bindings()
            if len(first) < PAGE_ROWS:
                self._counted(Count(len(first)))
            else:
                self.load(partial(rows.count, arrangement), self._counted, group="count")

        def first_page() -> list[Row]:
            # Loads every declaration, which is better done on this thread.
            id_columns()
            return rows.page(arrangement, 0)

        def refused(why: str) -> None:
            self.arrangement = self.grid.arrangement
            (failed or self.bench.complain)(why)

        self.arrangement = arrangement
        self.load(first_page, opened, refused)

    def with_all_rows(self, then: Callable[[], object]) -> None:
        """Call `then` once the number of rows is known."""
        if (rows := self.rows) is None or (self.count and self.count.is_whole):
            then()
            return
        arrangement = self.grid.arrangement

        def count_all() -> Count:
            rows.read_to_end()
            return rows.count(arrangement)

        def counted_all(count: Count) -> None:
            for group in ("page", "count"):
                self.workers.cancel_group(self, group)
            self.grid.pages, self._page_asked = {}, None
            self._counted(count)
            then()

        self.load(count_all, counted_all, group="end")

    def with_row(self, then: Callable[[Row], object]) -> None:
        """Call `then` with the whole of the cursor's row."""
        grid = self.grid
        if self.rows and (shown := grid.cells(grid.row)):
            self.load(partial(self.rows.row, grid.arrangement, grid.row, shown[0]), then, group="row")

    @property
    def meanings(self) -> Mapping[str, str]:
        """What the columns mean, where that is known."""
        return self.rows.source.meanings if self.rows else {}

    def on_row_grid_moved(self) -> None:
        grid, rows = self.grid, self.rows
        self._meaning.display = bool(grid.fields) and any(self.meanings.values())
        if self._meaning.display:
            name = grid.fields[grid.column].name
            self._meaning.update(line(f"{name}  ", "bold") + prose(self.meanings.get(name, "")), layout=False)
        self.border_subtitle = self._status()
        missing = grid.missing_pages()
        if rows and missing and self._page_asked not in missing:
            self._page_asked = missing[0]
            work = partial(rows.page, grid.arrangement, missing[0])
            self.load(work, partial(self._paged, missing[0]), self._not_paged, group="page")

    def on_unmount(self) -> None:
        self._drop_rows()

    def _paged(self, page: int, rows: list[Row]) -> None:
        self._page_asked = None
        self.grid.add_page(page, rows)

    def _not_paged(self, why: str) -> None:
        self._page_asked = None
        self.bench.complain(why)

    def _counted(self, count: Count) -> None:
        self.count = count
        self.grid.set_count(count.rows)

    def _blank(self) -> None:
        self._notice.display, self.count = False, None
        self.arrangement = self.grid.arrangement = Arrangement()
        self._earlier.clear()
        self.grid.reset(())

    def _drop_rows(self) -> None:
        self.workers.cancel_node(self)
        if self.rows:
            # Closing waits for a query that is still being interrupted.
            threading.Thread(target=self.rows.close).start()
        self.rows = None

    def _status(self) -> Content:
        grid, count = self.grid, self.count
        if not grid.fields:
            return Content("")
        total = counted(count.rows, "row") if count and count.is_whole else f"{grid.row_count:,}+ rows"
        place = f"{grid.row + 1:,} of {total}" if grid.row_count else "no rows"
        place = f"{counted(len(grid.hidden), 'column')} hidden (+) · {place}" if grid.hidden else place
        search = f"/{grid.arrangement.search}" if grid.arrangement.search else ""
        narrowing = " ".join(filter(None, (grid.arrangement.filter, search)))
        room = max(self.size.width - len(place) - 10, 1)
        return Content.assemble(
            line(narrowing, "$text-accent").truncate(room, ellipsis=True), " · " * bool(narrowing), place
        )
