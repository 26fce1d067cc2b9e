"""The tables of a `target` run."""

from workbench.analyses.declaration import Column, Table
from workbench.analyses.promises import PROMISES


def _numbers(**helps: str) -> tuple[Column, ...]:
    return tuple(Column(name, "DOUBLE", help) for name, help in helps.items())


def _shares(**helps: str) -> tuple[Column, ...]:
    return tuple(Column(name, "DOUBLE", help, is_share=True) for name, help in helps.items())


def _counts(**helps: str) -> tuple[Column, ...]:
    return tuple(Column(name, "BIGINT", help) for name, help in helps.items())


def _table(name: str, help: str, *columns: Column) -> Table:
    item = Column("item_id", "VARCHAR", "The campaign's item under --each, and otherwise null.", names="item")
    category = Column("category", "VARCHAR", "The campaign's category under --categories, and otherwise null.")
    return Table(name, help, (*columns, item, category))


_MODEL = (
    Column(
        "baseline",
        "VARCHAR",
        "constant, traits, past_adoption, past_spending, history, own_features, segments, list for the model "
        "that is made for the list, or sort for the best plain sort.",
    ),
    Column(
        "model",
        "VARCHAR",
        "baseline (alone), social (with adopting contacts), degree (with the number of contacts), "
        "social_and_degree, or richer (with all network features).",
    ),
)
_PERSON = Column("person_id", "VARCHAR", "The person.", names="person")
_SCORE = Column(
    "score", "DOUBLE", "The probability that they adopt within a period as long as period 2.", is_share=True
)
_SHARE = Column("share", "DOUBLE", "The top of the list, as a share of the population.", is_share=True)
_BOUNDS = _numbers(lower="The lower end of its 95% interval.", upper="The upper end.")
_GAIN_BOUNDS = _numbers(lower="The lower end of a 95% interval that holds for all baselines.", upper="The upper end.")

