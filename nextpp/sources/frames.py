"""DataFrames and Parquet."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from nextpp.errors import NextppError
from nextpp.limits import MAX_FILE_MB, check_columns, check_events, check_size

_INDEX = "__index_level_0__"  # what pandas calls an index without a name


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A user's frame with its rows numbered, and an index of times as a column."""
    check_events(len(frame))
    check_columns(frame.shape[1])
    if isinstance(frame.index, pd.DatetimeIndex) and (frame.index.name or "time") not in frame:
        frame = frame.reset_index(names=frame.index.name or "time")
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def read_parquet(content: bytes) -> pd.DataFrame:
    try:
        frame = _flat_columns(content).replace_schema_metadata().to_pandas()
    except NextppError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise NextppError("The Parquet file is damaged or cut short. Export it again.") from error
    return numbered(frame.set_index(_INDEX).rename_axis(None) if _INDEX in frame else frame)


def _flat_columns(content: bytes) -> pa.Table:
    """Those with one value a row. Repeats take no room in the file, so sizes are checked before they are spelt out."""
    file = parquet.ParquetFile(pa.BufferReader(content))
    metadata, names = file.metadata, [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    check_events(rows)
    check_columns(len(names))
    check_size(max(8 * rows * len(names), sum(group.total_byte_size for group in groups)), MAX_FILE_MB)
    table = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=names).read(names)
    table.validate(full=True)
    coded = [chunk for column in table.columns if pa.types.is_dictionary(column.type) for chunk in column.chunks]
    lengths = (pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0) for chunk in coded)
    check_size(sum(length.as_py() for length in lengths), MAX_FILE_MB)
    return table.cast(pa.schema((field.name, getattr(field.type, "value_type", field.type)) for field in table.schema))
