"""Remakes the README's picture: `python -m docs.picture FOLDER`, where FOLDER holds the files of docs/korea.md."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import workbench

PICTURE = Path(__file__).parent / "images" / "korea.svg"


def main(data: Path) -> None:
    """Run the README's commands, and keep the first chart of their report."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        file = workbench.open(folder / "korea.duckdb")
        file.import_files("people", data / "people.csv")
        file.import_files("edges", data / "edges.csv", directed=True, name="korea")
        file.import_files("transactions", data / "adoptions.csv")
        file.run("diffusion", item=["family_planning"], period="year", traits=["age", "sons"])
        page = file.report(folder / "korea.md").read_text(encoding="utf-8")
        first = min(folder.glob("korea-figures/*.svg"), key=lambda figure: page.index(figure.name))
        shutil.copyfile(first, PICTURE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
