"""Tells a choice survey's layout, and brings it into the long one, with a row per alternative."""

import re
from dataclasses import replace

from workbench.errors import UsageError
from workbench.ingest.formats.long_choices import FIELDS
from workbench.ingest.formats.qualtrics_conjoint import from_qualtrics, is_qualtrics
from workbench.ingest.formats.survey_designs import from_design, version_columns
from workbench.ingest.formats.wide_choices import from_wide, is_wide
from workbench.ingest.job import Job
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import find_fields, require
from workbench.ingest.table import Table


def arrange_survey(job: Job, table: Table) -> Table:
    """The table in the long layout, with its fields settled."""
    if job.request.design or is_qualtrics(table):
        if job.request.alternatives:
            raise UsageError("--alternatives is for a file with a row per task. This one has a row per respondent.")
        return from_design(job, table) if job.request.design else from_qualtrics(job, table)
    found, names = find_fields(job, table), [plain_name(name) for name in table.columns]
    if found.keys().isdisjoint(("task", "is_chosen")) and version_columns(table):
        raise job.error("these answers name a version of a design. Give the design's file with --design.")
    if job.request.answers:
        raise UsageError("--answers is for Qualtrics's files, or with --design. Here, use --map is_chosen=COLUMN.")
    if not found and len(names) > 4 and all(re.fullmatch(r"(v|x|column)\d+", name) for name in names[:3]):
        job.note("Read in ChoiceModelR's layout. Levels that are numbers count as amounts, unless named categorical.")
        found = dict(zip(FIELDS, (0, 1, 2, len(names) - 1), strict=True))
    if job.request.alternatives or is_wide(job, table, found):
        return from_wide(job, table, found)
    require(job, table, found, ["respondent_id", "task", "is_chosen"])
    if "concept" in names and "response" in names:
        table = table.stating(has_level_codes=True)
    return replace(table, fields=found)
