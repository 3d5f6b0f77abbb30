-- Each paragraph is a batch. What this script makes ends up in the sample's checkpoint.
CREATE TABLE encodings WITH (DISTRIBUTION = HASH(id)) AS
SELECT value AS id, value * 7919 % 1009 AS packed, value / 500 AS runs, value * 7919 % 101 * 1000 AS multiples,
    NULLIF(value % 5, 0) AS nullable, CAST(value % 16 AS float) / 4 AS floats, CAST(value AS decimal(38, 0)) * 100000000000000000000 AS wide,
    SQRT(value) AS roots, IIF(value % 4 = 0, value * 7919 % 100003, 0) AS mostly_zero, IIF(value % 50 = 0, value, NULL) AS mostly_null,
    NULLIF(value % 90, 0) AS rarely_null,
    CONCAT('kind ', NULLIF(value % 3, 0)) AS coded, CONCAT('row ', value * 7919 % 100003) AS plain
FROM generate_series(1, 4000);
DELETE FROM encodings WHERE id % 100 = 0

CREATE TABLE typed (flag bit, tiny tinyint, small smallint, big bigint, exact decimal(9, 2), huge decimal(38, 10), cash money,
    single real, approximate float, fixed char(3), latin varchar(9) COLLATE Latin1_General_100_BIN2, unicode nvarchar(max),
    bytes varbinary(8), guid uniqueidentifier, day date, clock time(7), old datetime, coarse smalldatetime, fine datetime2(7),
    zoned datetimeoffset(7)) WITH (HEAP, DISTRIBUTION = HASH(unicode));
INSERT INTO typed VALUES (1, 255, -32768, 9223372036854775807, -1234567.89, 1234567890123456789012345678.0123456789, 19.9999,
    1.5, -2.25e100, 'ab', 'Text', N'Zoë 東京', 0x00FF, '6F9619FF-8B86-D011-B42D-00C04FC964FF', '0001-01-01', '23:59:59.9999999',
    '1999-12-31 23:59:59.997', '2024-02-29 12:34', '9999-12-31 23:59:59.9999999', '2024-02-29 12:34:56.1234567 +05:30');
INSERT INTO typed DEFAULT VALUES

CREATE TABLE hashed WITH (DISTRIBUTION = HASH(name, day, amount)) AS
SELECT CONCAT(N'Zoë ', value) AS name, DATEADD(day, value, CAST('2024-01-01' AS date)) AS day, CAST(value AS decimal(20, 2)) AS amount
FROM generate_series(1, 40)

CREATE TABLE clustered_rows WITH (CLUSTERED INDEX (id DESC), DISTRIBUTION = REPLICATE) AS SELECT id, packed FROM encodings WHERE id < 700;
CREATE INDEX by_packed ON clustered_rows (packed);
CREATE STATISTICS spread ON encodings (packed, coded) WHERE id > 10

CREATE TABLE ordered WITH (CLUSTERED COLUMNSTORE INDEX ORDER (packed), DISTRIBUTION = REPLICATE) AS
SELECT id, packed, runs FROM encodings WHERE id < 700

CREATE MATERIALIZED VIEW per_run WITH (DISTRIBUTION = HASH(runs)) AS
SELECT runs, COUNT_BIG(*) AS n, SUM(id) AS total FROM dbo.ordered GROUP BY runs

CREATE SCHEMA hr

CREATE TABLE hr.staff (id int IDENTITY(10, 5) PRIMARY KEY, boss varchar(9) NOT NULL DEFAULT 'ann',
    pay int MASKED WITH (FUNCTION = 'default()')) WITH (DISTRIBUTION = REPLICATE);
INSERT INTO hr.staff (boss, pay) VALUES ('ann', 100), ('bob', 200)

CREATE VIEW hr.bosses AS SELECT boss FROM hr.staff

CREATE PROCEDURE hr.total @extra int = 1 AS SELECT SUM(pay) + @extra FROM hr.staff

CREATE FUNCTION hr.twice (@n int) RETURNS int AS BEGIN RETURN 2 * @n END

CREATE FUNCTION hr.mine (@boss varchar(9)) RETURNS TABLE WITH SCHEMABINDING
AS RETURN SELECT 1 AS ok WHERE @boss = USER_NAME() OR USER_NAME() = 'dbo'

CREATE SECURITY POLICY hr.own ADD FILTER PREDICATE hr.mine(boss) ON hr.staff;
CREATE LOGIN ann WITH PASSWORD = 'Only a sample 1'; CREATE USER ann FOR LOGIN ann;
CREATE ROLE clerks; ALTER ROLE clerks ADD MEMBER ann; GRANT SELECT ON hr.staff TO clerks

CREATE DATABASE SCOPED CREDENTIAL key_pair WITH IDENTITY = 'S3 Access Key', SECRET = 'sample:sample';
CREATE EXTERNAL DATA SOURCE lake WITH (LOCATION = 's3://sample/lake', ENDPOINT = 'http://127.0.0.1:1', CREDENTIAL = key_pair);
CREATE EXTERNAL FILE FORMAT pipes WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = '|', FIRST_ROW = 2));
CREATE EXTERNAL TABLE outside (n int) WITH (LOCATION = 'numbers', DATA_SOURCE = lake, FILE_FORMAT = pipes)

CREATE WORKLOAD GROUP reports WITH (MIN_PERCENTAGE_RESOURCE = 0, CAP_PERCENTAGE_RESOURCE = 50, REQUEST_MIN_RESOURCE_GRANT_PERCENT = 5);
CREATE WORKLOAD CLASSIFIER by_ann WITH (WORKLOAD_GROUP = 'reports', MEMBERNAME = 'ann')

CREATE RESTORE POINT earlier
