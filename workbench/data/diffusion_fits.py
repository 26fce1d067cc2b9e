"""What a `diffusion` run hands on to the analyses that plan with it."""

from dataclasses import dataclass

from workbench.data.runs import named_parent
from workbench.errors import UsageError
from workbench.store.session import Session

DIFFUSION_RUNS = "SELECT coalesce(label, run_id::VARCHAR) FROM runs WHERE analysis = 'diffusion'"


@dataclass(frozen=True)
class DiffusionFit:
    """A stored run, without its people."""

    run_id: int
    network: str
    period: str
    horizon: int
    # Whether its headline finding is that the spread is consistent with contagion.
    is_contagious: bool
    # The estimate, and then its bounds.
    self_reliance: tuple[float, float, float]


def read_fit(session: Session, reference: str, *networks: str | None) -> DiffusionFit:
    """The run that --diffusion-run names. `networks` are those asked for, which can only be its own."""
    run_id = named_parent(session, "--diffusion-run", reference, "diffusion").run_id
    [(network, period, horizon)] = session.rows(
        "SELECT DISTINCT network, period, horizon FROM results.diffusion_items WHERE run_id = ?", [run_id]
    )
    if others := [name for name in networks if name not in (network, None)]:
        raise UsageError(
            f"Run {run_id} was fitted on the network {network!r}, and says nothing of {others[0]!r}. "
            "Leave out --network, or run `workbench diffusion` on that one."
        )
    conclusion = session.value("SELECT conclusion FROM findings WHERE run_id = ? AND is_headline", [run_id])
    [self_reliance] = session.rows(
        "SELECT estimate, lower, upper FROM findings WHERE run_id = ? AND finding = 'self_reliance'", [run_id]
    )
    return DiffusionFit(run_id, network, period, horizon, conclusion == "helps", self_reliance)
