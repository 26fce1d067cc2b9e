"""The dark and the light theme, and the colours of a chart's series in each."""

from textual.theme import Theme

DARK = Theme(
    name="workbench-dark",
    primary="#5fb3f9",
    secondary="#b69cff",
    accent="#ffb86b",
    success="#6fd6a3",
    warning="#f2cc60",
    error="#ff7b86",
    foreground="#d9e1ee",
    background="#10141c",
    surface="#1a202c",
    panel="#242c3c",
    variables={
        "border-blurred": "#364158",
        "block-cursor-background": "#5fb3f9",
        "block-cursor-foreground": "#10141c",
        "block-cursor-blurred-background": "#2a3550",
        "scrollbar": "#364158",
        "scrollbar-background": "#10141c",
        "scrollbar-corner-color": "#10141c",
    },
)
LIGHT = Theme(
    name="workbench-light",
    primary="#1763b8",
    secondary="#6d42c7",
    accent="#b4530a",
    success="#17784a",
    warning="#8f6400",
    error="#c22c3c",
    foreground="#1f2733",
    background="#fbfbf9",
    surface="#eff1f4",
    panel="#e1e6ee",
    dark=False,
    variables={
        "border-blurred": "#bcc5d3",
        "block-cursor-background": "#1763b8",
        "block-cursor-foreground": "#fbfbf9",
        "block-cursor-blurred-background": "#d5e1f2",
        "scrollbar": "#bcc5d3",
        "scrollbar-background": "#fbfbf9",
        "scrollbar-corner-color": "#fbfbf9",
    },
)

_ON_DARK = ("#5fb3f9", "#ffb86b", "#6fd6a3", "#b69cff", "#ff7b86", "#f2e260", "#5fe0e6", "#f59ad8")
_ON_LIGHT = ("#1763b8", "#c2600f", "#17784a", "#6d42c7", "#c22c3c", "#857400", "#0b7f87", "#b5338a")
BASELINE_COLOUR = "#7d8799"


def series_colour(index: int, theme: Theme) -> str:
    """The colour of a chart's nth series."""
    colours = _ON_DARK if theme.dark else _ON_LIGHT
    return colours[index % len(colours)]
