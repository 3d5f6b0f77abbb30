"""Writes the Delta tables of the tests into a folder, and prints what deltalake reads from each."""
import datetime as dt
import json
import pathlib
import struct
import sys
import uuid
import zlib
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, write_deltalake

ROOT = pathlib.Path(sys.argv[1])


def sales(ids, **more):
    return pa.table({
        "id": pa.array(ids, pa.int32()),
        "region": [["east", "west/north", None][i % 3] for i in ids],
        "day": [dt.date(2024, 1, 1 + i // 7) for i in ids],
        "amount": pa.array([Decimal(i) + Decimal("0.25") for i in ids], pa.decimal128(9, 2)),
        "at": pa.array([dt.datetime(2024, 1, 1, 12, 0, i, 500) for i in ids], pa.timestamp("us", "UTC")),
        **more,
    })


def write_sales(path):
    write_deltalake(path, sales(range(1, 7)), partition_by=["region"])
    write_deltalake(path, sales(range(7, 10)), mode="append")
    DeltaTable(path).delete("id = 3")
    DeltaTable(path).create_checkpoint()
    write_deltalake(path, sales([10], note=["new"]), mode="append", schema_mode="merge")
    DeltaTable(path).update({"amount": "100"}, predicate="id = 1")


def z85(data):
    digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    words = struct.unpack(f">{(len(data) + 3) // 4}I", data + bytes(-len(data) % 4))
    return "".join(digits[word // 85**power % 85] for word in words for power in range(4, -1, -1))


def vector(rows):
    """One Roaring bitmap, of one array container."""
    return struct.pack(f"<IQI IIHHI {len(rows)}H", 1681511377, 1, 0, 12346, 1, 0, len(rows) - 1, 16, *rows)


def field(name, number, kind):
    mapping = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"col-{number}"}
    return {"name": name, "type": kind, "nullable": True, "metadata": mapping}


def write_mapped(path):
    """deltalake reads column mapping and deletion vectors, but writes neither, so this log is made here."""
    (path / "_delta_log").mkdir(parents=True)

    def commit(version, *actions):
        info = {"commitInfo": {"timestamp": 1704067200000 + version * 86400000, "operation": "WRITE"}}
        (path / f"_delta_log/{version:020}.json").write_text("".join(json.dumps(a) + "\n" for a in (info, *actions)))

    def schema(*fields):
        return {"metaData": {
            "id": str(uuid.UUID(int=1)), "format": {"provider": "parquet", "options": {}}, "partitionColumns": ["year"],
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "configuration": {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "9"}}}

    def data(name, year, ids):
        place = pa.array([{"col-5": f"town {i}", "col-6": i} for i in ids])
        pq.write_table(pa.table({"col-1": ids, "col-2": [f"name {i}" for i in ids], "col-4": place}), path / name, row_group_size=3)
        return {"path": name, "partitionValues": {"col-3": year}, "size": (path / name).stat().st_size,
                "modificationTime": 1, "dataChange": True, "stats": json.dumps({"numRecords": len(ids)})}

    def place(*fields):
        return field("place", 4, {"type": "struct", "fields": fields})

    features = ["columnMapping", "deletionVectors"]
    key, year = field("id", 1, "long"), field("year", 3, "integer")
    a, b = data("a.parquet", "2023", [1, 2, 3, 4, 5]), data("b.parquet", "2024", [6, 7, 8])
    commit(0, {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}},
           schema(key, field("name", 2, "string"), year, place(field("town", 5, "string"), field("zip", 6, "long"))), {"add": a}, {"add": b})
    stored, inline, name = vector([1, 4]), vector([0]), uuid.UUID(int=2)
    (path / f"deletion_vector_{name}.bin").write_bytes(struct.pack(">BI", 1, len(stored)) + stored + struct.pack(">I", zlib.crc32(stored)))
    commit(1, {"remove": a}, {"remove": b},
           {"add": {**a, "deletionVector": {"storageType": "u", "pathOrInlineDv": z85(name.bytes), "offset": 1, "sizeInBytes": len(stored), "cardinality": 2}}},
           {"add": {**b, "deletionVector": {"storageType": "i", "pathOrInlineDv": z85(inline), "sizeInBytes": len(inline), "cardinality": 1}}})
    commit(2, schema(key, field("label", 2, "string"), field("name", 7, "string"), year, place(field("city", 5, "string"), field("land", 8, "string"))))


for table, write in {"sales": write_sales, "mapped": write_mapped}.items():
    write(ROOT / table)
    print(table, *pa.table(QueryBuilder().register("t", DeltaTable(ROOT / table)).execute("SELECT * FROM t ORDER BY id").read_all()).to_pylist(), sep="\n")
