"""What a report holds, whatever its format."""

from dataclasses import dataclass, field

from workbench.analyses.charts import Chart
from workbench.render.cells import Cell, Heading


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

    @property
    def aside(self) -> str:
        """What follows the title."""
        name = [f"the table {self.name_in_run}"] if self.name_in_run else []
        return ": ".join([*name, *[f"the first {len(self.rows):,} rows"] * self.has_more])


@dataclass(frozen=True)
class Section:
    title: str
    summary: str
    # The shell command that made it.
    command: str
    verdict: str = ""
    notes: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: list[Excerpt] = field(default_factory=list)
    # What was left out and why, each as a phrase.
    left_out: list[str] = field(default_factory=list)
    method: str = ""
    data: str = ""
    origin: str = ""
    is_synthetic: bool = False
    is_stale: bool = False

    @property
    def finding(self) -> str:
        return self.verdict or self.summary

    @property
    def omissions(self) -> str:
        return f"Left out so that this report can be forwarded: {'; '.join(self.left_out)}." if self.left_out else ""


@dataclass(frozen=True)
class Report:
    title: str
    sections: list[Section]
    version: str
    includes_people: bool

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before anything else."""
        each_warning = (
            (
                any(each.is_synthetic for each in self.sections),
                "Synthetic data. The sections marked so describe a generated world, not real people.",
            ),
            (
                any(each.is_stale for each in self.sections),
                "Stale results. The data behind the sections marked so has changed since they were computed.",
            ),
            (self.includes_people, "This report may name people. Take care whom you send it to."),
        )
        return [text for applies, text in each_warning if applies]
