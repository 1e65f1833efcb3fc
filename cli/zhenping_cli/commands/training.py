"""`zhenping train`, `export`, `tune`, `compare` and `words`: the commands of the train extra."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from zhenping_cli.commands.options import ColumnOption, ModelOption
from zhenping_cli.commands.training_options import (
    BatchSizeOption,
    DataOption,
    DictionaryOption,
    EncoderOption,
    EpochsOption,
    OutputOption,
    StopwordsOption,
    VectorsOption,
)
from zhenping_cli.commands.training_setup import progress_bars, require_export, require_train_extra
from zhenping_training import defaults


def train(
    context: typer.Context,
    data: DataOption,
    output: OutputOption,
    recipe: Annotated[str, typer.Option(metavar="NAME", help="The method.")] = "default",
    dev: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE...", help="Reviews to calibrate on. Otherwise 5% are held out."),
    ] = None,
    teacher: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A trained model to distil.")
    ] = None,
    untaught: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE...", help="More reviews, which the teacher need not read."),
    ] = None,
    variations: Annotated[
        float, typer.Option(min=0, help="Texts that the teacher labels, per review.")
    ] = defaults.VARIATIONS,
    svm_share: Annotated[
        float, typer.Option(min=0, max=1, help="The say of an SVM in the teacher's labels.")
    ] = defaults.SVM_SHARE,
    dictionary: DictionaryOption = None,
    stopwords: StopwordsOption = None,
    vectors: VectorsOption = None,
    encoder: EncoderOption = defaults.ENCODER,
    epochs: EpochsOption = None,
    batch_size: BatchSizeOption = None,
    learning_rate: Annotated[
        float | None, typer.Option(min=1e-9, max=1, help="Instead of the recipe's.")
    ] = None,
    mixed_precision: Annotated[
        bool, typer.Option("--mixed-precision", help="Run BERT in 16 bits. For GPUs only.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    column: ColumnOption = None,
) -> None:
    """Train a model on labelled reviews."""
    require_train_extra()
    from zhenping_cli.labels import read_labelled
    from zhenping_cli.settings import load_settings
    from zhenping_files.word_lists import read_words

    settings = load_settings(context.obj)
    reviews, held_out, more = (
        read_labelled(paths or (), column or (), settings) for paths in (data, dev, untaught)
    )

    from zhenping_training import train as training
    from zhenping_training.recipes import Options, check_options

    options = Options(
        seed=seed,
        epochs=epochs,
        batch_size=batch_size,
        teacher=teacher,
        variations=variations,
        encoder=encoder,
        mixed_precision=mixed_precision,
        svm_share=svm_share,
        learning_rate=learning_rate,
        dictionary=read_words(dictionary),
        stopwords=read_words(stopwords),
        vectors=vectors,
    )
    check_options([recipe], options)
    with progress_bars() as progress:
        model = training.train(recipe, reviews, held_out, options, output, progress, more)
    typer.echo(f"Saved {output}, with the alert threshold {model.spec.settings.thresholds.alert}.")
    step = f"train --teacher {output} …" if model.encoder else f"export {output} -o BUNDLE"
    typer.echo(f"Next: zhenping {step}")


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `train`.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="BUNDLE", help="The folder to write.")
    ],
) -> None:
    """Turn a trained model into a checked ONNX bundle."""
    require_export()
    from zhenping_export import export as exporting
    from zhenping_export.trained import load_trained

    name = exporting.export(load_trained(folder), output)
    typer.echo(f"Wrote the bundle {name} to {output}. To use it, set ZHENPING_MODEL={output}")


def tune(
    context: typer.Context,
    output: OutputOption,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Reviews with levels or stars.")
    ] = None,
    test: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Reviews to test on. Otherwise a fifth is held out."),
    ] = None,
    desk: Annotated[
        bool, typer.Option("--desk", help="Take the desk's labels, marks and decisions too.")
    ] = False,
    decisions: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Staff's decisions, as exported.")
    ] = None,
    dictionary: DictionaryOption = None,
    model: ModelOption = None,
    epochs: EpochsOption = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    column: ColumnOption = None,
) -> None:
    """Make a model of your own from a shop's labels or stars."""
    if not (files or desk or decisions):
        raise typer.BadParameter("name a file of reviews, or give --desk.", param_hint="FILE")
    require_export()
    from zhenping.bundle import load_bundle
    from zhenping_cli import tuning
    from zhenping_cli.labels import read_labelled
    from zhenping_cli.settings import load_settings
    from zhenping_files.word_lists import read_words
    from zhenping_training.tuning.shop_data import Given, sift

    folder, settings = _bundle_folder(context, model), load_settings(context.obj)
    given = Given(
        read_labelled(files or (), column or (), settings),
        decisions=read_labelled(decisions or ()),
        test=read_labelled(test or (), column or (), settings),
    )
    old, words = load_bundle(folder).spec, read_words(dictionary)
    given = tuning.with_desk(given, settings) if desk else given
    data = sift(given, old.cleaning, old.settings.categories)

    from zhenping_training.recipes import Options
    from zhenping_training.tuning import tune as tuner
    from zhenping_training.tuning.starting import Start

    start = Start.read(folder)
    tuning.print_data(data)
    with progress_bars() as progress:
        result = tuner.tune(start, data, Options(seed, epochs, dictionary=words), output, progress)
    tuning.report(result, data, output, output / tuner.BUNDLE)


