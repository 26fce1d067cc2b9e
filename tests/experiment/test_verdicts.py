import pytest

MEASURE = ("experiment", "measure", "--name", "autumn_leaflet", "--until", "2025-01-01")


@pytest.mark.parametrize(
    ("options", "answer", "advice"),
    [
        ("--item veg_box --revenue 4 --cost 1", "worked, but did not pay", "Repeat it only at a lower cost."),
        ("--item veg_box --revenue 14 --cost 1", "may not have paid", "Cut its cost, or test more people."),
        ("--item veg_box --control leaflet", "did harm", "Stop it."),
        ("--spending", "is not shown to work", "Test more people before you decide"),
    ],
)
def test_each_outcome_of_a_trial_has_its_own_advice(sample, options, answer, advice):
    sample(*MEASURE, *options.split())
    [run] = sample.query("SELECT verdict, advice FROM runs")
    assert answer in run["verdict"].partition(". ")[0]
    assert run["advice"].startswith(advice) and run["verdict"].endswith(run["advice"])
