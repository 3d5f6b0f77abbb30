"""Writes the Iceberg tables of the tests into a folder, as if it were s3://lake/, and prints what pyiceberg reads from each."""
import datetime as dt
import sys
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import manifest, types as t
from pyiceberg.catalog.memory import InMemoryCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.schema import Schema
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.transforms import IdentityTransform
from pyiceberg.typedef import Record

URL, ROOT = "s3://lake/", sys.argv[1].rstrip("/") + "/"


class LocalIO(PyArrowFileIO):
    def new_input(self, location):
        file = super().new_input(location.replace(URL, ROOT))
        file._location = location
        return file

    new_output = new_input


catalog = InMemoryCatalog("tests", warehouse=URL, **{"py-io-impl": "__main__.LocalIO"})
catalog.create_namespace("tests")


def create(name, *fields):
    schema = Schema(*(t.NestedField(i + 1, *field) for i, field in enumerate(fields)))
    return catalog.create_table(("tests", name), schema, location=URL + name)


def append(table, rows):
    table.append(pa.Table.from_pylist(rows, table.schema().as_arrow()))


def write_sales():
    place = t.StructType(t.NestedField(10, "town", t.StringType()), t.NestedField(11, "zip", t.IntegerType()))
    table = create("sales", ("id", t.IntegerType()), ("region", t.StringType()), ("amount", t.DecimalType(9, 2)), ("at", t.TimestamptzType()),
                   ("code", t.UUIDType()), ("old", t.StringType()), ("place", place))

    def rows(ids, **more):
        return [{"id": i, "region": ["east", "west", None][i % 3], "amount": Decimal(i) + Decimal("0.25"), "at": dt.datetime(2024, 1, i, 12),
                 "code": uuid.UUID(int=i << 120 | i).bytes, "old": "gone", "place": {"town": f"town {i}", "zip": i}, **more} for i in ids]

    append(table, rows(range(1, 5)))
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "first").commit()
    table.update_spec().add_field("region", IdentityTransform()).commit()
    append(table, rows(range(5, 8)))
    table.delete("id = 2")
    with table.update_schema() as change:
        change.rename_column("amount", "total").update_column("id", t.LongType()).delete_column("old")
        change.rename_column("place.town", "city").delete_column("place.zip")
    table.update_schema().add_column("old", t.StringType()).commit()
    append(table, rows([9], total=Decimal("9.99"), old="again", place={"city": "city 9"}))
    return table


class DeleteManifestWriter(manifest.ManifestWriterV2):
    def content(self):
        return manifest.ManifestContent.DELETES

    @property
    def _meta(self):
        return {**super()._meta, "content": "deletes"}


def commit_deletes(table, content, columns, **more):
    """pyiceberg deletes by rewriting files, so a delete file is committed with its lower-level writers."""
    parent = table.current_snapshot()
    sequence, io = parent.sequence_number + 1, table.io
    path, listed, entries = (f"{table.location()}/{name}" for name in (f"data/deletes-{sequence}.parquet", f"metadata/snap-{sequence}.avro", f"metadata/deletes-{sequence}.avro"))
    schema = pa.schema(pa.field(name, values.type, metadata={"PARQUET:field_id": str(number)}) for name, number, values in columns)
    with io.new_output(path).create() as out:
        pq.write_table(pa.table([values for *_, values in columns], schema), out)
    file = manifest.DataFile.from_args(content=content, file_path=path, file_format=manifest.FileFormat.PARQUET, partition=Record(),
                                       record_count=len(columns[0][2]), file_size_in_bytes=len(io.new_input(path)), **more)
    with DeleteManifestWriter(table.spec(), table.schema(), io.new_output(entries), sequence, "deflate") as writer:
        writer.add(manifest.ManifestEntry.from_args(status=manifest.ManifestEntryStatus.ADDED, snapshot_id=sequence, data_file=file))
    with manifest.write_manifest_list(2, io.new_output(listed), sequence, parent.snapshot_id, sequence, "deflate") as out:
        out.add_manifests([writer.to_manifest_file(), *parent.manifests(io)])
    snapshot = Snapshot(snapshot_id=sequence, parent_snapshot_id=parent.snapshot_id, sequence_number=sequence, manifest_list=listed,
                        summary=Summary(Operation.DELETE, **parent.summary.additional_properties), schema_id=0)
    table._do_commit((AddSnapshotUpdate(snapshot=snapshot), SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=sequence)), ())


def write_deletes():
    table = create("deletes", ("id", t.LongType()), ("name", t.StringType()))
    append(table, [{"id": i, "name": name} for i, name in enumerate(["a", "b", "c", "C", None, "e"])])
    data = next(iter(table.scan().plan_files())).file.file_path
    commit_deletes(table, manifest.DataFileContent.POSITION_DELETES, [("file_path", 2147483546, pa.array([data] * 2)), ("pos", 2147483545, pa.array([0, 5]))])
    show(table)  # pyiceberg does not read the equality deletes that follow
    commit_deletes(table, manifest.DataFileContent.EQUALITY_DELETES, [("name", 2, pa.array(["c", None]))], equality_ids=[2])
    append(table, [{"id": 6, "name": "c"}])


def show(table):
    print(table.name(), *table.scan().to_arrow().sort_by("id").to_pylist(), sep="\n")


show(write_sales())
write_deletes()
