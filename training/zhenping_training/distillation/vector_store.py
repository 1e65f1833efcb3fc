"""The encoder's vectors, kept on disk: each text is encoded once for all epochs and all runs."""

import hashlib
import sqlite3
from itertools import groupby
from pathlib import Path

import numpy as np

from zhenping.arrays import Floats, Ints
from zhenping.vocabulary import PAD
from zhenping_training.distillation.encoder import Encoder

# A vector's numbers are stored in a byte each. Nearly all lie within ±5.
_STEP = 1 / 24
_TOKENS_PER_CALL = 256


class VectorStore:
    def __init__(self, encoder: Encoder, path: Path) -> None:
        self.encoder = encoder
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=600)
        self._database.executescript(
            "PRAGMA page_size = 32768; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS windows (ids BLOB PRIMARY KEY, vectors BLOB)"
        )

    def vectors(self, ids: Ints) -> Floats:
        """For padded rows of ids. Padding gets zeros."""
        rows = [row[row != PAD].astype(np.int32) for row in ids]
        self.encode_missing(rows)
        stored = np.zeros((*ids.shape, self.encoder.width), np.int8)
        for place, row in zip(stored, rows, strict=True):
            query = "SELECT vectors FROM windows WHERE ids = ?"
            [vectors] = self._database.execute(query, [row.tobytes()]).fetchone()
            place[: len(row)] = np.frombuffer(vectors, np.int8).reshape(len(row), -1)
        return stored * np.float32(_STEP)

    def encode_missing(self, rows: list[Ints]) -> None:
        """Rows of one length go together, so that none needs padding."""
        query = "SELECT 1 FROM windows WHERE ids = ?"
        missing = [r for r in rows if not self._database.execute(query, [r.tobytes()]).fetchone()]
        if not missing:
            return
        batches: list[Ints] = []
        for length, group in groupby(sorted(missing, key=len), len):
            alike, step = np.array(list(group)), _TOKENS_PER_CALL // length + 1
            batches += [alike[at : at + step] for at in range(0, len(alike), step)]
        for ids, vectors in zip(batches, self.encoder.vectors(batches), strict=True):
            steps = (vectors / _STEP).round().clip(-127, 127).astype(np.int8)
            with self._database:
                self._database.executemany(
                    "INSERT OR IGNORE INTO windows VALUES (?, ?)",
                    [(row.tobytes(), v.tobytes()) for row, v in zip(ids, steps, strict=True)],
                )


def vector_store(encoder: str, folder: Path) -> VectorStore:
    name = hashlib.sha256(encoder.encode()).hexdigest()[:8]
    return VectorStore(Encoder(encoder), folder / "checkpoints" / f"vectors-{name}.sqlite")
