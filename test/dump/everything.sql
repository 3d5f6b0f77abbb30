-- A database with every kind of object. Names sort against their dependencies, and some are awkward.
ALTER DATABASE CURRENT SET AUTO_CREATE_STATISTICS OFF;
ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON;
ALTER DATABASE CURRENT MODIFY (SERVICE_OBJECTIVE = 'DW2000c', MAXSIZE = 10240 GB);
CREATE LOGIN ada WITH PASSWORD = 'hidden-password';
ALTER LOGIN ada SET dialect = postgres;
CREATE USER ada FOR LOGIN ada WITH DEFAULT_SCHEMA = sales;
CREATE USER [o'neil] WITHOUT LOGIN;
CREATE ROLE analysts AUTHORIZATION ada;
ALTER ROLE analysts ADD MEMBER [o'neil];
ALTER ROLE largerc ADD MEMBER ada;
REVOKE CONNECT FROM [o'neil];
GO
CREATE SCHEMA sales AUTHORIZATION ada;
GO
CREATE TABLE sales.orders (
    id bigint IDENTITY(10, 5), customer int NOT NULL, day date NOT NULL, rep sysname,
    email varchar(40) MASKED WITH (FUNCTION = 'email()'),
    amount decimal(12, 2) CONSTRAINT usual_amount DEFAULT 9.5, note nvarchar(max) COLLATE Latin1_General_100_BIN2 DEFAULT N'none'
) WITH (DISTRIBUTION = HASH(customer), CLUSTERED COLUMNSTORE INDEX ORDER (day), PARTITION (day RANGE RIGHT FOR VALUES ('2024-01-01', '2025-01-01')));
CREATE TABLE sales.people (id int NOT NULL, code varchar(8), name nvarchar(30)) WITH (DISTRIBUTION = REPLICATE, CLUSTERED INDEX (id DESC));
ALTER TABLE sales.people ADD CONSTRAINT people_key PRIMARY KEY NONCLUSTERED (id) NOT ENFORCED;
ALTER TABLE sales.orders ADD FOREIGN KEY (customer) REFERENCES sales.people (id) NOT ENFORCED;
CREATE INDEX by_name ON sales.people (name) INCLUDE (code);
CREATE INDEX unused ON sales.people (code);
ALTER INDEX unused ON sales.people DISABLE;
CREATE STATISTICS large ON sales.orders (amount, day) WHERE amount > 100;
INSERT sales.people VALUES (1, 'a', N'Zoë'), (2, NULL, NULL);
INSERT sales.orders (customer, day, rep, email, amount, note)
SELECT n % 2 + 1, DATEADD(day, n % 900, CAST('2023-06-01' AS date)), IIF(n % 3 = 0, 'ada', 'bob'), 'a@example.org', NULLIF(n, 7), NULL
FROM generate_series(1, 5000) AS g (n);
CREATE TABLE empty (n int) WITH (HEAP);
CREATE TABLE every_type (
    a bit, b tinyint, c smallint, d money, e smallmoney, f decimal(38, 9), g real, h float, i time(7), j datetime, k smalldatetime,
    l datetime2(7), m datetimeoffset(7), n char(3), o nchar(2), p binary(2), q varbinary(max), r uniqueidentifier, s varchar(5), t datetime2(3));
INSERT every_type VALUES (1, 255, -32768, 922337203685477.5807, -1.5, 12345678901234567890123456789.123456789, 0.1, 1e-300, '23:59:59.9999999',
    '1753-01-01 00:00:00.997', '2079-06-06 23:59', '9999-12-31 23:59:59.9999999', '2024-02-29 01:02:03.1234567 -09:30', 'a', N'日', 0x01, 0x,
    '6F9619FF-8B86-D011-B42D-00C04FC964FF', '', '0001-01-01');
INSERT every_type (a) VALUES (NULL);
GO
:variables off
CREATE TABLE [a]]; \! "b" $(HOME)] ([it's] varchar(20) DEFAULT '$(HOME)');
INSERT [a]]; \! "b" $(HOME)] VALUES ('x');
:variables on
GO
CREATE FUNCTION z_double(@n int) RETURNS int AS BEGIN RETURN 2 * @n END
GO
CREATE VIEW z_base (who, twice) AS SELECT name, dbo.z_double(id) FROM sales.people
GO
CREATE FUNCTION m_rows() RETURNS TABLE AS RETURN SELECT who FROM z_base
GO
CREATE VIEW a_top AS WITH a_top AS (SELECT * FROM dbo.m_rows()) SELECT COUNT(*) AS n, AVG(3) / 2 AS half FROM a_top -- a last comment
GO
CREATE MATERIALIZED VIEW sales.by_code WITH (DISTRIBUTION = HASH(code)) AS SELECT code, COUNT_BIG(*) AS n FROM sales.people GROUP BY code
GO
CREATE PROCEDURE report AS SELECT 1
GO
ALTER PROC report @least int = 0 AS BEGIN SELECT * FROM a_top WHERE n > @least; PRINT '
GO
'; END
GO
CREATE FUNCTION sales.own(@rep sysname) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS ok WHERE @rep = USER_NAME()
GO
CREATE SECURITY POLICY sales.by_rep ADD FILTER PREDICATE sales.own(rep) ON sales.orders WITH (STATE = ON);
GO
SET dialect = postgres;
GO
CREATE TABLE from_postgres (id serial PRIMARY KEY, tag text UNIQUE, power int DEFAULT 2 ^ 3, seen timestamptz);
INSERT INTO from_postgres (tag) VALUES (NULL), (NULL), ('a'), ('A');
CREATE SEQUENCE turn INCREMENT BY 2 MAXVALUE 99 CYCLE;
CREATE TABLE memo (place int DEFAULT nextval('turn'), body jsonb, mail text CHECK (mail LIKE '[%'), cost numeric);
ALTER SEQUENCE turn OWNED BY memo.place;
INSERT INTO memo (body, mail, cost) VALUES ('{"to": ["Ola"]}', '[a', 1.25);
COMMENT ON COLUMN memo.body IS 'It''s JSON';
COMMENT ON SCHEMA dbo IS 'Ours';
CREATE VIEW powers AS SELECT 2 ^ 3 AS eight;
COMMENT ON VIEW powers IS 'Of two';
GO
SET dialect = synapse;
GO
CREATE DATABASE SCOPED CREDENTIAL signed WITH IDENTITY = 'Shared Access Signature', SECRET = 'sig=hidden-signature';
CREATE EXTERNAL DATA SOURCE lake WITH (LOCATION = 'lake', TYPE = HADOOP, CREDENTIAL = signed);
CREATE EXTERNAL FILE FORMAT tabs WITH (FORMAT_TYPE = DELIMITEDTEXT, DATA_COMPRESSION = 'org.apache.hadoop.io.compress.GzipCodec',
    FORMAT_OPTIONS (FIELD_TERMINATOR = '\t', STRING_DELIMITER = '"', FIRST_ROW = 2, DATE_FORMAT = 'dd/MM/yyyy', USE_TYPE_DEFAULT = TRUE, NULL_VALUES = ('NA')));
CREATE EXTERNAL TABLE archive (n int) WITH (LOCATION = '/archive', DATA_SOURCE = lake, FILE_FORMAT = tabs, REJECT_TYPE = VALUE, REJECT_VALUE = 3);
GRANT SELECT ON SCHEMA::sales TO analysts WITH GRANT OPTION;
DENY SELECT (email) ON sales.orders TO analysts;
GRANT SELECT (who) ON z_base TO public;
GRANT EXECUTE ON report TO ada;
GRANT IMPERSONATE ON USER::[o'neil] TO ada;
GRANT SHOWPLAN, CREATE TABLE TO analysts;
ALTER AUTHORIZATION ON OBJECT::empty TO [o'neil];
CREATE WORKLOAD GROUP loads WITH (MIN_PERCENTAGE_RESOURCE = 10, CAP_PERCENTAGE_RESOURCE = 60, REQUEST_MIN_RESOURCE_GRANT_PERCENT = 2.5,
    IMPORTANCE = ABOVE_NORMAL, QUERY_EXECUTION_TIMEOUT_SEC = 600);
CREATE WORKLOAD CLASSIFIER nightly WITH (WORKLOAD_GROUP = 'loads', MEMBERNAME = 'ada', WLM_LABEL = 'night', START_TIME = '22:00', END_TIME = '04:00');
CREATE SCHEDULE points FOR RESTORE POINT EVERY 8 HOURS AT '10:30' KEEP 1 WEEK;
ALTER SCHEDULE points DISABLE;
