"""Formats that libraries read, formats that are refused by name, and their limits."""

import gzip
import io
import lzma
import shutil
import subprocess
import zipfile
from datetime import date, datetime
from pathlib import Path

import networkx as nx
import pandas as pd
import pyreadstat
import pytest
import scipy.io

from workbench.ingest import limits

CASES = Path(__file__).parent / "cases"
IRIS = Path("/usr/lib/R/site-library/haven/examples/iris.sas7bdat")
PEOPLE = pd.DataFrame({"id": [1.0, 2.0], "sex": [1.0, 2.0], "age": [30.5, None], "joined": [date(2024, 1, 5)] * 2})
LABELS = {"id": {1: "Ann"}, "sex": {1: "woman", 2: "man"}}
STORED = "SELECT person_id, sex, age, joined::DATE FROM people ORDER BY 1"
EXPECTED = [("1", "woman", 30.5, date(2024, 1, 5)), ("2", "man", None, date(2024, 1, 5))]


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_labels_replace_codes_except_in_ids(load, shell, write):
    write(PEOPLE, "people.bin", variable_value_labels=LABELS)
    shell("import", "people", "people.bin")
    assert load.rows(STORED) == EXPECTED
    assert "cannot be read" in load.fails("people", Path("people.bin").read_bytes()[:300])


@pytest.mark.skipif(not IRIS.exists(), reason="the file comes with Debian's r-cran-haven")
def test_a_file_that_sas_wrote(load, shell):
    shell("import", "table", IRIS)
    sums = "SELECT count(*), round(sum(Sepal_Length), 6), round(sum(Petal_Width), 6), count(DISTINCT Species) FROM iris"
    assert load.rows(sums) == [(150, 876.5, 179.9, 3)]


def test_statas_floats_keep_their_digits(load, shell):
    pd.DataFrame({"id": [16000001, 2], "threshold": [0.1, 0.3]}, dtype="float32").to_stata("t.dta", write_index=False)
    shell("import", "thresholds", "t.dta")
    assert load.rows("SELECT person_id, threshold FROM thresholds ORDER BY 2") == [("16000001", 0.1), ("2", 0.3)]


def test_sas_transport(load, shell):
    pyreadstat.write_xport(PEOPLE, "people.xpt")
    shell("import", "people", "people.xpt")
    assert load.rows(STORED) == [("1", 1, *EXPECTED[0][2:]), ("2", 2, *EXPECTED[1][2:])]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R writes the file")
def test_what_r_saves(load, shell):
    script = """a <- data.frame(id = 1:2, sex = factor(c("woman", "man")), age = c(30.5, NA),
        joined = as.Date("2024-01-05"), seen = as.POSIXct(c("2024-01-05 10:00", NA), tz = "Europe/Paris"))
        a$vote <- structure(c(2, NA), labels = c(yes = 1, no = 2), class = c("haven_labelled", "vctrs_vctr", "double"))
        b <- a; save(a, b, file = "two.rda", compress = "xz")"""
    subprocess.run(["Rscript", "-e", script], check=True)
    assert "--sheet" in shell.fails("import", "people", "two.rda")
    shell("import", "people", "two.rda", "--sheet", "b")
    assert load.rows(STORED) == EXPECTED
    assert load.rows("SELECT seen, vote FROM people ORDER BY 1") == [(datetime(2024, 1, 5, 9), "no"), (None, None)]


@pytest.mark.parametrize("is_directed", [False, True])
def test_graphs_come_back_as_they_were_written(load, is_directed):
    graph = nx.gnm_random_graph(9, 7, seed=3, directed=is_directed)
    nx.set_edge_attributes(graph, {edge: place / 4 for place, edge in enumerate(graph.edges, 1)}, "weight")
    graph = nx.relabel_nodes(graph, lambda node: str(node + 1))
    scipy.io.mmwrite(market := io.BytesIO(), nx.to_scipy_sparse_array(graph))
    for content in ("\n".join(nx.generate_gexf(graph)), "\n".join(nx.generate_gml(graph)), market.getvalue()):
        load("edges", content, "--replace")
        assert load.column("SELECT is_directed FROM networks") == [is_directed]
        assert set(load.column("SELECT person_id FROM members")) == set(graph)
        ties = load.rows("SELECT person_id, contact_id, weight FROM contacts")
        assert sorted(ties) == sorted(graph.to_directed().edges(data="weight"))


def test_a_zip_with_several_tables_needs_a_choice(load):
    content = zipped(**{"a.csv": "id\na\n", "b.csv": "id\nb\n", "README.txt": "Hello"})
    assert "--sheet" in load.fails("people", content)
    load("people", content, "--sheet", "b.csv")
    load("people", lzma.compress(b"id\nc\n"))
    assert load.column("SELECT person_id FROM people ORDER BY 1") == ["b", "c"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"SQLite format 3\0\x10\0", "SQLite"),
        (gzip.compress(b"%PDF-1.7\n\xe2\xe3"), "PDF"),
        (b"<!DOCTYPE html><p>Sign in", "web page"),
        (b"digraph g {\n a -> b\n}", "Graphviz"),
        (b"\xf3\0\0\x01\x02", "binary format"),
    ],
    ids=range(5),
)
def test_a_format_that_is_not_read_is_named(load, content, name):
    assert name in load.fails("edges", content)


@pytest.mark.parametrize(
    ("limit", "kind", "file"),
    [
        ("STATISTICAL_CELLS", "people", "people.dta"),
        ("STATISTICAL_BYTES", "people", "people.dta"),
        ("R_BYTES", "people", "people.rds"),
        ("ZIP_BYTES", "people", "one_csv.zip"),
        ("GRAPH_BYTES", "edges", "gexf_undirected.gexf"),
        ("GRAPH_BYTES", "edges", "gml_small.gml"),
        ("MATRIX_ENTRIES", "edges", "mtx_pattern.mtx"),
        ("JSON_OBJECT_BYTES", "searches", "wiki_api.json"),
    ],
)
def test_each_format_has_a_limit(load, shell, monkeypatch, limit, kind, file):
    monkeypatch.setattr(limits, limit, 3)
    assert "limit" in shell.fails("import", kind, CASES / file)
