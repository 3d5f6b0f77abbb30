SELECT COUNT(*), SUM(id), SUM(packed), SUM(runs), SUM(multiples), COUNT(nullable), SUM(nullable), SUM(floats), SUM(wide),
    COUNT(DISTINCT coded), SUM(LEN(plain)), MAX(plain), COUNT(late) FROM encodings

SELECT * FROM encodings WHERE id IN (2, 100, 101, 1234, 3999) ORDER BY id

SELECT * FROM typed ORDER BY flag

-- Rows that are hashed now must meet those that were hashed then.
CREATE TABLE rehashed WITH (DISTRIBUTION = HASH(name, day, amount)) AS SELECT * FROM (SELECT TOP 99 * FROM hashed ORDER BY day) AS h;
SELECT COUNT(*) FROM hashed AS a JOIN rehashed AS b ON a.name = b.name AND a.day = b.day AND a.amount = b.amount

SELECT COUNT(*) FROM encodings JOIN generate_series(1, 4000) ON id = value

SELECT packed FROM clustered_rows WHERE id = 333

SELECT id FROM clustered_rows WHERE packed = 7919 % 1009 * 2 % 1009

SELECT COUNT(*), SUM(id) FROM ordered WHERE packed < 100

SELECT (SELECT COUNT(*) FROM parted WHERE n < 20), (SELECT COUNT(*) FROM parted WHERE n >= 30), (SELECT SUM(n) FROM archive WHERE n >= 10)

INSERT INTO ordered VALUES (1, 1, 1); SELECT * FROM per_run ORDER BY runs

SELECT name, has_filter FROM sys.stats WHERE name = 'spread' AND STATS_DATE(object_id, stats_id) IS NOT NULL

INSERT INTO hr.staff (pay) VALUES (7);
SELECT COUNT(DISTINCT id), MIN(id), hr.twice(SUM(pay)), (SELECT COUNT(*) FROM hr.bosses WHERE boss = 'ann') FROM hr.staff

EXEC hr.total

EXECUTE AS USER = 'ann'; SELECT COUNT(*), MAX(pay) FROM hr.staff

REVERT; SELECT name FROM sys.sql_logins ORDER BY name

SELECT name, group_name FROM sys.workload_management_workload_classifiers WHERE name = 'by_ann'

SELECT name FROM sys.tables ORDER BY name

SELECT name FROM sys.pdw_loader_backup_runs ORDER BY name

RESTORE DATABASE again FROM dw AT RESTORE POINT earlier; SELECT name FROM sys.databases ORDER BY name
