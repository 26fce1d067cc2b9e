"""The figures in docs/validation.md: plans on Ciao, and the worth of knowing the network on Ciao and Epinions."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import SHARED
from workbench.cli.main import app

KNOWLEDGE = ("--known-edges", "0,0.05,0.25,0.5", "--acquire", 500)


def main() -> None:
    data = SHARED / "data"
    with TemporaryDirectory() as folder:

        def workbench(file: str, *arguments: object) -> None:
            app([*map(str, arguments), "--db", str(Path(folder) / file)], standalone_mode=False)

        def study(file: str, *options: object) -> None:
            print(f"\n{file}:", *options, flush=True)
            workbench(file, "viral", *options, *KNOWLEDGE, "--format", "table")
            for table in ("sensitivity", "knowledge", "acquisition WHERE asked = 500"):
                workbench(file, "query", f"FROM latest.viral_{table}", "--format", "table")

        workbench("ciao", "import", "edges", data / "transactions/ciao_trust.parquet", "--directed")
        workbench("ciao", "import", "transactions", data / "transactions/ciao_reviews.parquet")
        workbench(
            "epinions", "import", "edges", data / "networks/epinions_trust.csv", "--directed", "--map", "formed_at=NULL"
        )
        study("ciao", "--category", 5, "--cost", "0.1,0.5")
        for file in ("ciao", "epinions"):
            # A cost below, and a cost above, what a wholly self-reliant person returns.
            for cost in (0.075, 0.15):
                study(file, "--intrinsic", 0.1, "--cost", cost)


if __name__ == "__main__":
    main()