TABLES = (
    _table(
        "models",
        "Each model on the held-out folds, at the share that the verdict judges.",
        *_MODEL,
        *_numbers(lift="The top's adoption rate over everyone's.", gain="That lift less the baseline's."),
        *_GAIN_BOUNDS,
        *_numbers(
            rmse="The root mean squared error of its probabilities.",
            auc="The chance that it ranks an adopter above someone who did not adopt.",
            log_loss="The mean of minus the log probability of what happened.",
        ),
    ),
    _table(
        "rates",
        "Adoption in period 2, by adopting contacts in period 1. It counts everyone known, with any late joiners.",
        Column("adopting_contacts", "INTEGER", "The count. 4 means 4 or more."),
        *_counts(people="How many had it.", adopters="How many of them adopted."),
        *_shares(rate="Their adoption rate."),
        *_BOUNDS,
    ),
    _table(
        "trait_rates",
        "Adoption in period 2 by each trait and by past adoption, with and without an adopting contact.",
        Column("trait", "VARCHAR", "The trait, or past adoption in period 1."),
        Column("level", "VARCHAR", "Its value or band. Null for those who lack one.", quotes_traits=True),
        Column("has_adopting_contact", "BOOLEAN", "Whether a contact adopted in period 1. Null without a network."),
        *_counts(people="How many there were.", adopters="How many of them adopted."),
        *_shares(rate="Their adoption rate."),
        *_BOUNDS,
    ),
    _table(
        "lift",
        "The top of each model's held-out list, at each length.",
        *_MODEL,
        _SHARE,
        *_shares(rate="Its adoption rate."),
        *_numbers(lift="That rate over everyone's."),
        *_BOUNDS,
    ),
    _table(
        "gains",
        "Paired differences in lift between models on one baseline, and between the list's model and the sort.",
        *_MODEL,
        Column("against", "VARCHAR", "The model that it is compared with."),
        _SHARE,
        *_numbers(gain="Its lift less the other's."),
        *_GAIN_BOUNDS,
    ),
    _table(
        "whole_list",
        "Paired differences in log loss, over everyone, between models on one baseline.",
        *_MODEL,
        Column("against", "VARCHAR", "The model that it is compared with."),
        *_numbers(gain="How far its log loss is below the other's, as a share of that."),
        *_GAIN_BOUNDS,
    ),
    _table(
        "people",
        "The list to act on, scored from the newest data for the period to come.",
        _PERSON,
        _SCORE,
        Column("rank", "INTEGER", "Their place, from 1. Ties are in an order drawn from their ids."),
        Column(
            "added",
            "DOUBLE",
            "With --experiment: what reaching them adds to their chance. It sets the rank.",
            is_share=True,
        ),
        Column(
            "own_score", "DOUBLE", "Their score without the network's terms, which `viral` starts from.", is_share=True
        ),
    ),
    _table(
        "best_next",
        "Each person's likeliest item or category, with --each or --categories.",
        _PERSON,
        _SCORE,
        Column("rank", "INTEGER", "Their place, from 1."),
    ),
    _table("rival_list", "The top of the best plain sort, for the track record.", _PERSON),
    PROMISES,
    _table(
        "profit",
        "The expected profit of each length of the list, with --revenue and --cost.",
        *_counts(people="How many are reached."),
        *_numbers(
            adopters="How many are expected to adopt, or with --experiment how many more.",
            profit="Revenue less cost. Without --experiment, it counts sales that would have happened anyway.",
        ),
        Column("is_best", "BOOLEAN", "Whether this is the most profitable length."),
    ),
    _table(
        "two_stage",
        "A campaign replayed in period 2: the top of the best baseline's list, then its adopters' contacts.",
        *_counts(
            first_people="Those reached in the first half of the period.",
            first_adopters="Those of them who adopted in that half.",
            second_people="Those newly reached in the second half, for having such an adopter as a contact.",
            second_adopters="Those of them who adopted in that half.",
        ),
        *_shares(rate="Adopters per person reached, over both stages."),
        *_BOUNDS,
        *_numbers(
            predicted_rate="The rate by Theorem 2, from p, k and p_social.",
            baseline_rate="The rate if the second stage reaches as many, but further down the baseline's list.",
            p="The first stage's rate.",
            k="How many people each of its adopters can influence.",
            p_social="The second half's rate among everyone with a contact who adopted in the first.",
        ),
    ),
    _table(
        "coefficients",
        "Each logistic model, fitted on all folds and cut-offs.",
        *_MODEL,
        Column("term", "VARCHAR", "The term.", quotes_traits=True),
        *_numbers(
            coefficient="Its effect on the log odds. Null where other terms explain it.",
            standard_error="The coefficient's standard error.",
        ),
        Column("is_penalised", "BOOLEAN", "Whether it has a ridge: it is the list's, or the outcomes separated."),
        Column(
            "sql",
            "VARCHAR",
            "The term over `people`, `features` (target_features) and `own` (--features).",
            quotes_traits=True,
        ),
    ),
    _table(
        "campaigns",
        "The verdict on each campaign.",
        *_counts(people="The population.", adopters="Those who adopted in period 2."),
        Column("helps_over", "VARCHAR", "The strongest baseline that adopting contacts clearly improve, if any."),
        *_numbers(gain="The gain in lift over that baseline, or else over the strongest."),
        *_GAIN_BOUNDS,
        *_shares(up_to_share="The longest list that the gain is clear for."),
        Column("beats_degree", "BOOLEAN", "Whether a clear gain remains once the number of contacts is known."),
        Column("list_baseline", "VARCHAR", "The baseline of the model that scores the list."),
        Column("list_model", "VARCHAR", "That model."),
        Column("note", "VARCHAR", "Why the campaign was skipped, if it was."),
        Column(
            "helps_whole_list", "BOOLEAN", "Whether adopting contacts clearly cut the strongest baseline's log loss."
        ),
        Column("rival", "VARCHAR", "The best plain sort, where people have a history to sort by."),
    ),
)
