"""The names of the columns that modules pass to one another, and that no user sees.

Each starts with an underscore; a user's column that does is renamed as it is read. Those that are
stored are part of the study format, so their texts never change.
"""

# Stored with each document
ORIGIN = "_origin"  # a digest of its source's path; null for a data frame. Problems have it too
OWN_ID = "_own_id"  # its id in that source, before any prefix
DIGEST = "_digest"  # of its text
DAY = "_when"  # YYYYMMDD, with day 0 if only the month is known; null if only the year is
SHARD = "_shard"  # the name of the shard that holds it
FIRST_TOKEN = "_start"  # the place of its first token among that shard's
FIRST_BLOCK = "_block"  # the place of its first block of text among that shard's
BLOCK_COUNT = "_blocks"
REPAIRED = "_repaired"  # the digest of its text as `clean` repaired it; empty if it is as read
CLEANED = "_cleaned"  # that of the text that gave its tokens; empty if it is as read
WORDS_ASIDE = "_words_aside"  # how many of its words are set aside
SKIPPED_PARTS = "_skipped"  # the names of the parts that were not read, with commas between them
TAGGER = "_tagger"  # the spaCy pipeline that annotated it, with its version
ANNOTATION_DIGEST = "_annotated"  # of its annotation, if it has any. Both columns may be absent

# Added to the documents when a study is opened
ROW = "_row"  # a document's place among all of them. A use has that of its document
NAMED_AUTHOR = "_author"  # null for "Anonymous" and the like
SET_ASIDE = "_aside"  # whether `clean` has set the whole of it aside
KEPT = "_kept"  # whether the slicing's conditions let it through

# Where copies count once
SOURCE_ROW = "_source_row"  # of a copied span: the ROW of the earliest document that holds it
STRETCHES = "_stretches"  # of a document: the start and end of each part that counts; null for all
STRETCH_START = "_stretch_start"  # of a use: the positions to which its window must keep
STRETCH_END = "_stretch_end"

# Added by a comparison, to documents and to their uses
TIME = "_time"  # the number of its slice among those compared
UNIT = "_unit"  # the number of its independent unit in its slice
WEIGHT = "_weight"  # from balancing
UNIT_START = "_cut"  # of a block or a stretch: its first token's position in its document

# Of uses
USE = "_use"  # a use's place among those that were asked about
CHARACTERS_BEFORE = "_before"  # numbers and punctuation before its words that belong to it
CHARACTERS_AFTER = "_after"

# Of documents while they are read and added
WRITTEN_DATE = "_date"  # its date as the source gives it
WHY_UNDATED = "_undated"
FILE = "_file"  # the id of the file that it came from
GIVEN_ID = "_key"  # the id that its header or its row gives it
PLACE_IN_TABLE = "_place"  # such as "row 7"
IS_SCAN = "_scan"  # a page of OCR
WORDLESS = "_wordless"  # a post of nothing but links, or one that was deleted
ANNOTATION = "_annotation"  # its words' lemmas and parts of speech: see sources/annotation.py
KNOWN_AS = "_known"  # its id in the study, if it was read before
RESEMBLES = "_resembles"  # the id of the study's document that it is or may be, or is a part of
LIKENESS = "_likeness"  # how the two are alike
IS_NEW_TEXT = "_fresh"  # false if the study has that text for it already
UNSPLIT_SHARE = "_unsplit"  # of its start, in a script without spaces; null if it seems split

# Of slices that are periods, in years with fractions: where a time axis puts them
TIME_FROM = "_time_from"
TIME_TO = "_time_to"

# Of rankings
LARGEST_CHANGE = "_stability"  # that a word's uses allow; the stable words are ranked by it

# Of the texts whose groups take up a later use
TEXT = "_text"  # numbers what one unit wrote for one group in one slice
