package test

import (
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

const poolToImport = `
CREATE SCHEMA [odd "one"]
GO
CREATE TABLE kinds (
	id int IDENTITY(10, 5), b bit, t tinyint, big bigint, d decimal(38, 10), whole numeric(5), m money, sm smallmoney, r real, f float,
	c char(5), v varchar(40) COLLATE Latin1_General_100_BIN2, nc nchar(3), long nvarchar(max), bin binary(3), vb varbinary(max),
	day date, clock time(7), clock0 time(0), sdt smalldatetime, dt datetime, dt2 datetime2(7), dt0 datetime2(0), at datetimeoffset(7), u uniqueidentifier)
INSERT kinds VALUES (1, 255, 9007199254740993, -1234567890123456789012345678.0123456789, 0, -922337203685477.5807, 0.0001, 1.1, 1e-300,
	'ab', 'Zoë\N' + CHAR(9) + CHAR(10) + CHAR(13) + CHAR(8) + CHAR(0), N'😀', REPLICATE(CAST(N'東' AS nvarchar(max)), 200000), 0x0001, 0x,
	'0001-01-01', '08:15:30.1234567', '23:59:59', '2079-06-06 23:59', '1753-01-01 08:15:30.997', '9999-12-31 23:59:59.9999999', '2015-01-31',
	'2015-01-31 08:15:30.1234567 -05:30', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')
INSERT kinds (v, d, f) VALUES ('', -0.5, 1e15), ('\.', 0, 0.1)
CREATE TABLE sales (id bigint NOT NULL CONSTRAINT pk PRIMARY KEY NONCLUSTERED NOT ENFORCED, sold date, shop int CONSTRAINT df DEFAULT 1,
	mail varchar(50))
WITH (DISTRIBUTION = HASH(shop, id), CLUSTERED COLUMNSTORE INDEX ORDER (shop), PARTITION (sold RANGE RIGHT FOR VALUES ('2024-01-01', '2025-01-01')))
INSERT sales SELECT value, DATEADD(day, value % 900, '2023-06-01'), value % 7, CONCAT(value, '@example.com') FROM GENERATE_SERIES(1, 20000)
CREATE TABLE [odd "one"].[it's.here] ([a "b"] int NOT NULL, sale bigint CONSTRAINT fk REFERENCES dbo.sales (id) NOT ENFORCED, tag varchar(5),
	secret int MASKED WITH (FUNCTION = 'default()'))
WITH (DISTRIBUTION = REPLICATE, HEAP, PARTITION (tag RANGE LEFT FOR VALUES ('it''s')))
CREATE CLUSTERED INDEX sorted ON [odd "one"].[it's.here] ([a "b"] DESC)
CREATE UNIQUE INDEX by_sale ON [odd "one"].[it's.here] (sale) INCLUDE (tag)
CREATE USER analyst WITHOUT LOGIN
CREATE SEQUENCE ticket AS int START WITH 100 INCREMENT BY -5 MAXVALUE 100
ALTER TABLE kinds ADD ticket int
ALTER TABLE kinds ADD CONSTRAINT next_ticket DEFAULT NEXT VALUE FOR dbo.ticket FOR ticket
SELECT NEXT VALUE FOR ticket
EXEC sp_addextendedproperty 'Owner', N'Zoë''s', 'SCHEMA', 'dbo', 'TABLE', 'sales', 'COLUMN', 'shop'
GO
CREATE VIEW outermost AS SELECT 1 AS n
GO
CREATE FUNCTION dbo.twice (@n int) RETURNS int AS BEGIN RETURN 2 * @n END
GO
CREATE VIEW middle AS SELECT dbo.twice(AVG(shop)) AS n FROM sales
GO
ALTER VIEW outermost AS SELECT n FROM middle
GO
CREATE MATERIALIZED VIEW by_shop WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT shop, COUNT_BIG(*) AS n FROM sales GROUP BY shop
GO
CREATE PROCEDURE report AS SELECT n FROM outermost
GO
CREATE TABLE gone (n int)
COMMENT ON VIEW middle IS 'between'
GO
CREATE VIEW broken AS SELECT n FROM gone
GO
DROP TABLE gone`

// testImport copies one database of a server into another, through its TDS port.
func testImport(t *testing.T, mppd harness.Command) {
	server := harness.Start(t, control.Config{})
	from := server.Connect(t)
	from.Run("CREATE DATABASE copied; SET dialect = synapse")
	from.Run(poolToImport)
	to := server.ConnectTo(t, "copied")
	mppd = mppd.At(server).With("PGDATABASE=copied", "PGPASSWORD="+harness.Password, "MPPD_SOURCE_PASSWORD="+harness.Password)
	url := "sqlserver://admin@" + server.TDSAddress + "?encrypt=disable&database=dw"
	run := func(status int, lines string, flags ...string) {
		t.Helper()
		got := mppd.Run(t, append([]string{"import", url}, flags...)...)
		for line := range strings.SplitSeq(lines, "\n") {
			if got.Status != status || !strings.Contains(got.Out, line) {
				t.Fatalf("want %q, got status %d:\n%s%s", line, got.Status, got.Out, got.Errors)
			}
		}
	}
	run(0, "copied  dbo.sales: 20,000 rows\n2 of 2 tables", "--schema", "dbo")
	run(0, "same    dbo.sales\ncopied  odd \"one\".it's.here: 0 rows\nuser analyst: \nview dbo.broken: \n3 of 3 tables")
	for _, query := range []string{
		`SELECT HASHBYTES('MD5', CONCAT_WS('|', id, d, m, r, CAST(v AS varbinary(99)), long, clock, dt, dt2, at, u)), f, c, nc, bin, vb FROM kinds ORDER BY id`,
		`SELECT OBJECT_SCRIPT(object_id) FROM sys.objects WHERE parent_object_id = 0 AND name <> 'broken' ORDER BY name`,
		`SELECT name FROM sys.foreign_keys`, `SELECT * FROM by_shop ORDER BY shop`, `EXEC report`,
		`SELECT OBJECT_NAME(major_id), COL_NAME(major_id, minor_id), name, value FROM sys.extended_properties ORDER BY 1`,
	} {
		to.Run("SET dialect = synapse")
		to.Expect(query, from.Run(query))
	}
	to.Expect("INSERT kinds (b) VALUES (0); SELECT COUNT(DISTINCT id), MAX(ticket) FROM kinds", "4|95")

	from.Run("UPDATE sales SET mail = UPPER(mail) WHERE id = 1")
	run(1, "table dbo.sales: the source has 20,000 rows\ntable dbo.kinds: the source has 3 rows\n1 of 3 tables")
	to.Expect("SELECT COUNT(*) FROM kinds", "4")
	to.Expect("SELECT NEXT VALUE FOR ticket", "90")
	from.Run("SELECT setval('ticket', 50)")
	run(0, "copied  dbo.sales\n3 of 3 tables", "--refresh")
	to.Expect("SELECT NEXT VALUE FOR ticket", "45")
	to.Expect("SELECT mail FROM sales WHERE id = 1", "1@EXAMPLE.COM")

	from.Run("CREATE LOGIN reader WITH PASSWORD = 'Quite long 1'; CREATE USER reader FOR LOGIN reader; GRANT SELECT TO reader")
	url = strings.Replace(url, "admin", "reader:Quite%20long%201", 1)
	mppd.Refuses(t, "VIEW DEFINITION", "import", url)
	from.Run("GRANT VIEW DEFINITION TO reader")
	run(1, "it's.here: it has masked columns", "--refresh")
	mppd.Refuses(t, `no schema "missing"`, "import", url, "--schema", "missing")
	mppd.Refuses(t, "must start with", "import", "mysql://a@b")
	if got := mppd.Run(t, "import", "postgres://a:secret/x@b"); got.Status != 1 || strings.Contains(got.Errors, "secret") {
		t.Errorf("a bad URL gives %+v", got)
	}
}
