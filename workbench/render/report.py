"""What a report holds, whatever its format."""

from dataclasses import dataclass, field

from workbench.analyses.charts import Chart
from workbench.render.cells import Cell, Heading

_EVIDENCE = {
    "measured": "Counted in what really happened. Only a trial can show what caused it.",
    "predicted": "From a model that was tested on cases it had not seen.",
    "simulated": "Played out on assumptions, and only as good as they are.",
}


@dataclass(frozen=True)
class Excerpt:
    """The first rows of a table."""

    name: str
    title: str
    headings: list[Heading]
    rows: list[tuple[Cell, ...]]
    has_more: bool
    # SQL for the same rows with their own types, good for the visit that made the excerpt.
    select: str
    # Its name among a run's tables, by which the notes refer to it.
    name_in_run: str = ""
    # What the table's description says beyond its title.
    remark: str = ""
    # What each column means, where that is known.
    meanings: dict[str, str] = field(default_factory=dict)
    # The columns to show as percentages.
    shares: frozenset[str] = frozenset()
    # Whether it is a run's list to act on.
    is_action: bool = False

    @property
    def aside(self) -> str:
        """What follows the title."""
        name = [f"the table {self.name_in_run}"] if self.name_in_run else []
        return ": ".join([*name, *[f"the first {len(self.rows):,} rows"] * self.has_more])


@dataclass(frozen=True)
class Section:
    """A question with its answer and evidence, or else one of an analyst's own tables."""

    # What the command line calls it.
    title: str
    summary: str
    # The shell command that made it.
    command: str
    question: str = ""
    # The product, series, network or trial that the answer is about.
    subject: str = ""
    answer: str = ""
    advice: str = ""
    # measured, predicted or simulated. Runs of the first release did not say.
    evidence: str = ""
    # Reasons to distrust the answer, which stand beside it.
    cautions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The first stands beside the answer.
    charts: list[Chart] = field(default_factory=list)
    tables: list[Excerpt] = field(default_factory=list)
    # What was left out and why, each as a phrase.
    left_out: list[str] = field(default_factory=list)
    # Whether that includes the list to act on.
    is_list_left_out: bool = False
    method: str = ""
    data: str = ""
    origin: str = ""
    is_synthetic: bool = False
    is_stale: bool = False

    @property
    def heading(self) -> str:
        """The question, or a table's name."""
        return self.question or self.title

    @property
    def omissions(self) -> str:
        """A sentence on what was left out, if anything was."""
        return f"Left out so that this report can be forwarded: {'; '.join(self.left_out)}." if self.left_out else ""


@dataclass(frozen=True)
class Report:
    """The sections with a question come first."""

    title: str
    sections: list[Section]
    version: str
    includes_people: bool
    # Says which runs had no room.
    remark: str = ""

    @property
    def answers(self) -> list[Section]:
        """The sections of the first page."""
        return [each for each in self.sections if each.question]

    @property
    def is_all_synthetic(self) -> bool:
        """If so, one warning says it, and no section is marked."""
        return all(each.is_synthetic for each in self.sections)

    @property
    def key(self) -> dict[str, str]:
        """What each mark of evidence in this report means."""
        return {name: text for name, text in _EVIDENCE.items() if any(each.evidence == name for each in self.sections)}

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before anything else."""
        which = "This report describes" if self.is_all_synthetic else "The sections marked so describe"
        each_warning = (
            (
                any(each.is_synthetic for each in self.sections),
                f"Synthetic data. {which} a generated world, not real people.",
            ),
            (
                any(each.is_stale for each in self.sections),
                "Stale results. The data behind the sections marked so has changed since they were computed.",
            ),
            (self.includes_people, "This report may name people. Take care whom you send it to."),
        )
        return [text for applies, text in each_warning if applies]