def compare(
    context: typer.Context,
    recipe: Annotated[list[str], typer.Option(metavar="NAME...", help="The methods.")],
    data: DataOption,
    test: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE...", help="Reviews to test on. Otherwise a fifth is held out."),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate, in this many folds.")
    ] = None,
    task: Annotated[
        Literal["sentiment", "category"], typer.Option(help="What to predict.")
    ] = "sentiment",
    seeds: Annotated[int, typer.Option(min=1, help="Repeat with this many seeds.")] = 1,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Use a fixed sample of this many reviews.")
    ] = None,
    epochs: EpochsOption = None,
    batch_size: BatchSizeOption = None,
    dictionary: DictionaryOption = None,
    stopwords: StopwordsOption = None,
    vectors: VectorsOption = None,
    encoder: EncoderOption = defaults.ENCODER,
    column: ColumnOption = None,
) -> None:
    """Train several recipes on one data set, and print how each does."""
    require_export()
    from zhenping_cli.labels import read_labelled
    from zhenping_cli.settings import load_settings
    from zhenping_files.word_lists import read_words

    settings = load_settings(context.obj)
    reviews, tested = (read_labelled(paths or (), column or (), settings) for paths in (data, test))

    from zhenping_training.evaluation import comparing
    from zhenping_training.evaluation.report import print_section
    from zhenping_training.recipes import Options

    options = Options(
        epochs=epochs,
        batch_size=batch_size,
        encoder=encoder,
        dictionary=read_words(dictionary),
        stopwords=read_words(stopwords),
        vectors=vectors,
    )
    trial = comparing.plan(task, reviews, tested, folds, limit)
    with progress_bars() as progress:
        table = comparing.compare(recipe, trial, options, seeds, progress)
    print_section(table)


def words(
    context: typer.Context,
    word: Annotated[str, typer.Argument(metavar="WORD")],
    model: ModelOption = None,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 10,
) -> None:
    """List the words nearest to a word, with their cosines."""
    require_train_extra()
    from zhenping.bundle import load_bundle
    from zhenping_files.inert import inert_text
    from zhenping_training.nearest import nearest_words

    for near, cosine in nearest_words(load_bundle(_bundle_folder(context, model)), word, limit):
        typer.echo(f"{cosine:.3f}\t{inert_text(near)}")


def _bundle_folder(context: typer.Context, model: Path | None) -> Path:
    from zhenping.bundle import DEFAULT_BUNDLE
    from zhenping_cli.settings import load_settings

    return Path(model or load_settings(context.obj).model or DEFAULT_BUNDLE)
