"""Writes Delta and Iceberg tables for mppd to read, and reads tables, mppd's or its own.

    lake.py write delta|iceberg URL [ENDPOINT]
    lake.py read  delta|iceberg URL [ENDPOINT]     prints the rows in order of id, with | between values
"""
import datetime as dt
import sys
import warnings
from decimal import Decimal

import pyarrow as pa

verb, kind, url, *endpoint = sys.argv[1:]
warnings.simplefilter("ignore")


def rows(first, end, **more):
    ids = range(first, end)
    return pa.table({
        "id": pa.array(ids, pa.int64()),
        "region": [["east", "São Paulo", "a/b=c%", None][i % 4] for i in ids],
        "day": [dt.date(1969, 12, 1) + dt.timedelta(i % 90) for i in ids],
        "amount": pa.array([Decimal(i - 500) / 4 if i % 7 else None for i in ids], pa.decimal128(12, 2)),
        "stamp": [dt.datetime(2024, 1, 1, 0, 0, 0, 999) + dt.timedelta(seconds=i) for i in ids],
        **{name: [value] * len(ids) for name, value in more.items()},
    })


def delta():
    from deltalake import DeltaTable, write_deltalake
    options = endpoint and {"endpoint_url": endpoint[0], "allow_http": "true", "access_key_id": "id", "secret_access_key": "key", "region": "us-east-1"} or None
    if verb == "write":
        write_deltalake(url, rows(0, 2000), partition_by=["region"], storage_options=options)
        table = DeltaTable(url, storage_options=options)
        table.delete("id % 10 = 3")
        write_deltalake(table, rows(2000, 3000, note="added"), mode="append", schema_mode="merge")
        table.create_checkpoint()
        table.update({"amount": "amount + 1"}, predicate="id < 100")
        table.optimize.compact()
        table.delete("region = 'east' AND id > 2500")
    return DeltaTable(url, storage_options=options).to_pyarrow_table()


def iceberg():
    from pyiceberg.catalog.memory import InMemoryCatalog
    from pyiceberg.table import StaticTable
    from pyiceberg.transforms import IdentityTransform, MonthTransform
    from pyiceberg.types import StringType
    options = {"s3.endpoint": endpoint[0], "s3.access-key-id": "id", "s3.secret-access-key": "key", "s3.region": "us-east-1"} if endpoint else {}
    if verb == "read":
        return StaticTable.from_metadata(url, options).scan().to_arrow()
    catalog = InMemoryCatalog("tests", warehouse=url, **options)
    catalog.create_namespace("tests")
    table = catalog.create_table("tests.t", rows(0, 1).schema, location=url)
    table.append(rows(0, 1000))
    table.update_spec().add_field("region", IdentityTransform()).commit()
    table.append(rows(1000, 2000))
    table.delete("id >= 300 AND id < 1300 AND region = 'east'")
    table.update_schema().add_column("note", StringType()).commit()
    table.append(rows(2000, 3000, note="added"))
    table.update_schema().rename_column("amount", "total").delete_column("stamp").move_first("day").commit()
    return table.scan().to_arrow()


def text(value):
    return "NULL" if value is None else str(value)


for row in {"delta": delta, "iceberg": iceberg}[kind]().sort_by("id").to_pylist():
    print(*map(text, row.values()), sep="|")
