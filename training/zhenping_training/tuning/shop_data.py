"""A shop's labels and stars, sifted and split into what a model learns from and is tested on."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from zhenping.cleaning import Cleaner
from zhenping.spec import Cleaning
from zhenping_training.data.labelled import LabelledReview, TrainingError, text_hash
from zhenping_training.data.words import is_chinese_set
from zhenping_training.labelling.picking import words_of

FEWEST_LABELS = 50
FEWEST_OF_A_CATEGORY = 20
_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.2, 3000
# Stars teach little more past this many reviews, and tuning would take longer.
_MOST_WITHOUT_LEVEL = 40_000

Reviews = Sequence[LabelledReview]


@dataclass(frozen=True)
class Given:
    rows: Reviews
    # Readers' corrections and staff's decisions are about chosen reviews, so they never test.
    marks: Reviews = ()
    # A decision tells only whether its review complains.
    decisions: Reviews = ()
    test: Reviews = ()


@dataclass(frozen=True)
class ShopData:
    train: list[LabelledReview]
    decisions: list[LabelledReview]
    test: list[LabelledReview]
    categories: list[str]
    # What became of the rows, in words for the user.
    counts: dict[str, int]


def sift(given: Given, cleaning: Cleaning, known_categories: Sequence[str]) -> ShopData:
    cleaner = Cleaner(cleaning)

    def words(review: LabelledReview) -> str:
        """Script makes no difference either. A default sentence cleans to nothing."""
        return words_of(cleaner.clean(review.text)[0])

    read = [*given.rows, *given.marks, *given.decisions]
    rows, marks, decisions = (
        list(filter(_has_label, part)) for part in (given.rows, given.marks, given.decisions)
    )
    distinct = _distinct(rows, words)
    marked, decided = ({words(review): review for review in part} for part in (marks, decisions))
    test = list(filter(_has_label, given.test))
    # `zhenping label` gives empty reviews their level itself, so they alone are no test yet.
    if given.test and not any(map(words, test)):
        raise TrainingError("None of the reviews to test on has both words and a label or stars.")
    test = test or _held_out(distinct, {"", *marked, *decided})

    # The fuller label wins: a mark, then a level, then a decision, then stars.
    labelled = distinct | marked
    decided = {k: r for k, r in decided.items() if not (k in labelled and labelled[k].level)}
    unusable = {"", *map(words, test)}
    decisions = [review for key, review in decided.items() if key not in unusable]
    usable = [r for key, r in labelled.items() if key not in unusable and key not in decided]
    levelled = [review for review in usable if review.level]
    others = [review for review in usable if not review.level]
    train = levelled + others[:_MOST_WITHOUT_LEVEL]

    sizes = Counter(review.category for review in train if review.category)
    rare = {
        name: size
        for name, size in sizes.items()
        if size < FEWEST_OF_A_CATEGORY and name not in known_categories
    }
    categories = sorted(sizes.keys() - rare.keys())
    _require_enough(train, decisions, test, categories)
    with_label = [*rows, *marks, *filter(_has_label, given.decisions)]
    empty = sum(not words(review) for review in with_label)
    tested = len((labelled.keys() | decided.keys()) & unusable - {""})
    counts = {
        "Read": len(read),
        "Dropped: no label": len(read) - len(with_label),
        "Dropped: empty, or a default sentence": empty,
        "Dropped: duplicates": len(with_label) - empty - tested - len(usable) - len(decisions),
        "Dropped: also in the test" if given.test else "Held out": tested,
        f"Dropped: past {_MOST_WITHOUT_LEVEL:,} without a level": len(usable) - len(train),
        "To learn from: levels": len(levelled),
        "To learn from: decisions": len(decisions),
        "To learn from: stars or a category": len(train) - len(levelled),
        "To test on": len(test),
        **{f"Category added: {n}": sizes[n] for n in categories if n not in known_categories},
        **{f"Category dropped, as under {FEWEST_OF_A_CATEGORY}: {n}": rare[n] for n in rare},
    }
    return ShopData(train, decisions, test, categories, {k: n for k, n in counts.items() if n})


def stars_can_teach(reviews: Reviews) -> bool:
    """Good stars alone would teach that every review is content."""
    sides = Counter(review.sentiment for review in reviews)
    return min(sides["positive"], sides["negative"]) >= FEWEST_LABELS


def _has_label(review: LabelledReview) -> bool:
    return bool(review.level or review.sentiment or review.category)


def _distinct(rows: Reviews, words: Callable[[LabelledReview], str]) -> dict[str, LabelledReview]:
    """In the order of a hash, so that a later, longer export holds out much the same reviews."""
    copies: dict[str, list[LabelledReview]] = {}
    for review in rows:
        copies.setdefault(words(review), []).append(review)
    return {key: _commonest(copies[key]) for key in sorted(copies, key=text_hash)}


def _commonest(copies: list[LabelledReview]) -> LabelledReview:
    copies = [review for review in copies if review.level] or copies
    counts = Counter(review.level or review.sentiment for review in copies)
    return max(copies, key=lambda review: counts[review.level or review.sentiment])


def _held_out(distinct: dict[str, LabelledReview], never: set[str]) -> list[LabelledReview]:
    """The same share of those that complain and of the others, with a level and without."""
    groups: dict[tuple[bool, bool], list[LabelledReview]] = {}
    for key, review in distinct.items():
        if key not in never:
            groups.setdefault((bool(review.level), review.complains), []).append(review)
    held = []
    for (has_level, _), own in groups.items():
        alike = sum(len(each) for kind, each in groups.items() if kind[0] == has_level)
        held += own[: int(len(own) * min(_HELD_OUT_SHARE, _HELD_OUT_MOST / alike))]
    return held


def _require_enough(train: Reviews, decisions: Reviews, test: Reviews, goods: list[str]) -> None:
    levels = len(decisions) + sum(bool(review.level) for review in train)
    if levels < FEWEST_LABELS and not stars_can_teach(train) and len(goods) < 2:
        sides = Counter(review.sentiment for review in train)
        raise TrainingError(
            f"Tuning needs {FEWEST_LABELS} distinct reviews with a level or a decision, or as many "
            f"with good stars and with bad ones. Beside the test, there are {levels}, "
            f"{sides['positive']} and {sides['negative']}. `zhenping label` gets reviews labelled."
        )
    if not test:
        raise TrainingError("There are no reviews to test on. `zhenping label` draws a sample.")
    if not is_chinese_set([review.text for review in (*train, *decisions)]):
        raise TrainingError("Most of these reviews are not Chinese. Use `zhenping train` for them.")
