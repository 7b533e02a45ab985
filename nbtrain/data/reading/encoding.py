"""Turn a file's bytes into UTF-8 text whose lines end in a line feed."""

import re

import numpy as np

from nbtrain.data.reading.job import Job
from nbtrain.errors import NbtrainError

# With more candidates than these, tables of mostly numbers are often misjudged.
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_SAMPLE = 2**20
STRETCH = 2**18  # bytes that stay in the processor's cache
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
    # The parsers take the line ends of Windows as they are, except within quotes.
    if b"\r" in data and (b'"' in data or occurrences(data, "\r") != occurrences(data, "\n")):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    job.path = job.path if data is original else None
    return data


def occurrences(data: bytes, character: str, start: int = 0) -> int:
    """Count an ASCII character, several times faster than `bytes.count`."""
    codes = np.frombuffer(data, np.uint8)
    stretches = (codes[at : at + STRETCH] for at in range(start, len(codes), STRETCH))
    return sum(int(np.count_nonzero(stretch == ord(character))) for stretch in stretches)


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
