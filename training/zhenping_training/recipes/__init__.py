"""The recipes that `zhenping train` and `compare` offer."""

from collections.abc import Iterable

from zhenping_training.data.labelled import TrainingError
from zhenping_training.recipes import (
    book_vectors,
    default,
    mffmb,
    stacked_lstm,
    teacher,
    vector_bilstm,
    word2vec_lstm,
)
from zhenping_training.recipes.recipe import Options, Recipe
from zhenping_training.recipes.shallow import Shallow

__all__ = ["RECIPES", "Options", "Recipe", "Shallow", "check_options", "recipe_named"]

RECIPES: dict[str, Recipe | Shallow] = {
    "default": default.RECIPE,
    **stacked_lstm.RECIPES,
    **word2vec_lstm.RECIPES,
    **book_vectors.RECIPES,
    **mffmb.RECIPES,
    **vector_bilstm.RECIPES,
    "teacher": teacher.RECIPE,
}


def recipe_named(name: str) -> Recipe | Shallow:
    if name not in RECIPES:
        raise TrainingError(f"There is no recipe {name!r}. Choose one of: {', '.join(RECIPES)}.")
    return RECIPES[name]


def check_options(names: Iterable[str], options: Options) -> None:
    """Refuse an unknown recipe, and a file that none of these recipes would read."""
    strict = [recipe_named(name).strict_cleaning for name in names]
    if (options.stopwords or options.vectors) and not any(strict):
        raise TrainingError(
            f"Only these recipes take stopwords or vectors: {', '.join(word2vec_lstm.RECIPES)}."
        )
