"""Pages of OCR."""
