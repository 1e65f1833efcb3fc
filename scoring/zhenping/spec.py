"""Everything about a model but its weights. Training writes it, and a bundle carries it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

SegmenterName = Literal["jieba", "rjieba", "characters"]
Probability = Annotated[float, Field(ge=0, le=1)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Cleaning(_Frozen):
    """Rewrites that keep every character in its place, so that spans point into the original."""

    # Two strings of one length: each character of the first becomes that of the second.
    replace: str
    replace_with: str
    # Patterns over the text after that. The match, or its group if it has one, is not read.
    ignore: tuple[str, ...]
    # What follows a match is read apart from what precedes it, as a follow-up is.
    follow_up_marker: str
    # Cleaned words that the segmenter is to keep whole, and cleaned words that are not read.
    dictionary: tuple[str, ...] = ()
    stopwords: tuple[str, ...] = ()


class Thresholds(_Frozen):
    # The chances from which a review is a remark, a complaint, and an urgent one.
    remark: Probability = 0.5
    alert: Probability = 0.9
    urgent: Probability = 0.5
    topic: Probability = 0.4
    fake_negative: Probability = 0.05
    deep_positive: Probability = 0.05
    deep_negative: Probability = 0.95
    deep_words: int = 30
    # Neutral reviews are rare in training, so the model is never very sure of one.
    neutral: Probability = 0.2
    category: Probability = 0.5


class Calibration(_Frozen):
    """A chance is sigmoid(scale * logit + shift)."""

    scale: float = 1.0
    shift: float = 0.0


class Reference(_Frozen):
    """What the model saw on its dev reviews. A stream that strays far from this has drifted."""

    unknown_word_rate: Probability
    # The share of readable reviews in each tenth of p_negative.
    score_shares: tuple[Probability, ...]


class ModelSettings(_Frozen):
    recipe: str
    segmenter: SegmenterName
    # A window is padded to the first of these that holds it. Its padding then depends on nothing
    # but itself, so its batch cannot change its score, and the graph needs no mask.
    lengths: Annotated[tuple[Annotated[int, Field(gt=0)], ...], Field(min_length=1)]
    categories: tuple[str, ...] = ()
    calibration: Calibration = Calibration()
    # For a graph that gives `level`. Without one, a review complains by its p_negative.
    level_calibration: tuple[Calibration, Calibration, Calibration] | None = None
    thresholds: Thresholds = Thresholds()
    reference: Reference | None = None


class ModelSpec(_Frozen):
    settings: ModelSettings
    cleaning: Cleaning
    vocabulary: tuple[str, ...]
