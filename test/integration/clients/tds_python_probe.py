"""FreeTDS from Python: its ODBC driver through pyodbc, its library through pymssql, and SQLAlchemy on both."""
import datetime as dt
import os
import threading
from contextlib import closing, contextmanager
from decimal import Decimal

import pandas
import pymssql
import pyodbc
import sqlalchemy as sa

from checks import eq, group, has, main

HOST, PORT, USER, PASSWORD, DATABASE = (os.environ[name] for name in ("PGHOST", "TDSPORT", "PGUSER", "PGPASSWORD", "PGDATABASE"))
ODBC = f"DRIVER={os.environ['ODBC_DRIVER']};SERVER={HOST};PORT={PORT};UID={USER};PWD={PASSWORD};DATABASE={DATABASE};ClientCharset=UTF-8"
COLUMNS = "id, c_bit, c_tiny, c_big, c_dec, c_money, c_float, c_char, c_varchar, c_nvarchar, c_long, c_varbinary, c_date, c_dt"
ROW = (
    1, True, 255, 9007199254740993, Decimal("-1234567890123456789012345678.0123456789"), Decimal("-922337203685477.5807"), 0.1,
    "ab   ", "Zoë", "Zoë 東京 😀", "é" * 9000, b"\x00\xff", dt.date(1, 1, 1), dt.datetime(1753, 1, 1, 8, 15, 30, 997000),
)
NULL_ROW = (2,) + (None,) * (len(ROW) - 1)


@contextmanager
def odbc_cursor():
    with closing(pyodbc.connect(ODBC)) as connection:
        yield connection.cursor()


odbc = group("pyodbc", odbc_cursor)


def rows(cursor):
    return [tuple(row) for row in cursor.fetchall()]


def raises(text, body):
    try:
        body()
    except (pyodbc.Error, pymssql.Error) as e:
        assert text in str(e), f"want {text}, got {e}"
    else:
        raise AssertionError(f"want {text}, got success")


@odbc
def values(c):
    eq(rows(c.execute(f"SELECT {COLUMNS} FROM tp_types ORDER BY id")), [ROW, NULL_ROW])
    eq([(d[0], d[3], d[6]) for d in c.execute("SELECT id, c_varchar FROM tp_types").description], [("id", 10, False), ("c_varchar", 40, True)])


@odbc
def parameters(c):
    c.execute(f"SELECT {COLUMNS} INTO #copy FROM tp_types WHERE 1 = 0")
    row = ROW[:-2] + (dt.date(2015, 1, 31), dt.datetime(2015, 1, 31, 8, 15, 30, 997000))
    c.executemany(f"INSERT #copy VALUES ({', '.join('?' * len(ROW))})", [row, NULL_ROW])
    eq(rows(c.execute("SELECT * FROM #copy WHERE id < ? ORDER BY id", 3)), [row, NULL_ROW])


@odbc
def many_results(c):
    eq(c.execute("INSERT tp_scratch (n) VALUES (1), (2) SELECT 'a' PRINT 'between' SELECT 'b'").rowcount, 2)
    eq([c.nextset() and rows(c) for _ in range(3)], [[("a",)], [("b",)], False])


@odbc
def procedure(c):
    eq(c.execute("{CALL tp_double (?, ?)}", 4, None).fetchval(), "ran")


@odbc
def metadata(c):
    has([(t.table_name, t.table_type) for t in c.tables(schema="dbo")], ("tp_types", "TABLE"), ("tp_view", "VIEW"))
    eq([t.table_name for t in c.tables("tp_v%", tableType="VIEW")], ["tp_view"])
    columns = [(r.column_name, r.data_type, r.type_name, r.column_size, r.nullable, r.column_def) for r in c.columns("tp_order")]
    eq(columns, [("id", pyodbc.SQL_INTEGER, "int identity", 10, 0, None), ("note", pyodbc.SQL_VARCHAR, "varchar", 20, 0, "('none')")])
    eq([k.column_name for k in c.primaryKeys("tp_order")], ["id"])
    eq([(k.fktable_name, k.fkcolumn_name) for k in c.foreignKeys("tp_order")], [("tp_line", "order_id")])
    has([(s.index_name, s.column_name, s.asc_or_desc) for s in c.statistics("tp_order")], ("tp_by_note", "note", "D"))
    eq([r.column_name for r in c.rowIdColumns("tp_order")], ["id"])
    eq([p.procedure_name for p in c.procedures("tp_%")], ["tp_double;1"])
    eq([p.column_name for p in c.procedureColumns("tp_double")], ["@RETURN_VALUE", "@n", "@twice"])
    eq([(t.type_name, t.column_size) for t in c.getTypeInfo(pyodbc.SQL_WVARCHAR)], [("nvarchar", 4000)])
    eq(c.connection.getinfo(pyodbc.SQL_DBMS_NAME), "Microsoft SQL Server")


