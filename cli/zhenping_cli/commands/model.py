"""`zhenping train` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

from zhenping_cli.commands.options import ColumnOption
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
    from zhenping_files.word_lists import read_words

    reviews, held_out, more = (read_labelled(f or (), column or ()) for f in (data, dev, untaught))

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
