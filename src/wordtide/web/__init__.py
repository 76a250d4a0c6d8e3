"""The explorer. It also offers the report, whose public name is `wordtide.web.write_report`."""

from wordtide.publish.report.writing import write_report
from wordtide.web.server import serve

__all__ = ["serve", "write_report"]