@odbc
def transactions(c):
    c.execute("INSERT tp_scratch (n) VALUES (10)").rollback()
    c.execute("INSERT tp_scratch (n) VALUES (11)").commit()
    raises("8134", lambda: c.execute("INSERT tp_scratch (n) VALUES (12) SELECT 1 / 0").nextset() and c.fetchall())
    c.rollback()
    c.execute("INSERT tp_scratch (n) VALUES (13)").rollback()
    eq(rows(c.execute("DELETE tp_scratch WHERE n <> 11 AND n < 10").execute("SELECT n FROM tp_scratch")), [(11,)])


@odbc
def work_after_an_error_is_still_in_a_transaction(c):
    raises("208", lambda: c.execute("SELECT * FROM missing"))
    raises("8134", lambda: c.execute("SELECT 1 / 0").fetchall())
    c.execute("INSERT tp_scratch (n) VALUES (20)").rollback()
    eq(c.execute("SELECT COUNT(*) FROM tp_scratch WHERE n = 20").fetchval(), 0)
    c.execute("INSERT tp_scratch (n) VALUES (21)")
    raises("8134", lambda: c.execute("SELECT 1 / 0").fetchall())
    raises("3930", lambda: c.execute("INSERT tp_scratch (n) VALUES (22)"))
    raises("3930", c.commit)


@odbc
def cancel(c):
    threading.Timer(0.3, c.cancel).start()
    raises("HY008", lambda: c.execute("WAITFOR DELAY '00:01:00'"))
    eq(c.execute("SELECT 1").fetchval(), 1)


@odbc
def rows_left_unread(c):
    c.execute("INSERT tp_scratch (n) VALUES (30)")
    eq(c.execute("SELECT a.name FROM sys.all_columns AS a, sys.all_columns AS b").fetchone() is None, False)
    eq(c.execute("SELECT COUNT(*) FROM tp_scratch WHERE n = 30").fetchval(), 1)


@contextmanager
def dblib_connection():
    with pymssql.connect(HOST, USER, PASSWORD, DATABASE, port=PORT) as connection:
        yield connection


dblib = group("pymssql", dblib_connection)


@dblib
def call(connection):
    c = connection.cursor()
    c.execute("CREATE PROCEDURE tp_half @n int, @half int OUTPUT AS SET @half = @n / 2 RETURN 7")
    eq((c.callproc("tp_half", (8, pymssql.output(int)))[1], c.returnvalue), (4, 7))


@dblib
def bulk_copy(connection):
    # With FreeTDS 1.5, pymssql before 2.4 sends every string empty.
    connection.bulk_copy("tp_scratch", [(n, None) for n in range(100, 3100)], batch_size=1000)
    c = connection.cursor()
    c.execute("SELECT COUNT(*), MAX(n) FROM tp_scratch WHERE n >= %d", (100,))
    eq(c.fetchall(), [(3000, 3099)])
    connection.rollback()


@contextmanager
def engines():
    yield [
        sa.create_engine(sa.URL.create("mssql+pyodbc", query={"odbc_connect": ODBC})),
        sa.create_engine(sa.URL.create("mssql+pymssql", USER, PASSWORD, HOST, int(PORT), DATABASE)),
    ]


alchemy = group("sqlalchemy", engines)


@alchemy
def reflection(all_engines):
    for engine in all_engines:
        inspector = sa.inspect(engine)
        has(inspector.get_table_names(), "tp_types", "tp_order")
        has(inspector.get_view_names(), "tp_view")
        eq([(c["name"], str(c["type"])[:11], c["nullable"]) for c in inspector.get_columns("tp_order")], [("id", "INTEGER", False), ("note", "VARCHAR(20)", False)])
        eq(inspector.get_pk_constraint("tp_order")["constrained_columns"], ["id"])
        eq([k["referred_table"] for k in inspector.get_foreign_keys("tp_line")], ["tp_order"])
        has([x["name"] for x in inspector.get_indexes("tp_order")], "tp_by_note")
        eq(len(sa.Table("tp_types", sa.MetaData(), autoload_with=engine).columns), 24)
        eq(engine.connect().get_isolation_level(), "READ COMMITTED")


@alchemy
def data_frames(all_engines):
    frame = pandas.DataFrame({"n": [1, 2], "s": ["é", None], "x": [0.5, 1e300], "t": pandas.to_datetime(["2015-01-31", "2016-02-29"])})
    for engine in all_engines:
        frame.to_sql("tp_frame", engine, if_exists="replace", index=False)
        eq(pandas.read_sql_table("tp_frame", engine).sort_values("n").values.tolist(), frame.values.tolist())
    with all_engines[0].begin() as connection:
        connection.exec_driver_sql("DROP TABLE tp_frame")


main()
