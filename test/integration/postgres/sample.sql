CREATE TABLE stored (
    id int, flag boolean, small smallint, whole int, big bigint, price numeric(10, 2), rate numeric(20, 6), amount numeric,
    single real, wide float8, note text, label varchar(12), code char(5), bytes bytea, tag uuid,
    day date, clock time, moment timestamp, instant timestamptz, span text
);
INSERT INTO stored VALUES
    (1, true, 3, 7, 12, 2.50, 0.333333, 1.5, 1.5, 2.5, 'Red Oak', 'oak', 'ab', '\x00ff41', 'c0ffee00-aaaa-4bbb-8ccc-ddddeeeeffff',
        '2024-02-29', '12:30:45.5', '2024-02-29 23:59:59.999999', '2023-03-12 09:30+00', '1 day 02:03:04'),
    (2, false, -2, -15, -5000000001, -3.75, -12.500000, -0.25, -0.1, -1234.5678, ' pad ', 'Oak ', 'AB ', '\x', '00000001-0000-4000-8000-ff0000000000',
        '1999-12-31', '00:00:00', '1999-12-31 00:00:00', '2023-11-05 08:30+00', '-3 months 5 days'),
    (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (4, true, 1, 100, 4, 1000.00, 2.000000, 42, 100, 0.1, 'é中%_[x]', 'a,b,,c', 'é', 'abc', 'ff000000-0000-4000-8000-000000000001',
        '2021-01-03', '23:59:59.999999', '2021-01-03 06:07:08', '1985-07-01 00:00+10', '1 year 2 months'),
    (5, false, 12, 7, 1, 0.05, 98765.432100, 0.000123, 3.25, 1e10, 'red oak', '12', 'abcde', '\x5c27', 'c0ffee00-aaaa-4bbb-8ccc-ddddeeeeffff',
        '2024-02-29', '06:00:00', '1960-06-15 12:00:00.26', '2024-12-31 23:59:59.5-08', '36:00:00.5'),
    (6, true, 5, 2, 255, 2.50, 7.250000, 10, 0.5, 0.5, '', 'it''s', 'ab', '\x616263', '12345678-9abc-4def-8123-456789abcdef',
        '2023-03-12', '12:30:45.5', '2023-03-12 02:30:00', '2023-03-11 12:00-07', '-00:00:01');
CREATE VIEW sample AS
SELECT id, flag, small, whole, big, price, rate, amount, single, wide, note, label, code, bytes, tag, day, clock, moment, instant, span::interval
FROM stored;
