"""Trains several recipes on the same reviews, and measures each on the same others."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
from rich.progress import Progress
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from zhenping import Review, Scorer
from zhenping.arrays import Ints
from zhenping_export.export import export
from zhenping_training.data.labelled import LabelledReview, TrainingError
from zhenping_training.evaluation.report import Section
from zhenping_training.fitting.shallow import ShallowRun
from zhenping_training.recipes import Options, Recipe, Shallow, check_options, recipe_named
from zhenping_training.train import MIN_PER_CLASS, require_both_classes, train

Task = Literal["sentiment", "category"]
_HEADER = ["Recipe", "Accuracy", "±", "Precision", "Recall", "F1", "Train s", "Reviews/s"]


@dataclass(frozen=True)
class Trial:
    """Reviews, and for each split of them the rows to train on and the rows to test on."""

    task: Task
    reviews: list[LabelledReview]
    splits: list[tuple[Ints, Ints]]

    def labels(self, rows: Ints) -> list[str]:
        return [getattr(self.reviews[row], self.task) for row in rows]

    def texts(self, rows: Ints) -> list[str]:
        return [self.reviews[row].text for row in rows]


@dataclass(frozen=True)
class _Run:
    labels: list[str]
    answers: list[str]
    training_seconds: float
    scoring_seconds: float


def plan(
    task: Task,
    reviews: Sequence[LabelledReview],
    test: Sequence[LabelledReview],
    folds: int | None,
    limit: int | None,
) -> Trial:
    """Without `test` or `folds`, a fifth of the reviews is held out."""
    if test and folds:
        raise TrainingError("Give either --test or --folds.")
    tested = _labelled(test, task)
    held_out = {review.text for review in test}
    own = [review for review in _labelled(reviews, task) if review.text not in held_out]
    if not own or (test and not tested):
        raise TrainingError(f"The {'test ' if own else ''}reviews have no {task} labels.")
    own = random.Random(0).sample(own, min(limit or len(own), len(own)))
    require_both_classes(own, max(2 * MIN_PER_CLASS, folds or 0))
    rows = np.arange(len(own) + len(tested))
    if test:
        return Trial(task, own + tested, [(rows[: len(own)], rows[len(own) :])])
    labels = [getattr(review, task) for review in own]
    splits = list(StratifiedKFold(folds or 5).split(rows, labels))
    return Trial(task, own, splits[: folds or 1])


def _labelled(reviews: Sequence[LabelledReview], task: Task) -> list[LabelledReview]:
    usable = (r for r in reviews if getattr(r, task) not in (None, "neutral"))
    return list({review.text: review for review in usable}.values())


def compare(
    names: Sequence[str], trial: Trial, options: Options, seeds: int, progress: Progress
) -> Section:
    check_options(names, options)
    for name in names:
        recipe = recipe_named(name)
        able = not isinstance(recipe, Recipe) or recipe.full_verdict or recipe.learns_category
        if trial.task == "category" and not able:
            raise TrainingError(f"The recipe {name} learns no categories.")

    # No written sample has a category, and on a small set they would take most of the time.
    options = replace(options, written_samples=trial.task != "category")
    rows = []
    for name in progress.track(names, description="Comparing"):
        recipe = recipe_named(name)
        runs: list[_Run] = []
        for seed in range(seeds):
            seeded = replace(options, seed=seed)
            if isinstance(recipe, Shallow):
                runs += _shallow_runs(recipe, trial, seeded)
            else:
                runs += _network_runs(name, trial, seeded, progress)
        rows.append([name, *_figures(runs)])
    train_rows, test_rows = trial.splits[0]
    title = (
        f"{trial.task.capitalize()}: trained on {len(train_rows):,} reviews and tested on "
        f"{len(test_rows):,}. Runs: {seeds * len(trial.splits)}. Seconds are CPU time"
    )
    return Section(title, _HEADER, rows)


def _shallow_runs(recipe: Shallow, trial: Trial, options: Options) -> Iterator[_Run]:
    """Features need no labels, so the folds share them. A review that only tests has no part."""
    start = time.process_time()
    known = np.unique(np.concatenate([train_rows for train_rows, _ in trial.splits]))
    run = ShallowRun(recipe, trial.texts(known), options)
    features = run.features(trial.texts(known))
    shared_seconds = time.process_time() - start
    for train_rows, test_rows in trial.splits:
        start = time.process_time()
        classifier = run.fit(features[known.searchsorted(train_rows)], trial.labels(train_rows))
        trained = time.process_time()
        answers = classifier.predict(run.features(trial.texts(test_rows))).tolist()
        scoring_seconds = time.process_time() - trained
        seconds = shared_seconds + trained - start
        yield _Run(trial.labels(test_rows), answers, seconds, scoring_seconds)


def _network_runs(name: str, trial: Trial, options: Options, progress: Progress) -> Iterator[_Run]:
    """A network is measured as the service would run it: exported, and behind a Scorer."""
    for train_rows, test_rows in trial.splits:
        shown = set(progress.task_ids)
        with TemporaryDirectory() as folder:
            start = time.process_time()
            reviews = [trial.reviews[row] for row in train_rows]
            model = train(name, reviews, (), options, Path(folder), progress)
            seconds = time.process_time() - start
            export(model, Path(folder, "bundle"))
            scorer = Scorer(Path(folder, "bundle"))
        for task in set(progress.task_ids) - shown:
            progress.remove_task(task)
        tested = [Review(review_id="-", text=text) for text in trial.texts(test_rows)]
        start = time.process_time()
        records = scorer.score_records(tested)
        scoring_seconds = time.process_time() - start
        if trial.task == "category":
            answers = [record["category"] or "none" for record in records]
        else:
            scores = [record["p_negative"] for record in records]
            answers = ["none" if p is None else ("positive", "negative")[p >= 0.5] for p in scores]
        yield _Run(trial.labels(test_rows), answers, seconds, scoring_seconds)


def _figures(runs: Sequence[_Run]) -> list[str]:
    """Means over the runs. Precision, recall and F1 are means over the classes too."""
    accuracies = [accuracy_score(run.labels, run.answers) for run in runs]
    others = [
        precision_recall_fscore_support(
            run.labels, run.answers, labels=np.unique(run.labels), average="macro", zero_division=0
        )[:3]
        for run in runs
    ]
    speed = sum(len(run.labels) for run in runs) / sum(run.scoring_seconds for run in runs)
    return [
        f"{np.mean(accuracies):.2%}",
        f"{100 * np.std(accuracies, ddof=1):.2f}" if len(runs) > 1 else "",
        *(f"{figure:.3f}" for figure in np.mean(others, axis=0)),
        f"{np.mean([run.training_seconds for run in runs]):.1f}",
        f"{speed:,.0f}",
    ]
