"""Every public file imports as it is. The counts come from pandas, networkx and plain lines."""

import networkx as nx
import pandas as pd
import polars as pl
import pytest

pytestmark = pytest.mark.real_data

A_ROW_PER_LINE = [
    ("edges", "networks/schools/*.csv", []),
    ("edges", "networks/facebook.csv", ["--directed"]),
    ("edges", "networks/epinions_trust.csv", ["--directed", "--map", "formed_at=NULL"]),
    ("edges", "korea/edges.csv", []),
    ("edges", "transactions/ciao_trust.parquet", []),
    ("people", "korea/people.csv", []),
    ("items", "search/films.csv", []),
    ("calls", "calls/*.csv", ["--time-origin", "2014-02-02", "--on-overlap", "append"]),
    ("transactions", "korea/adoptions.csv", []),
    ("transactions", "transactions/ciao_reviews.parquet", []),
    ("transactions", "transactions/online_retail.parquet", []),
    ("thresholds", "thresholds/*.csv", []),
    ("searches", "search/film_views.csv", []),
    ("searches", "search/flu_search.csv", []),
    ("outcomes", "search/flu_ili.csv", []),
    ("outcomes", "search/film_revenue.csv", []),
    ("outcomes", "search/autos.csv", []),
    ("outcomes", "search/downloads/fred_ICNSA.csv", ["--dated", "end"]),
    ("outcomes", "search/billboard_2009.csv", ["--map", "item=title || artist", "--dated", "end"]),
]


@pytest.mark.parametrize(("kind", "pattern", "options"), A_ROW_PER_LINE)
def test_a_row_per_line(load, shell, shared, kind, pattern, options):
    files = sorted((shared / "data").glob(pattern))
    shell("import", kind, *files, *options)
    counts = [len(pl.read_parquet(file) if file.suffix == ".parquet" else pd.read_csv(file)) for file in files]
    assert load.column("SELECT rows FROM imports ORDER BY import_id") == counts
    assert load.column(f"SELECT count(*) FROM {'query_logs' if kind == 'searches' else kind}") == [sum(counts)]


def test_network_formats(load, shell, shared):
    folder = shared / "data/networks/formats"
    shell("import", "edges", *folder.iterdir(), folder.parent / "schools/school_01.csv")

    def ties(name):
        return set(load.rows(f"SELECT person_id, contact_id FROM contacts WHERE network = '{name}'"))

    assert ties("school_01_matrix") == ties("school_01") != set()
    for name, graph in {
        "lesmis": nx.read_graphml(folder / "lesmis.graphml"),
        "wiki-Vote": nx.read_edgelist(folder / "wiki-Vote.txt", create_using=nx.DiGraph),
        "advogato": nx.read_weighted_edgelist(folder / "out.advogato"),
    }.items():
        assert ties(name) == {(one, other) for one, other in graph.to_directed().edges if one != other}
    sections = (folder / "SAMPSON.NET").read_text().split("*Arcs")[1:]
    assert {part.split('"')[1]: len(ties("SAMPSON_" + part.split('"')[1])) for part in sections} == {
        part.split('"')[1]: len(part.strip().splitlines()) - 1 for part in sections
    }


def test_the_raw_retail_week(load, shell, shared):
    file = shared / "data/transactions/online_retail_first_week_raw.csv"
    shell("import", "transactions", file, "--map", "amount=Quantity*Price")
    known = pd.read_csv(file).dropna(subset="Customer ID")
    [(count, total)] = load.rows("SELECT count(*), sum(amount)::DOUBLE FROM transactions")
    assert (count, total) == (len(known), pytest.approx((known.Quantity * known.Price).sum()))
    bought = known[known.Quantity >= 0].groupby(["Customer ID", "StockCode"])
    assert load.column("SELECT count(*) FROM adoptions") == [bought.ngroups]


def test_surveys(load, shell, shared):
    files = sorted((shared / "data/choices").iterdir())
    shell("import", "choices", *files)
    for file in files:
        frame = pd.read_csv(file)
        tasks = frame.groupby(list(frame.columns[:2])).ngroups
        counts = load.rows(f"SELECT count(*), count(*) FILTER (is_chosen) FROM choices WHERE study = '{file.stem}'")
        assert counts == [(len(frame), tasks)]


def test_wide_tables_and_downloads(load, shell, shared):
    folder = shared / "data/search"
    files = [*sorted(folder.glob("downloads/trends_*")), folder / "flu_terms.csv"]
    shell("import", "searches", *files)
    for import_id, file in enumerate(files, 1):
        titles = 2 if file.read_text().startswith("Cat") else 0
        frame = pd.read_csv(file, skiprows=titles, sep=";" if "semicolon" in file.name else ",", index_col=0, dtype=str)
        total = frame.replace(r"<\s*1", "0.5", regex=True).astype(float).to_numpy().sum()
        rows = load.rows(f"SELECT count(*), sum(volume) FROM store.query_logs WHERE import_id = {import_id}")
        assert rows == [(frame.size, total)]
    shell("import", "outcomes", folder / "downloads/ILINet.csv")
    clean = pd.read_csv(folder / "flu_ili.csv")
    assert load.rows("SELECT period::VARCHAR, value FROM outcomes ORDER BY 1") == list(clean.itertuples(index=False))
