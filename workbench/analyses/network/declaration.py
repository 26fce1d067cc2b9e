"""`workbench network`."""

from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Column, Need, Table
from workbench.analyses.parameters import FINE_TUNING, option


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `network`."""

    network: tuple[str, ...] = option(
        "The networks to describe. Default: all.", (), suggestions="SELECT network FROM networks"
    )
    pivots: int | None = option(
        "Estimate betweenness and closeness from this many people. Default: exact, unless the network is large.",
        None,
        minimum=2,
        group=FINE_TUNING,
    )


_NETWORK = Column("network", "VARCHAR", "The network.")
_DEGREE = Column("degree", "INTEGER", "How many people a person can influence.")

SUMMARY = Table(
    "summary",
    "Each network's size and shape.",
    (
        _NETWORK,
        Column("people", "INTEGER", "Its members."),
        Column("ties", "BIGINT", "Distinct ties, without loops."),
        Column("components", "INTEGER", "Parts with no tie between them."),
        Column("largest_component", "INTEGER", "The people in the largest part."),
        Column("transitivity", "DOUBLE", "The share of two-step paths that a third tie closes.", is_share=True),
        Column("mean_degree", "DOUBLE", "The mean degree."),
        Column("max_degree", "INTEGER", "The highest degree."),
        Column("pivots", "INTEGER", "The sample behind betweenness and closeness. Null where they are exact."),
        Column("communities", "INTEGER", "Groups with many ties among them. Someone without ties is their own."),
        Column("modularity", "DOUBLE", "The share of ties within communities, less the share expected by chance."),
    ),
)
DEGREES = Table(
    "degrees",
    "The degree distribution.",
    (_NETWORK, _DEGREE, Column("people", "INTEGER", "How many have it.")),
)
PEOPLE = Table(
    "people",
    "Each person's centralities, the best connected first.",
    (
        _NETWORK,
        Column("person_id", "VARCHAR", "The person.", names="person"),
        _DEGREE,
        Column("betweenness", "DOUBLE", "The share of shortest paths between others that pass through them."),
        Column("closeness", "DOUBLE", "The inverse of their mean distance, times the share of people they reach."),
        Column("pagerank", "DOUBLE", "PageRank, with damping 0.85."),
        Column("eigenvector", "DOUBLE", "Eigenvector centrality. Null where it does not settle."),
        Column("core_number", "INTEGER", "The largest k such that they are in a group where all have k ties."),
        Column(
            "collective_influence",
            "DOUBLE",
            "(k − 1) times the sum of (k − 1) over those they can influence.",
        ),
        Column("component", "INTEGER", "Their part of the network, numbered from the largest."),
        Column("community", "INTEGER", "Their community, numbered from the largest."),
        Column(
            "bridging",
            "DOUBLE",
            "The chance that two of their ties, drawn at random, go to different communities.",
            is_share=True,
        ),
    ),
)
COMMUNITY_TIES = Table(
    "community_ties",
    "The ties between each pair of communities that has any.",
    (
        _NETWORK,
        Column("community", "INTEGER", "The larger of the two."),
        Column("other_community", "INTEGER", "The other."),
        Column("ties", "BIGINT", "The ties between them, in either direction."),
    ),
)

ANALYSES = (
    Analysis(
        command="network",
        question="Who is best connected, and how is the network divided?",
        summary="Describe a network, and find its communities and central people.",
        method=(
            "Ties are counted once, without loops, and not at all if their weight is 0 or less. "
            "In a directed network, centralities follow "
            "influence, from target to source, while components, cores and transitivity ignore direction. "
            "So do communities, which maximise modularity by the Leiden method. "
            "On large networks, betweenness and closeness are estimated from a random sample of people."
        ),
        options=Options,
        needs=(Need("edges"),),
        tables=(SUMMARY, DEGREES, PEOPLE, COMMUNITY_TIES),
        headline="summary",
        action="people",
        read="network.read:read",
        compute="network.compute:compute",
        action_columns=("person_id", "network", "degree", "betweenness", "pagerank", "community"),
        example={},
        usage=(
            ("Describe every network.", "workbench network"),
            ("Save each person's measures.", "workbench network --network town --show people --format csv"),
        ),
    ),
)
