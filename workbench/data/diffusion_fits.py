"""What a `diffusion` run hands on to the analyses that plan with it."""

from dataclasses import dataclass

from workbench import words
from workbench.data.choosing import choose_one
from workbench.data.runs import named_parent
from workbench.errors import UsageError
from workbench.store.session import Session

DIFFUSION_RUNS = "SELECT coalesce(label, run_id::VARCHAR) FROM runs WHERE analysis = 'diffusion'"


@dataclass(frozen=True)
class DiffusionFit:
    """A stored run, without its people."""

    run_id: int
    # The networks asked for, or else all that it fitted.
    networks: list[str]
    period: str
    horizon: int
    # Whether its headline finding is that the spread is consistent with contagion.
    is_contagious: bool
    # The estimate, and then its bounds.
    self_reliance: tuple[float, float, float]

    @property
    def network(self) -> str:
        """The only one, for an analysis that takes one."""
        return choose_one(f"network in run {self.run_id}", "--network", None, self.networks)


def read_fit(session: Session, reference: str, *networks: str | None) -> DiffusionFit:
    """The run that --diffusion-run names. `networks` are those asked for, which can only be its own."""
    run_id = named_parent(session, "--diffusion-run", reference, "diffusion").run_id
    [(period, horizon)] = session.rows(
        "SELECT DISTINCT period, horizon FROM results.diffusion_items WHERE run_id = ?", [run_id]
    )
    fitted = session.column("SELECT network FROM results.diffusion_networks WHERE run_id = ? ORDER BY ALL", [run_id])
    asked = [name for name in networks if name is not None]
    if others := [name for name in asked if name not in fitted]:
        own = f"the network {fitted[0]!r}" if len(fitted) == 1 else words.counted(len(fitted), "network")
        raise UsageError(
            f"Run {run_id} was fitted on {own}, and says nothing of {others[0]!r}. "
            "Leave out --network, or run `workbench diffusion` on that one."
        )
    conclusion = session.value("SELECT conclusion FROM findings WHERE run_id = ? AND is_headline", [run_id])
    [self_reliance] = session.rows(
        "SELECT estimate, lower, upper FROM findings WHERE run_id = ? AND finding = 'self_reliance'", [run_id]
    )
    return DiffusionFit(run_id, asked or fitted, period, horizon, conclusion == "helps", self_reliance)
