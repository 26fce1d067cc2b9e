"""Which runs a report holds when none is named, and what each is about."""

from collections import Counter

from workbench import words
from workbench.analyses.registry import all_analyses
from workbench.store.runs import Run

MOST_SUBJECTS = 5
# Every analysis that has one of these options names its product with it. A run's own subject may be just the network.
_NAMING_OPTIONS = ("item", "category", "product")
_MOST_NAMES = 3


def newest_of_each_subject(runs: list[Run]) -> tuple[list[Run], str]:
    """From all runs, the newest first: those to show, in the order of the analyses, and a remark on any others.

    A trial's result takes the place of its design, since both are of one analysis and subject.
    """
    newest = {(run.analysis, run.subject, *sorted(_products(run, runs))): run for run in reversed(runs)}
    kept: list[Run] = []
    unshown: Counter[str] = Counter()
    for analysis in all_analyses():
        own = sorted((run for run in newest.values() if run.command == analysis.command), key=lambda run: -run.run_id)
        kept += own[:MOST_SUBJECTS]
        unshown[analysis.command] = len(own[MOST_SUBJECTS:])
    others = words.listed([f"{count:,} of {command}" for command, count in (+unshown).items()])
    remark = f"Only an analysis's {MOST_SUBJECTS} newest subjects are shown. Name the runs to see the others: {others}."
    return kept, remark if others else ""


def subject_of(run: Run, others: list[Run]) -> str:
    """The run's products, and then its network, study or trial. `others` holds the runs that it read."""
    products = _products(run, others)
    named = ", ".join(products[:_MOST_NAMES]) + ", …" * (len(products) > _MOST_NAMES)
    is_repeat = run.subject is not None and run.subject.split(", ")[0] in products
    return " · ".join(filter(None, [named, None if is_repeat else run.subject]))


def _products(run: Run, others: list[Run]) -> list[str]:
    """Those that its options name, or else those of the runs that it read, such as the fit that a plan rests on."""
    values = (run.parameters.get(name) or [] for name in _NAMING_OPTIONS)
    own = [str(each) for value in values for each in (value if isinstance(value, list) else [value])]
    parents = (other for other in others if other.run_id in run.parents and not own)
    inherited = (name for parent in parents for name in _products(parent, others) or [parent.subject or ""])
    return own or list(dict.fromkeys(name for name in inherited if name and name != run.subject))
