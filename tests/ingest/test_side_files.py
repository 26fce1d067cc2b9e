"""Tables that an option names are read as imports are, but their errors offer no option of `import`."""

import pytest

from workbench.errors import DataError
from workbench.ingest.side_files import read_table


def test_columns_are_found_by_name_and_numbers_are_spelled_plainly(tmp_path):
    file = tmp_path / "plans.csv"
    file.write_text("Our plans;;\nPLAN;Unit price;code\n basic ;1.234,50 €;007\n;;\npro;free;\n", encoding="utf-8")
    assert read_table(file).rows() == [("basic", "1.234,50 €", "007"), ("pro", "free", None)]
    rows = read_table(file, ["unit_price", "plan", "colour"], numeric=["unit_price"])
    assert rows.to_dict(as_series=False) == {"unit_price": ["1234.50", "free"], "plan": ["basic", "pro"]}
    assert read_table(file, ["colour"]).columns == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,price\nx,1\ny\nz,3\n", "line 3"),
        (b"a,price\n\xe9,1\n", "Save it as UTF-8"),
        (b"a;price\nx;1.234\n", "decimal mark or a thousands separator"),
        ("a,price\nx,$1\ny,€2\n".encode(), "mixes the currencies"),
        (b"price,price\n1,2\n", "two columns are called 'price'"),
    ],
)
def test_errors_name_the_file_and_no_option(tmp_path, content, cause):
    (file := tmp_path / "plans.csv").write_bytes(content)
    with pytest.raises(DataError, match=f"^plans.csv.*{cause}") as error:
        read_table(file, numeric=["price"])
    assert "--" not in str(error.value)


def test_an_id_map_and_a_design_are_read_by_their_names(load):
    ids = load.file("note,New,Old\nx,p1,7.0\n", "ids.csv")
    design = load.file("brand,Concept,Task,Version\n3,1,1.0,1.0\n4,2,1.0,1.0\n", "design.csv")
    load("choices", "id,Version,choice1\n7,1,2\n", "--id-map", ids, "--design", design)
    assert load.rows("SELECT respondent_id, attributes FROM choices WHERE is_chosen") == [("p1", {"brand": "level 4"})]


def test_with_keeps_ids_as_written_and_reads_full_width_digits(load, shell):
    load.file("person_id,n\n1.10,１２．５\n1.1,2\n12.0,3\n")
    assert shell("query", "FROM t", "--with", "t=data.csv").out == "person_id,n\n1.10,12.5\n1.1,2.0\n12,3.0\n"
