"""The quality report: facts from the warehouse, a verdict on them, and one HTML file."""

from assay.actions.report.page import profile_page, report_page

__all__ = ["profile_page", "report_page"]
