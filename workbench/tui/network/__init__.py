"""The network view: a map to explore, and plans to change on it."""

from workbench.tui.network.what_if import Network

__all__ = ["Network"]
