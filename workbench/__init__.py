"""A terminal analytics workbench for how products and behaviours spread."""

from workbench.version import VERSION as __version__

__all__ = ["__version__"]
