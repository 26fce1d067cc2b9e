"""Reads each network, with the measures that the file has kept."""

from workbench.analyses.network.declaration import Options
from workbench.data import Session
from workbench.data.centralities import Centralities
from workbench.data.choosing import choose_some
from workbench.data.networks import network_names, read_network


def read(session: Session, options: Options) -> list[Centralities]:
    """The networks asked for, or all."""
    names = choose_some("network", options.network, network_names(session))
    return [Centralities(session, read_network(session, name), options.pivots) for name in names]
