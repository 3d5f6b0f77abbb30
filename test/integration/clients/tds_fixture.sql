-- What the probes of SQL Server's clients read: a row with every stored type, a row of NULLs, keys, a view and a procedure.
DROP VIEW IF EXISTS tp_view;
DROP TABLE IF EXISTS tp_types, tp_line, tp_order, tp_scratch;
DROP PROCEDURE IF EXISTS tp_double;
CREATE TABLE tp_types (
  id int NOT NULL, c_bit bit, c_tiny tinyint, c_small smallint, c_big bigint, c_dec decimal(38,10), c_money money,
  c_smallmoney smallmoney, c_real real, c_float float, c_char char(5), c_varchar varchar(40), c_nchar nchar(3),
  c_nvarchar nvarchar(40), c_long nvarchar(max), c_binary binary(3), c_varbinary varbinary(max), c_date date, c_time time(7),
  c_small_dt smalldatetime, c_dt datetime, c_dt2 datetime2(7), c_offset datetimeoffset(7), c_uuid uniqueidentifier);
INSERT tp_types VALUES (
  1, 1, 255, -32768, 9007199254740993, -1234567890123456789012345678.0123456789, -922337203685477.5807,
  214748.3647, 1.5, 0.1, 'ab', 'Zoë', N'東京', N'Zoë 東京 😀', REPLICATE(CAST(N'é' AS nvarchar(max)), 9000), 0x0001ff, 0x00ff,
  '0001-01-01', '08:15:30.1234567', '2079-06-06 23:59', '1753-01-01 08:15:30.997', '9999-12-31 23:59:59.9999999',
  '2015-01-31 08:15:30.1234567 -05:30', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11');
INSERT tp_types (id) VALUES (2);
CREATE TABLE tp_order (id int IDENTITY PRIMARY KEY NONCLUSTERED NOT ENFORCED, note varchar(20) NOT NULL DEFAULT 'none') WITH (HEAP);
CREATE INDEX tp_by_note ON tp_order (note DESC);
CREATE TABLE tp_line (order_id int REFERENCES tp_order (id) NOT ENFORCED, amount decimal(9,2));
CREATE TABLE tp_scratch (n int, s nvarchar(20));
CREATE VIEW tp_view AS SELECT id, c_varchar FROM tp_types;
CREATE PROCEDURE tp_double @n int, @twice int OUTPUT AS BEGIN SELECT @twice = @n * 2 SELECT 'ran' AS what RETURN 7 END;
