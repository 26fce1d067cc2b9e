def test_target_refuses_a_reduced_log_under_any_name(shell):
    rows = [f"p{number % 7},tea,2024-{number % 12 + 1:02}-28" for number in range(60)]
    (shell.folder / "log.csv").write_text("\n".join(["person,item,time", *rows]))
    shell("reduce", "transactions", "log.csv", "--output", "small")
    (shell.folder / "small/first_transactions.parquet").rename(shell.folder / "sales.parquet")
    shell("import", "transactions", "sales.parquet")
    assert "`workbench reduce` dropped from sales.parquet" in shell.fails("target")
