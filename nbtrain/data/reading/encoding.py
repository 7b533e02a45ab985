"""Turn a file's bytes into UTF-8 text with one kind of line end."""

import re

from nbtrain.data.reading.job import Job
from nbtrain.errors import NbtrainError

# With more candidates than these, tables of mostly numbers are often misjudged.
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_MARKUP = re.compile(rb'\s*(?:\[\s*[\[{]|\{\s*"|<\?xml|<!doctype|<html|<table|%PDF)', re.IGNORECASE)
FORMATS = "nbtrain reads delimited text (such as CSV), Excel and OpenDocument workbooks, and Parquet."


def to_utf8(data: bytes, job: Job) -> bytes:
    """Decode the text, and refuse what is not text or not a table."""
    if job.encoding or not data.isascii() or b"\0" in data:
        data = _decode(data, job).replace("\0", "").removeprefix("\ufeff").encode()
    if _MARKUP.match(data):
        raise NbtrainError(f"The file holds JSON, XML, HTML or PDF. {FORMATS} Save the table as one of those.")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a")  # the end-of-file mark of DOS


def _decode(data: bytes, job: Job) -> str:
    import chardet

    encoding = job.encoding or chardet.detect(data, max_bytes=len(data), include_encodings=_CANDIDATES)["encoding"]
    if encoding is None:
        raise NbtrainError(f"The file does not look like text. {FORMATS} If it is text, give its encoding=.")
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise NbtrainError(
            f'The file cannot be read as {encoding} ({error}). Give its encoding, such as encoding="cp1251" '
            'or encoding="shift_jis", or save it as UTF-8.'
        ) from error
    guessed = not job.encoding and not encoding.lower().startswith("utf")
    job.notes.append(f"The text is encoded as {encoding}." + " If letters look wrong, give encoding=." * guessed)
    return text
