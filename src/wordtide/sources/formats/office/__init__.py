"""Word, OpenDocument, RTF and PDF."""
