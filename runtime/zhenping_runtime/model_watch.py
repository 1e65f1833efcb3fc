"""Takes a new bundle or themes file while the old scorer keeps scoring."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

import structlog

from zhenping import BundleError, Scorer
from zhenping.bundle import load_bundle
from zhenping.settings import ScoringSettings
from zhenping_runtime import metrics
from zhenping_schemas.errors import ZhenpingError

LOOK_SECONDS = 1
# A refusal may be the volume's fault, and pass with no change to the files.
RETRY_SECONDS = 60
TRIAL_WORDS = 50

log = structlog.get_logger()


def tried_scorer(settings: ScoringSettings) -> Scorer:
    """A Scorer that has shown that it can score, which checksums cannot. Raises ZhenpingError."""
    if (bundle := settings.model) is None:
        return Scorer.from_settings(settings)
    # Its own words, whatever its language. The last has the highest id that the graph must know.
    vocabulary = load_bundle(bundle).spec.vocabulary
    words = vocabulary[:: -max(1, len(vocabulary) // TRIAL_WORDS)]
    try:
        scorer = Scorer.from_settings(settings)
        verdicts = scorer.score([*words, " ".join(words * 10)])
    except ZhenpingError:
        raise
    except Exception as error:
        raise BundleError(f"The bundle {bundle} cannot score: {error}") from None
    if all(verdict.p_negative is None for verdict in verdicts):
        raise BundleError(f"The bundle {bundle} gives no score to its own words.")
    return scorer


class ModelWatch:
    """Holds the scorer in use. On its own thread, it replaces that with each one that passes."""

    problem: str | None = None
    """Always None: a refusal leaves the process as ready as it was."""

    def __init__(
        self,
        settings: ScoringSettings,
        scorer: Scorer | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Loads the first scorer, unless it is given. Raises ZhenpingError."""
        self._settings, self._clock = settings, clock
        self._themes = _content_of(settings.themes)
        self.scorer = scorer or tried_scorer(settings)
        metrics.MODEL.info({"name": self.scorer.model})
        self._seen: object = None
        self._judged: object = None
        self._refusal: str | None = None
        self._retry_at = 0.0

    def run(self, stop: Event) -> None:
        while not stop.wait(LOOK_SECONDS):
            self.look()

    def look(self) -> None:
        """Judges the files once they are as they were at the last look, so not in mid-copy."""
        bundle, themes = self._settings.model, _content_of(self._settings.themes)
        before, self._seen = self._seen, (bundle and _state_of(bundle), themes)
        retry = self._refusal is not None and self._clock() >= self._retry_at
        if self._seen == before and (self._seen != self._judged or retry):
            self._judged = self._seen
            self._judge(bundle, themes)

    def _judge(self, bundle: Path | None, themes: object) -> None:
        model = self.scorer.model
        try:
            if themes != self._themes or (bundle and load_bundle(bundle).name != model):
                self.scorer, self._themes = tried_scorer(self._settings), themes
                log.info("model swapped", model=self.scorer.model, replaces=model)
                metrics.MODEL.info({"name": self.scorer.model})
            self._refusal = None
        except Exception as error:
            # Whatever lies at the paths, the scorer in use must go on.
            if str(error) != self._refusal:
                refused = "bundle" if isinstance(error, BundleError) else "themes"
                log.error(f"{refused} refused", reason=str(error), model=model)
            self._refusal, self._retry_at = str(error), self._clock() + RETRY_SECONDS
        metrics.MODEL_REFUSED.set(self._refusal is not None)


def _content_of(file: Path | None) -> object:
    try:
        return file and file.read_bytes()
    except OSError as error:
        return str(error)


def _state_of(folder: Path) -> object:
    """Changes when a file is written or replaced, or a link on the way to one is flipped."""
    try:
        stats = {path.name: path.stat() for path in folder.iterdir() if path.is_file()}
    except OSError as error:
        return str(error)
    return {
        name: (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        for name, stat in stats.items()
    }
