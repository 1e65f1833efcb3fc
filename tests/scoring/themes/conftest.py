import pytest

from zhenping.themes import Themes


@pytest.fixture
def shop(tmp_path):
    """Loads a themes file with this content."""

    def shop(content):
        path = tmp_path / "themes.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Themes.load(path)

    return shop
