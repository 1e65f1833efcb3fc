"""A shop's export, sifted and split into the parts that train, calibrate and test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zhenping.cleaning import Cleaner
from zhenping.spec import Cleaning
from zhenping_training.data.labelled import LabelledReview, TrainingError, text_hash
from zhenping_training.data.noise import without_doubted_labels
from zhenping_training.data.words import is_chinese_set
from zhenping_training.train import require_both_classes

MIN_PER_CLASS = 50
# Of each class, for the test and as much again for calibration.
_HELD_OUT_SHARE = 0.1
_HELD_OUT_FEWEST, _HELD_OUT_MOST = 10, 3000
_MOST_REPEATS = 8


@dataclass(frozen=True)
class ShopData:
    train: list[LabelledReview]
    decisions: list[LabelledReview]
    dev: list[LabelledReview]
    test: list[LabelledReview]
    # What became of the rows, in words for the user.
    counts: dict[str, int]


def sift(
    rows: Sequence[LabelledReview],
    decisions: Sequence[LabelledReview],
    cleaning: Cleaning,
    seed: int,
    folder: Path,
) -> ShopData:
    cleaner = Cleaner(cleaning)

    def words_of(review: LabelledReview) -> str:
        """Copies differ in marks, spaces and script. A default sentence cleans to nothing."""
        return "".join(filter(str.isalnum, cleaner.clean(review.text)[0]))

    decided = {words_of(review): review for review in decisions if review.sentiment}
    labelled = [review for review in rows if review.sentiment]
    copies: dict[str, list[LabelledReview]] = {}
    for review in labelled:
        copies.setdefault(words_of(review), []).append(review)
    empty = copies.pop("", [])
    # In the order of a hash, so that a later, longer export holds out much the same reviews.
    reviews = [_commonest(copies[key]) for key in sorted(copies.keys() - decided, key=text_hash)]
    require_both_classes(reviews, MIN_PER_CLASS)
    if not is_chinese_set([review.text for review in reviews]):
        raise TrainingError("Most of these reviews are not Chinese. Use `zhenping train` for them.")

    tested, calibrating = _held_out(reviews)
    # The test keeps its labels as they are: to mend them with a model would favour its likes.
    given = [review for review in reviews if review.text not in tested]
    trusted = without_doubted_labels(given, seed, folder)
    train = [review for review in trusted if review.text not in calibrating]
    dev = [review for review in trusted if review.text in calibrating]
    test = [review for review in reviews if review.text in tested]
    counts = {
        "Read": len(rows),
        "Without stars or a sentiment": len(rows) - len(labelled),
        "Empty, or a default sentence": len(empty),
        "Duplicates": len(labelled) - len(empty) - len(reviews),
        "Label doubted, and set aside": sum(review.sentiment is None for review in trusted),
        "Staff decisions": len(decided),
        "To train": len(train) + len(decided),
        "To calibrate": len(dev),
        "To test": len(test),
    }
    return ShopData(train, list(decided.values()), dev, test, counts)


def balanced(reviews: Sequence[LabelledReview]) -> list[LabelledReview]:
    """Repeats the rarer of positive and negative, towards the number of the other."""
    sides = ([r for r in reviews if r.sentiment == side] for side in ("positive", "negative"))
    rare, common = sorted(sides, key=len)
    repeats = min(_MOST_REPEATS, round(len(common) / max(1, len(rare))))
    return [*reviews, *rare * (repeats - 1)]


def _commonest(copies: list[LabelledReview]) -> LabelledReview:
    [(sentiment, _)] = Counter(review.sentiment for review in copies).most_common(1)
    return next(review for review in copies if review.sentiment == sentiment)


def _held_out(reviews: Sequence[LabelledReview]) -> tuple[set[str], set[str]]:
    """The texts to test on and those to calibrate on, from the two ends of each class."""
    tested: set[str] = set()
    calibrating: set[str] = set()
    share = min(_HELD_OUT_SHARE, _HELD_OUT_MOST / len(reviews))
    for sentiment in ("positive", "negative"):
        own = [review.text for review in reviews if review.sentiment == sentiment]
        count = max(_HELD_OUT_FEWEST, int(share * len(own)))
        tested.update(own[:count])
        calibrating.update(own[-count:])
    return tested, calibrating
