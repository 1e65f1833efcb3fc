"""What buyers think of a product, or of the whole shop."""

from zhenping_desk.summary.summary import Summary, summary_of

__all__ = ["Summary", "summary_of"]
