"""Read a Parquet file, whose columns have their names and types already."""

import io

import pandas as pd

from nbtrain.data.limits import check_size
from nbtrain.data.reading.body import check_names
from nbtrain.errors import NbtrainError


def read_parquet(data: bytes) -> pd.DataFrame:
    """Read the table, with a named or dated index as a column."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise NbtrainError("Reading Parquet needs pyarrow: pip install pyarrow.") from error
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        check_names(file.schema_arrow.names)
        table: pd.DataFrame = file.read().to_pandas(date_as_object=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise NbtrainError(f"The Parquet file is damaged or incomplete ({error}). Save it again.") from error
    names = set(table.index.names)
    meaningful = names != {None} or isinstance(table.index, pd.DatetimeIndex)
    return table.reset_index(drop=not meaningful or names <= set(table.columns))
