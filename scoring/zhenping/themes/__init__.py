"""Names what each opinion is about, in words that a shop can act on and can change."""

from zhenping.themes.catalogue import Theme
from zhenping.themes.shop_file import ThemesError
from zhenping.themes.themes import Themes

__all__ = ["Theme", "Themes", "ThemesError"]
