"""Read the rows of a Parquet file."""

from collections.abc import Iterator
from typing import Any

import pyarrow
from pyarrow import parquet

from kbcomplete.corpus.readers.caption import Malformed, Source
from kbcomplete.corpus.readers.field_names import layout_of, plain
from kbcomplete.corpus.readers.json_rows import nested_rows
from kbcomplete.corpus.readers.rows import Row


def parquet_rows(content: str | bytes, source: Source) -> Iterator[Row]:
    """Yield the rows of a Parquet file, given its path or its content."""
    for number, fields in enumerate(parquet_records(content, source), 1):
        yield from nested_rows(fields, f"row {number}", source)


def parquet_records(content: str | bytes, source: Source) -> Iterator[dict[str, Any]]:
    """Yield each row's values by the names of their columns."""
    try:
        with parquet.ParquetFile(
            pyarrow.BufferReader(content) if isinstance(content, bytes) else content
        ) as file:
            schema = _readable_columns(file.schema_arrow, source)
            for batch in file.iter_batches(4096, columns=schema.names):
                yield from batch.cast(schema).to_pylist(maps_as_pydicts="lossy")
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Malformed("in its data", f"not a whole Parquet file ({error}).") from error


def _readable_columns(schema: pyarrow.Schema, source: Source) -> pyarrow.Schema:
    """Leave out binary columns, which hold a data set's images, unless they are a text or an id.

    Some programs write text as binary without saying that it is text.
    """
    layout = layout_of(tuple(schema.names), source.fields)
    ids = [name for name in layout.ids + layout.row_ids if plain(name).endswith(("id", "name"))]
    columns = []
    for column in schema:
        if "binary" not in str(column.type) or column.name in ids:
            columns.append(column)
        elif column.name in layout.texts and str(column.type) in ("binary", "large_binary"):
            columns.append(column.with_type(pyarrow.large_string()))
    return pyarrow.schema(columns)
