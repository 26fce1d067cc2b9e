"""One file on its way in: its kind, the column of each field, what would happen, and its first rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from workbench.api.import_proposals import propose
from workbench.browse.arrangement import Field as Column
from workbench.browse.background import Job
from workbench.errors import DataError, WorkbenchError
from workbench.ingest.formats.opening import default_name
from workbench.ingest.preview import Preview
from workbench.ingest.request import ImportRequest
from workbench.tui.dialogs import Choice
from workbench.tui.field_list import FieldList
from workbench.tui.fields import Field, spelled
from workbench.tui.grid.grid import RowGrid
from workbench.tui.importing.options import KIND, MAPPED, options_from, parameters_for, shell_words, values_from
from workbench.tui.running import start_job
from workbench.tui.shell import command_for, prompted
from workbench.tui.text import line, prose
from workbench.tui.working import Part
from workbench.words import counted

# A larger file is opened only when asked for, in a process that can be cancelled, and its rows are not tried first.
SMALL_BYTES = 5_000_000
_TYPING_SECONDS = 0.25


@dataclass
class Attempt:
    """What was typed for a file, and what came of importing it. It is kept while other files are shown."""

    file: Path
    texts: dict[str, str] = field(default_factory=dict)
    is_running: bool = False
    # The summary of the import, or its error. Either is dropped once a field changes.
    outcome: list[str] | WorkbenchError | None = None


class ImportForm(Vertical, Part):
    """An empty field takes the column that is proposed for it. Every change is previewed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "import", "Import", tooltip="Import the file"),
        Binding("ctrl+f", "fix", "Fix", priority=True, tooltip="Mend what stops the import"),
        Binding("ctrl+y", "copy", "Copy command", tooltip="Copy the shell command"),
    ]

    def __init__(self, attempt: Attempt, start_import: Callable[[ImportRequest], object]) -> None:
        super().__init__()
        self.attempt, self._start_import = attempt, start_import
        self.preview: Preview | None = None
        self.command = self._problem = ""
        # The kind that the fields are for, and the texts that were last previewed.
        self._kind, self._previewed = attempt.texts.get("kind"), dict(attempt.texts)
        self.lines, self.grid = self._new_lines(), RowGrid()
        self._outcome, self._help, self._command = Static(), Static(classes="help"), Static(classes="command")
        self._frame = Vertical(self.lines, self._help, self._command, id="choices", classes="panel")
        self._frame.border_title = line(attempt.file.name)
        self._report = VerticalScroll(self._outcome, id="outcome", classes="panel")
        self._rows = Vertical(self.grid, id="rows", classes="panel")
        self._rows.border_title = "The file's first rows"
        self._job: Job[Any] | None = None
        self._is_small = attempt.file.is_file() and attempt.file.stat().st_size <= SMALL_BYTES

    def compose(self) -> ComposeResult:
        yield self._frame
        yield self._report
        yield self._rows

    def begin(self) -> None:
        """Preview a small file at once."""
        self.report()
        if self._is_small:
            self._look()

    def on_unmount(self) -> None:
        if self._job:
            self._job.cancel()

    def enter(self) -> None:
        """Take the focus, and open a large file."""
        self.lines.action_step(0)
        if self._is_closed and not self.preview:
            self._look()

    async def on_input_changed(self, event: Input.Changed) -> None:
        kind = self.lines.fields[0].value
        is_new_kind = bool(kind) and kind != self._kind
        if is_new_kind:
            await self._lay_out(kind)
        if self.lines.texts != self.attempt.texts:
            self.attempt.texts, self.attempt.outcome = self.lines.texts, None
            # A choice from a list is previewed at once, and typing once it pauses.
            is_chosen = any(each.input is event.input and each.text in each.offered for each in self.lines.fields)
            is_prompt = is_chosen or is_new_kind
            self._look() if is_prompt else self.set_timer(_TYPING_SECONDS, partial(self._paused, self.lines.texts))
        self.report()

    def on_descendant_focus(self) -> None:
        self.lines.explain(self._help)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "fix" or bool(self._fixes())

    def action_import(self) -> None:
        self.report()
        if self._problem or not self._kind:
            self.bench.complain(f"Not imported. {self._problem or 'Choose the kind of data first.'}")
        elif not self.attempt.is_running:
            self._start_import(ImportRequest.of(self._kind, [self.attempt.file], self._options()))

    def action_copy(self) -> None:
        self.bench.copy(self.command) if self.command else self.bench.complain(self._problem or "Choose a kind first.")

    def action_fix(self) -> None:
        fixes = self._fixes()

        def chosen(meanings: list[str] | None) -> None:
            if meanings:
                fixes[meanings[0]]()

        chosen(list(fixes)) if len(fixes) == 1 else self.app.push_screen(Choice("Which is it?", list(fixes)), chosen)

    def report(self) -> None:
        """Show the command, and what would come of it or has come of it."""
        self._problem = next(filter(None, [each.check() for each in self.lines.fields]), "")
        if self._kind and not self.lines.fields[0].text:
            self._problem = "Choose the kind of data."
        self.command = ""
        if self._kind and not self._problem:
            try:
                ImportRequest.of(self._kind, [self.attempt.file], self._options())
            except WorkbenchError as error:
                self._problem = str(error)
            else:
                words = shell_words(self._kind, self.attempt.file, self._options())
                self.command = command_for(self.bench.database, "workbench import", words)
        self._command.update(prompted(self.command) if self.command else "")
        title, state, lines = self._state()
        self._report.border_title = title
        self._report.set_classes(f"panel -{state}")
        self._outcome.update(Content("\n").join(lines))
        fixes = list(self._fixes())
        offer = fixes[0] if len(fixes) == 1 else f"Choose one of {len(fixes)} fixes"
        self._report.border_subtitle = line("ctrl+f ", "bold $text-accent") + line(offer, "bold") if fixes else ""
        if title == "Imported":
            self._report.border_subtitle = line("3 ", "bold $text-accent") + line("Choose an analysis")
        self.lines.explain(self._help)
        self.refresh_bindings()

    @property
    def _is_closed(self) -> bool:
        return not self._is_small and (self._job is None or self._job.is_cancelled)

    def _state(self) -> tuple[str, str, list[Content]]:
        """The title, the style and the text of the report."""
        attempt, preview = self.attempt, self.preview
        if attempt.is_running:
            return "Importing", "waiting", [prose("You can go on to the next file.")]
        if isinstance(attempt.outcome, list):
            return "Imported", "good", [prose(text.strip()) for each in attempt.outcome for text in each.splitlines()]
        if stop := self._problem or self._stop():
            return "Not imported" if attempt.outcome else "Not ready", "stopped", [prose(str(stop))]
        if preview is None:
            text = "This file is large. `enter` opens it." if self._is_closed else "Reading…"
            return "Preview", "waiting", [prose(text)]
        if not self._kind:
            return "Not ready", "waiting", [prose("What does the file hold? Choose its kind.")]
        count = "The rows are checked as they are stored"
        count = count if preview.row_count is None else f"{counted(preview.row_count, 'row')} passed every check"
        # The fields are in the form, and a preview cannot tell who is known already.
        notes = [note for note in preview.notes if not note.startswith("Fields: ") and "known already" not in note]
        return "Ready", "good", [prose(f"{count}. `ctrl+r` imports them."), *map(prose, notes)]

    def _stop(self) -> WorkbenchError | None:
        if self.attempt.outcome or self.attempt.is_running:
            return self.attempt.outcome if isinstance(self.attempt.outcome, WorkbenchError) else None
        return self.preview.stop if self.preview else None

    def _fixes(self) -> dict[str, Callable[[], object]]:
        """The stop's own fixes, or else the choice that is still to be made."""
        stop, preview = self._stop(), self.preview
        if stop and stop.fixes and not self._problem:
            return {fix.meaning: partial(self._fill, fix.applied_to(self._options())) for fix in stop.fixes}
        if not self._kind:
            return {"Choose the kind": self.lines.fields[0].action_choose}
        lacking = [MAPPED + name for name in preview.required if not preview.fields[name]] if stop and preview else []
        fields = [each for each in self.lines.fields if each.parameter.name in lacking[:1] and each.offered]
        return {f"Choose the column for {each.title}": each.action_choose for each in fields}

    def _options(self) -> dict[str, Any]:
        return options_from({each.parameter.name: each.value for each in self.lines.fields[1:] if each.text})

    def _fill(self, options: Mapping[str, Any]) -> None:
        values = values_from(options)
        for each in self.lines.fields:
            if (value := values.get(each.parameter.name)) is not None:
                is_one = each.parameter.is_multiple and isinstance(value, str)
                each.input.value = value if is_one else spelled(each.parameter, value)
        self.attempt.texts, self.attempt.outcome = self.lines.texts, None
        self._look()

    def _new_lines(self) -> FieldList:
        """Before a kind is chosen there are only the options for reading, which a file may need to open at all."""
        groups: dict[str | None, list[Field]] = {None: [Field(KIND, self._kind or "")]}
        for each in parameters_for(self._kind or "table"):
            if self._kind or each.group == "Reading":
                groups.setdefault(each.group, []).append(Field(each, self.attempt.texts.get(each.name, "")))
        return FieldList(groups)

    async def _lay_out(self, kind: str) -> None:
        old, self._kind = self.lines, kind
        self.lines, self.preview = self._new_lines(), None
        await self._frame.mount(self.lines, before=old)
        if old.has_focus_within:
            self.lines.action_step(0)
        await old.remove()

    def _paused(self, texts: dict[str, str]) -> None:
        if texts == self.attempt.texts != self._previewed:
            self._look()

    def _look(self) -> None:
        self._previewed = dict(self.attempt.texts)
        if any(each.check() for each in self.lines.fields):
            return
        work = partial(propose, self._kind, self.attempt.file, self._options(), check=self._is_small)
        shown = partial(self.in_turn, self._show, self._previewed)

        def failed(why: str) -> None:
            shown((self._kind, Preview(stop=DataError(why))))

        if self._is_small:
            self.load(work, shown, failed)
        else:
            if self._job:
                self._job.cancel()
            self._job = start_job(self.bench, "preview", work, shown, failed)
            self.report()

    async def _show(self, texts: dict[str, str], found: tuple[str | None, Preview]) -> None:
        kind, preview = found
        if texts != self.attempt.texts:
            return
        if kind and not self._kind:
            await self._lay_out(kind)
            self.attempt.texts = self._previewed = self.lines.texts
        self.preview = preview
        for each in self.lines.fields:
            name = each.parameter.name
            if name.startswith(MAPPED):
                proposed = preview.fields.get(each.title)
                each.offer(preview.columns)
                each.propose(proposed, "required" if each.title in preview.required else "")
            elif name in ("columns", "person_ids"):
                each.offer(preview.columns)
            elif name == "name" and each.parameter.group is None:
                each.propose(None, default_name(self.attempt.file))
        self.lines.keep_to([each.parameter.name for each in self.lines.fields])
        self._show_rows(preview)
        self.report()

    def _show_rows(self, preview: Preview) -> None:
        """Each column is headed by its name, and by the field that it fills."""
        filled = {column: name for name, column in preview.fields.items() if column != name}
        names = (f"{column} → {filled[column]}" if column in filled else column for column in preview.columns)
        self.grid.reset([Column(name, "VARCHAR") for name in names])
        self.grid.add_page(0, preview.rows)
