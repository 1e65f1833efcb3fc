"""The bundle: one folder with a graph, its spec, and checksums over both."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import orjson
from pydantic import BaseModel, ValidationError

from zhenping.spec import ModelSpec
from zhenping_schemas.errors import ZhenpingError

FORMAT_VERSION = 2
DEFAULT_BUNDLE = Path(__file__).parent / "default_bundle"
MANIFEST = "bundle.json"
GRAPH = "model.onnx"
# The network as Keras holds it, to train on from. Scoring never reads it.
WEIGHTS = "weights.npz"
_SPEC_FILES = {part: f"{part}.json" for part in ModelSpec.model_fields}


class BundleError(ZhenpingError):
    """A bundle is missing, damaged, or newer than this release."""


class _Versioned(BaseModel):
    format_version: int


class _Manifest(_Versioned):
    sha256: dict[str, str]


@dataclass(frozen=True)
class Bundle:
    name: str
    spec: ModelSpec
    graph: bytes


def load_bundle(folder: Path) -> Bundle:
    """Read a bundle whole, or raise BundleError with the reason."""
    try:
        manifest = _read_manifest(folder)
        names = (GRAPH, *_SPEC_FILES.values())
        files = {name: _read_checked(folder, name, manifest) for name in names}
        spec = ModelSpec(**{part: orjson.loads(files[name]) for part, name in _SPEC_FILES.items()})
    except OSError as error:
        raise BundleError(f"Cannot read the bundle: {error.filename}: {error.strerror}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or MANIFEST
        raise BundleError(f"The bundle {folder} is damaged: {where}: {fault['msg']}.") from None
    digest = hashlib.sha256(orjson.dumps(manifest.sha256, option=orjson.OPT_SORT_KEYS))
    return Bundle(f"{spec.settings.recipe}-{digest.hexdigest()[:6]}", spec, files[GRAPH])


def read_weights(folder: Path) -> bytes | None:
    """None for a bundle that was written without them."""
    manifest = _read_manifest(folder)
    return _read_checked(folder, WEIGHTS, manifest) if WEIGHTS in manifest.sha256 else None


def _read_checked(folder: Path, name: str, manifest: _Manifest) -> bytes:
    content = (folder / name).read_bytes()
    if hashlib.sha256(content).hexdigest() != manifest.sha256.get(name):
        raise BundleError(f"The bundle {folder} is damaged: {name} fails its checksum.")
    return content


def _read_manifest(folder: Path) -> _Manifest:
    if not (folder / MANIFEST).is_file():
        raise BundleError(
            f"{folder} is not a bundle: it has no {MANIFEST}. `zhenping export` writes bundles."
        )
    content = (folder / MANIFEST).read_bytes()
    version = _Versioned.model_validate_json(content).format_version
    if version > FORMAT_VERSION:
        raise BundleError(
            f"The bundle {folder} has format version {version}, newer than the {FORMAT_VERSION} "
            "that this release reads. Upgrade zhenping."
        )
    return _Manifest.model_validate_json(content)


def write_bundle(folder: Path, spec: ModelSpec, graph: bytes, weights: bytes | None = None) -> None:
    """Write the manifest last, so that a half-written bundle never loads."""
    parts = spec.model_dump()
    files = {GRAPH: graph} | {
        name: orjson.dumps(parts[part], option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
        for part, name in _SPEC_FILES.items()
    }
    if weights is not None:
        files[WEIGHTS] = weights
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = _Manifest(format_version=FORMAT_VERSION, sha256=checksums)
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n")
