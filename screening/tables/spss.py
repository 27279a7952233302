"""SPSS files. A damaged one can crash pyreadstat's C library, so read them confined."""

import io
from itertools import zip_longest

from screening.tables.grids import Grid, SpssGrid, cell_text, numbered
from screening.tables.limits import HEADER_SEARCH_ROWS, MAX_CELLS, MAX_ROWS

SIGNATURES = b"$FL2", b"$FL3"


def read(data: bytes, stop_after: int | None) -> list[Grid]:
    import pyreadstat  # only the confined process need load it

    _, about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True, output_format="dict")
    # A header need not state the row count, so read just enough to show that there are too many.
    limit = min(MAX_ROWS + HEADER_SEARCH_ROWS, MAX_CELLS // (about.number_columns or 1)) + 2
    columns, about = pyreadstat.read_sav(io.BytesIO(data), output_format="dict", row_limit=limit)
    labels = {
        column: {cell_text(value): cell_text(label) for value, label in pairs.items()}
        for column, pairs in about.variable_value_labels.items()
    }
    rows = numbered(zip_longest(*columns.values()), stop_after)
    return [SpssGrid(rows, columns=list(columns), value_labels=labels)]
