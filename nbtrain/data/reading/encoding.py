"""Turn a file's bytes into UTF-8 text with one kind of line end."""

import re

from nbtrain.data.reading.job import Job
from nbtrain.errors import NbtrainError

# With more candidates than these, tables of mostly numbers are often misjudged.
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_SAMPLE = 2**20
_MARKUP = re.compile(rb'\s*(?:\[\s*[\[{]|\{\s*"|<\?xml|<!doctype|<html|<table|%PDF)', re.IGNORECASE)
FORMATS = "nbtrain reads delimited text (such as CSV), Excel and OpenDocument workbooks, and Parquet."


def to_utf8(original: bytes, job: Job) -> bytes:
    """Decode the text, and refuse what is not text or not a table. UTF-8 is left for the parser to check."""
    data = original
    if job.encoding or not data.isascii() or b"\0" in data:
        data = _transcode(data, job).replace(b"\0", b"").removeprefix("\ufeff".encode())
    if _MARKUP.match(data):
        raise NbtrainError(f"The file holds JSON, XML, HTML or PDF. {FORMATS} Save the table as one of those.")
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    same_cells = data is original
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
        same_cells &= b"\r" not in data and b'"' not in data
        data = data.replace(b"\r", b"\n")
    job.path = job.path if same_cells else None
    return data


def undecodable(encoding: str, error: Exception) -> NbtrainError:
    """Make the error for text that is not in the encoding that it was given or seemed to have."""
    return NbtrainError(
        f'The file cannot be read as {encoding} ({error}). Give its encoding, such as encoding="cp1251" '
        'or encoding="shift_jis", or save it as UTF-8.'
    )


def _transcode(data: bytes, job: Job) -> bytes:
    import chardet

    # Plain ASCII says nothing of the encoding, so the sample starts where that ends.
    start = next((at for at in range(0, len(data), _SAMPLE) if not data[at : at + _SAMPLE].isascii()), 0)
    sample = data[start : start + 3 * _SAMPLE]
    encoding = job.encoding or chardet.detect(sample, max_bytes=2 * _SAMPLE, include_encodings=_CANDIDATES)["encoding"]
    if encoding is None:
        raise NbtrainError(f"The file does not look like text. {FORMATS} If it is text, give its encoding=.")
    guessed = not job.encoding and not encoding.lower().startswith("utf")
    job.notes.append(f"The text is encoded as {encoding}." + " If letters look wrong, give encoding=." * guessed)
    try:
        return data if encoding == "utf-8" else data.decode(encoding).encode()
    except (UnicodeError, LookupError) as error:
        raise undecodable(encoding, error) from error
