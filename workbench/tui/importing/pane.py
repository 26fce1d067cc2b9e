"""The files of a folder, each with its import form."""

import os
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from workbench.api.import_proposals import Folder, list_folder
from workbench.api.importing import import_files
from workbench.errors import DataError, WorkbenchError
from workbench.ingest.request import ImportRequest
from workbench.tui.browser import Browser
from workbench.tui.dialogs import Prompt
from workbench.tui.importing.form import Attempt, ImportForm
from workbench.tui.running import start_job
from workbench.tui.shell import as_typed
from workbench.tui.text import line, prose

_ABOUT_FOLDERS = """`enter` goes into this folder, and `o` takes the path of any file.

CSV, Parquet, JSON, Excel, Stata, SPSS, SAS, R and network files can be imported.

To look around first, run `workbench demo` in a shell. It makes a synthetic town."""


class Import(Browser[Path]):
    """An import goes on in the background, so the next file can be chosen at once."""

    HELP = (
        "Choose a file to see how it would be read. Change its kind or a field's column if they are wrong, and import "
        "it with `ctrl+r`. Nothing is stored until then. Where the import stops to ask, `ctrl+f` offers the answers."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "ask_path", "Path", tooltip="Type the path of a file or a folder"),
        Binding("ctrl+r", "form('import')", "Import", tooltip="Import the file"),
        Binding("ctrl+f", "form('fix')", "Fix", tooltip="Mend what stops the import"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.form: ImportForm | None = None
        self.folder: Path | None = None
        self._attempts: dict[Path, Attempt] = {}
        self._found = Folder()
        self._about = Static(prose(_ABOUT_FOLDERS), id="folder", classes="notice panel")

    def compose(self) -> ComposeResult:
        yield self.listing
        yield self._about

    def reload(self) -> None:
        beside = self.bench.database.path.parent
        self._go(self.folder or (beside if beside.is_dir() else Path.cwd()))

    def open(self, key: str) -> None:
        """Go to a file's form, or into a folder."""
        path = Path(os.path.abspath(os.path.expanduser(key)))  # noqa: PTH100, PTH111 (links keep their own names)
        if os.path.isdir(path):  # noqa: PTH112 (Path's own fails on a name that is too long)
            # On the way up, the cursor stays on the folder that was left.
            self.chosen = str(self.folder) if self.folder and self.folder.parent == path else None
            self._go(path)
        elif os.path.isfile(path):  # noqa: PTH113
            self._attempts.setdefault(path, Attempt(path))
            self.chosen = str(path)
            self._go(path.parent, then_enter=True)
        else:
            self.bench.complain(f"There is no file {key}.")

    def display_entry(self, entry: Path) -> None:
        if self.form and self.form.attempt.file == entry:
            return
        if self.form:
            self.form.display = False
            self.form.remove()
        self.form, self._about.display = None, entry.is_dir()
        self._about.border_title = line(as_typed(entry))
        if not entry.is_dir():
            attempt = self._attempts.setdefault(entry, Attempt(entry))
            self.form = ImportForm(attempt, partial(self._import, attempt))
            self.mount(self.form)
            self.form.in_turn(self.form.begin)

    def enter_entry(self) -> None:
        if self.form:
            self.form.in_turn(self.form.enter)
        elif self.chosen:
            self.open(self.chosen)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "form":
            return self.listing.has_focus and bool(self.form and self.form.check_action(str(parameters[0]), ()))
        return super().check_action(action, parameters)

    async def action_form(self, action: str) -> None:
        assert self.form
        await self.form.run_action(action)

    def action_ask_path(self) -> None:
        prompt = Prompt("Open", "The path of a file to import, or of a folder to list.")
        self.app.push_screen(prompt, lambda text: self.open(text.strip()) if text and text.strip() else None)

    def _go(self, folder: Path, *, then_enter: bool = False) -> None:
        def listed(found: Folder) -> None:
            self._found = found
            self._list()
            if then_enter:
                self.enter_entry()

        def refused(why: str) -> None:
            self.bench.complain(why)
            listed(Folder())

        self.folder = folder
        self.load(partial(list_folder, folder), listed, refused)

    def _list(self) -> None:
        assert self.folder
        found, folder = self._found, self.folder
        # A file that was named is listed, even if it is hidden or beyond the limit.
        named = [path for path in self._attempts if path.parent == folder and path not in (*found.data, *found.others)]
        up = [(str(folder.parent), line("  ../", "dim"), folder.parent)] if folder.parent != folder else []
        self.listing.border_title = line(f"{folder.name}/")
        self.fill(
            [
                ("Files to import", [self._line(path) for path in (*found.data, *filter(Path.is_file, named))]),
                ("Folders", [*((str(path), line(f"  {path.name}/"), path) for path in found.folders), *up]),
                ("Other files", [self._line(path) for path in found.others]),
            ]
        )

    def _line(self, path: Path) -> tuple[str, Content, Path]:
        attempt, mark = self._attempts.get(path), line("  ")
        if attempt and attempt.is_running:
            mark = line("… ", "$text-warning")
        elif attempt and attempt.outcome:
            mark = line("✓ ", "$text-success") if isinstance(attempt.outcome, list) else line("✗ ", "$text-error")
        return str(path), mark + line(path.name), path

    def _import(self, attempt: Attempt, request: ImportRequest) -> None:
        def ended(outcome: list[str] | WorkbenchError | None) -> None:
            attempt.is_running, attempt.outcome = False, outcome
            self._changed(attempt)
            is_in_view = self.display and self.form and self.form.attempt is attempt
            if isinstance(outcome, list) and not is_in_view:
                self.bench.tell(outcome[0].partition("\n")[0])
            elif isinstance(outcome, WorkbenchError) and not is_in_view:
                self.bench.complain(f"{attempt.file.name} was not imported. {outcome}")

        def stopped(error: Exception) -> None:
            ended(error if isinstance(error, WorkbenchError) else DataError(str(error)))

        attempt.is_running = True
        start_job(self.bench, "import", partial(import_files, self.bench.writable, request), ended, stopped=stopped)
        self.action_leave()
        self._changed(attempt)

    def _changed(self, attempt: Attempt) -> None:
        self._list()
        if self.form and self.form.attempt is attempt:
            self.form.in_turn(self.form.report)
