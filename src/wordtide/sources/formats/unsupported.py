"""What to do with a file in a format that is not read."""

OCR_ADVICE = (
    "Have its text recognised (OCR): use Scan & OCR in Acrobat, or open it with Google Docs and "
    "download it as Word. Handwriting needs a service such as Transkribus."
)
_ADVICE = {
    "doc dot wpd wps pages sxw abw": (
        "Open it in Word, Pages or the free LibreOffice, and save it as a Word .docx file."
    ),
    "ppt pptx odp key ps xps": "Save it as PDF.",
    "mobi azw azw3 fb2 lit": "Convert it with Calibre: ebook-convert FILE book.epub.",
    "tex rst org wiki adoc": "Convert it with Pandoc: pandoc FILE -o text.md.",
    "jpg jpeg png tif tiff gif bmp jp2 webp heic": OCR_ADVICE,
    "djvu": "Take its text out with djvutxt FILE text.txt.",
    "mp3 wav m4a flac ogg mp4 mov mkv avi": "Transcribe it, and add the text or the subtitles.",
    "ass ssa sub sbv ttml": "Save it as .srt: pysubs2 --to srt FILE does that.",
    "7z rar lz4 z": "Unpack it, and add the folder.",
    "rds rda rdata sav dta feather arrow pkl pickle db sqlite sql mdb accdb numbers xlsb": (
        "Export the table as CSV from the program that made it."
    ),
    "pst ost msg olm": "Export the mail as mbox; for Outlook's files, readpst does that.",
    "ris bib enw enl": "Import it into Zotero, and export it from there as CSV.",
    "warc wacz mht mhtml webarchive": "Take its pages out as HTML files.",
}


def conversion_advice(ending: str) -> str:
    """How to turn a file with this ending into one that is read."""
    found = (text for endings, text in _ADVICE.items() if ending[1:] in endings.split())
    return next(found, "Save it as text or as CSV; if it is plain text, name it .txt.")
