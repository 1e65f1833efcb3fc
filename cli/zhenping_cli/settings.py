"""Every package's settings together, so that one file or environment serves all commands."""

from pathlib import Path

from zhenping_desk.all_settings import AllDeskSettings
from zhenping_runtime.settings import read_settings
from zhenping_training.labelling.settings import LabellingSettings


class Settings(AllDeskSettings, LabellingSettings):
    """`Settings(...)` takes only what it is given. `load_settings` reads what the user set."""


def load_settings(config_file: Path | None = None) -> Settings:
    """Raises SettingsError."""
    return read_settings(Settings, config_file)
