from tests.conftest import ROOT
from workbench.api.database import open_database
from workbench.store import built_ins

DATA = ("people", "items", "edges", "calls", "transactions", "choices", "thresholds", "query_logs", "outcomes")


def contents(path):
    with open_database(path).read() as session:
        return {name: session.rows(f"SELECT rows::VARCHAR FROM {name} AS rows ORDER BY 1") for name in DATA}


def test_the_shipped_sample_is_the_generators(shell, sample_file):
    shipped = (ROOT / "sample.duckdb").read_bytes()
    assert len(shipped) < 3_500_000
    shell.path.write_bytes(shipped)
    generated = contents(sample_file)
    assert all(generated.values())
    assert [name for name, rows in contents(shell.path).items() if rows != generated[name]] == [], "Run `make sample`."
    assert shell.path.read_bytes() == shipped, f"Its built-ins are not {built_ins.fingerprint()}. Run `make sample`."
    assert shell.query("SELECT DISTINCT is_synthetic, path FROM imports") == [{"is_synthetic": True, "path": None}]


def test_scale_sets_the_size_and_nothing_is_overwritten(shell):
    assert "synthetic" in shell("sample", "--scale", 0.25).err
    assert shell.query("SELECT count(*) AS people FROM people") == [{"people": 500}]
    before = shell.path.read_bytes()
    for command in ("sample", "demo"):
        assert "never overwrites" in shell.fails(command)
    assert shell.path.read_bytes() == before
