"""Checks with pyarrow the files that TestArrowReadsExports wrote."""
import sys
from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, orc, parquet

ROWS = [
    (True, 255, 2**63 - 1, 1.5, 0.1 + 0.2, Decimal("-" + "9" * 28 + "." + "9" * 10), Decimal("0.0001"), 'é,"x"',
     date(9999, 12, 31), datetime(1969, 12, 31, 23, 59, 59, 500000)),
    (False, 0, -1, -0.25, 1e-300, Decimal("0.5"), Decimal("-922337203685477.5807"), "",
     date(1, 1, 1), datetime(1900, 1, 1, 12, 0, 0, 1)),
    (None,) * 9 + (datetime(1960, 1, 1, 0, 0, 0, 250000),),
    (None,) * 10,
]
TYPES = {"b": pa.bool_(), "n": pa.decimal128(38, 10), "m": pa.decimal128(19, 4), "ts": pa.timestamp("ns")}


def read_csv(path):
    options = csv.ConvertOptions(column_types=TYPES, strings_can_be_null=True, quoted_strings_can_be_null=False)
    return csv.read_csv(path, convert_options=options)


readers = {"parquet": parquet.read_table, "orc_zlib": orc.read_table, "orc_snappy": orc.read_table, "csv": read_csv}
for folder, read in readers.items():
    found = Counter()
    for path in Path(sys.argv[1], folder).iterdir():
        table = read(str(path))
        table = table.set_column(9, "ts", table["ts"].cast(pa.timestamp("us")))
        found.update(tuple(row.values()) for row in table.to_pylist())
    assert found == dict.fromkeys(ROWS, 3000), (folder, found)
