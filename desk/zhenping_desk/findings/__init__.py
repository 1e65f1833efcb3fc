"""What went wrong in a period, against the one before. Pages, reports and summaries share it."""

from zhenping_desk.findings.findings import Finding, Findings, findings_of

__all__ = ["Finding", "Findings", "findings_of"]
