from pathlib import Path
from zipfile import ZipFile

import duckdb
import pytest

from tests.store.conftest import made_once  # noqa: F401

IDS = ["Zq7ann", "Xw4bob", "Vj2cyd", "Kf9dee"]
ANN, BOB, CYD, DEE = IDS


def tables_of(path):
    """Each table's rows as text, in their stored order, read without the product."""
    with duckdb.connect(path, read_only=True) as file:
        names = file.sql("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
        return {
            f"{schema}.{table}": [
                row for (row,) in file.sql(f'SELECT whole::VARCHAR FROM {schema}."{table}" AS whole').fetchall()
            ]
            for schema, table in names
        }


def everything(path):
    """A file's bytes and all that it stores, since compression can hide a value from a search of the bytes."""
    path = Path(path)
    content = path.read_bytes()
    if path.suffix == ".xlsx":
        with ZipFile(path) as book:
            content = b"".join(map(book.read, book.namelist()))
    return content.decode("latin-1") + (str(tables_of(path)) if path.suffix == ".duckdb" else "")


def fill(shell):
    """A file where ids stand in every kind of declared place."""
    people = [f"{ANN},31,{BOB},Hm5@a.example", f"{BOB},32,{ANN},b@b.example", f"{CYD},33,{ANN},c@c.example"]
    text = "\n".join(["person_id,age,referrer,email", *people, f"{DEE},34,,d@d.example"])
    shell.load("people", "p", text, "--person-ids", "referrer")
    shell.load("edges", "net", f"source,target\n{ANN},{BOB}\n{BOB},{CYD}\n{CYD},{ANN}\n{CYD},{DEE}\n")
    shell.load("calls", "c", f"caller,callee,time\n{BOB},{ANN},2024-01-01\n{BOB},{CYD},2024-01-02\n")
    rows = f"{ANN},x,2024-01-01\n{BOB},x,2024-01-02\n{ANN},y,n0tadate\n{BOB},y,n0tadate\n"
    shell.load("transactions", "t", f"person,item,time\n{rows}", "--skip-bad")
    shell.load("thresholds", "th", f"person,product,threshold\n{ANN},x,0.1\n{BOB},x,0.2\n")
    shell.load("assignments", "trial", f"person,arm,cluster\n{ANN},mail,{ANN}\n{BOB},control,{BOB}\n{CYD},mail,{CYD}\n")
    shell.load("table", "vip", f"customer_id,level\n{ANN},1\n{DEE},2\n")
    shell("network")
    shell("spread", "--seeds", f"{ANN},{BOB}", "--threshold", 0.5)
    shell("query", "CREATE VIEW grown AS SELECT person_id FROM people WHERE age > 31", "--write")


@pytest.fixture
def town(shell, made_once):  # noqa: F811
    made_once(fill)
    return shell
