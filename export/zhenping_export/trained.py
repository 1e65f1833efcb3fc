"""The folder that training writes and export reads: a Keras network and its spec."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import keras
from pydantic import BaseModel, ValidationError

from zhenping.arrays import Floats, Ints
from zhenping.spec import ModelSpec
from zhenping_schemas.errors import ZhenpingError

_NETWORK = "model.keras"
_DESCRIPTION = "model.json"


class ExportError(ZhenpingError):
    """A trained model cannot be read, or cannot become a bundle that is true to it."""


class _Description(BaseModel):
    format_version: Literal[1] = 1
    spec: ModelSpec
    encoder: str | None = None


@dataclass(frozen=True)
class TrainedModel:
    spec: ModelSpec
    network: keras.Model
    # The frozen encoder whose vectors a teacher's network takes in place of ids.
    encoder: str | None = None

    def graph(self, ids: Ints) -> dict[str, Floats]:
        """The network as a zhenping.graph.Graph."""
        return dict(self.network.predict_on_batch(ids))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.network.save(folder / _NETWORK)
        description = _Description(spec=self.spec, encoder=self.encoder)
        (folder / _DESCRIPTION).write_text(description.model_dump_json(), "utf-8")


def load_trained(folder: Path) -> TrainedModel:
    if not (folder / _DESCRIPTION).is_file():
        raise ExportError(f"{folder} has no {_DESCRIPTION}: name a folder from `zhenping train`.")
    try:
        description = _Description.model_validate_json((folder / _DESCRIPTION).read_bytes())
        network = keras.saving.load_model(folder / _NETWORK, compile=False)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ExportError(
            f"{folder / _DESCRIPTION} is damaged or from a newer release: "
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        ) from None
    except ValueError as error:
        raise ExportError(f"Cannot load {folder / _NETWORK}: {error}") from None
    return TrainedModel(description.spec, network, description.encoder)
