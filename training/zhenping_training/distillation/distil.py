"""Has a trained model answer the examples, and variations of them."""

from pathlib import Path

from rich.progress import Progress

from zhenping.graph import Graph
from zhenping_export.trained import TrainedModel, load_trained
from zhenping_training.data.examples import VARIED, Example
from zhenping_training.data.labelled import TrainingError
from zhenping_training.distillation.answers import ask, taught
from zhenping_training.distillation.second_opinion import svm_logits, with_svm
from zhenping_training.distillation.variations import variations
from zhenping_training.distillation.vector_store import vector_store
from zhenping_training.fitting.disk_cache import disk_cached
from zhenping_training.recipes import Options


def graph_of(model: TrainedModel, folder: Path) -> Graph:
    """`folder` is the model's own, where a teacher keeps its encoder's vectors."""
    if model.encoder is None:
        return model.graph
    store = vector_store(model.encoder, folder)
    return lambda ids: dict(model.network.predict_on_batch(store.vectors(ids)))


def with_teacher(
    examples: list[Example],
    teacher: Path,
    categories: tuple[str, ...],
    options: Options,
    folder: Path,
    progress: Progress,
) -> list[Example]:
    model = load_trained(teacher)
    if model.spec.settings.categories not in (categories, ()):
        raise TrainingError("The teacher was trained on other categories than this data has.")
    if not model.spec.settings.level_calibration:
        raise TrainingError("This teacher knows no levels. Train one with --recipe teacher.")

    varied = variations(examples, int(options.variations * len(examples)), options.seed)
    texts = [*(example.text for example in examples), *varied]
    answers = disk_cached(
        folder,
        "teacher",
        [model.spec.model_dump_json(), *texts],
        lambda: ask(model.spec, graph_of(model, teacher), texts, progress),
    )
    if options.svm_share:
        labels = [f"{options.seed} {e.negative} {e.category is None}" for e in examples]
        svm = disk_cached(
            folder, "svm", [*labels, *texts], lambda: svm_logits(examples, texts, options.seed)
        )
        answers = with_svm(answers, svm, options.svm_share)
    return taught([*examples, *(Example(text, kind=VARIED) for text in varied)], answers)
