-- name: daily_energy
SELECT CAST(measured AS date) AS d, SUM(energy), MAX(temperature) FROM readings GROUP BY 1 ORDER BY 1
-- name: utilization
SELECT m.plant, m.line, AVG(CASE WHEN r.state = 'running' THEN 1e0 ELSE 0e0 END) FROM readings r JOIN machines m ON m.machine_id = r.machine_id GROUP BY m.plant, m.line
-- name: overheating
SELECT m.tag, COUNT(*) AS n FROM readings r JOIN machines m ON m.machine_id = r.machine_id WHERE r.temperature > m.max_temperature GROUP BY m.tag ORDER BY n DESC, m.tag LIMIT 20
-- name: shifts
SELECT CASE WHEN EXTRACT(HOUR FROM started) BETWEEN 6 AND 13 THEN 'early' WHEN EXTRACT(HOUR FROM started) BETWEEN 14 AND 21 THEN 'late' ELSE 'night' END AS shift, SUM(made), SUM(scrapped) * 1e0 / SUM(made) FROM batches GROUP BY 1
-- name: state_changes
SELECT previous, state, COUNT(*) FROM (SELECT state, LAG(state) OVER (PARTITION BY machine_id ORDER BY measured, reading_id) AS previous FROM readings) r WHERE previous <> state GROUP BY previous, state
-- name: smoothed_peaks
SELECT machine_id, MAX(smooth) AS peak FROM (SELECT machine_id, AVG(rpm * 1e0) OVER (PARTITION BY machine_id ORDER BY reading_id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS smooth FROM readings WHERE measured >= TIMESTAMP '2024-01-01') r GROUP BY machine_id
-- name: current_state
SELECT r.state, COUNT(*) FROM readings r JOIN (SELECT machine_id, MAX(measured) AS latest FROM readings GROUP BY machine_id) l ON l.machine_id = r.machine_id AND l.latest = r.measured GROUP BY r.state
-- name: one_machine
SELECT DATE_TRUNC('day', measured) AS d, AVG(temperature), MAX(vibration) FROM readings WHERE machine_id = 77 GROUP BY 1 ORDER BY 1
-- name: last_week
SELECT DATE_TRUNC('hour', measured) AS h, state, COUNT(*) FROM readings WHERE measured >= TIMESTAMP '2024-11-20' - INTERVAL '7 days' AND measured < TIMESTAMP '2024-11-20' GROUP BY 1, 2 ORDER BY 1, 2
-- name: vibration_by_maker
SELECT m.maker, SQRT(AVG(vibration * vibration)), VAR_POP(vibration), COUNT(*) - COUNT(vibration) FROM readings r JOIN machines m ON m.machine_id = r.machine_id GROUP BY m.maker
-- name: median_duration
SELECT p.family, PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY DATEDIFF('minute', started, finished)) FROM batches b JOIN products p ON p.product_id = b.product_id GROUP BY p.family
-- name: scrap_cost
SELECT p.product, SUM(b.scrapped * p.unit_cost) AS lost FROM batches b JOIN products p ON p.product_id = b.product_id GROUP BY p.product ORDER BY lost DESC, p.product LIMIT 50
-- name: pareto
WITH totals AS (SELECT product_id, SUM(made) AS made FROM batches GROUP BY product_id) SELECT CASE WHEN share <= 0.8 THEN 'A' WHEN share <= 0.95 THEN 'B' ELSE 'C' END, COUNT(*) FROM (SELECT SUM(made) OVER (ORDER BY made DESC, product_id) * 1e0 / SUM(made) OVER () AS share FROM totals) s GROUP BY 1
-- name: month_on_month
WITH monthly AS (SELECT m.plant, DATE_TRUNC('month', started) AS period, SUM(made) AS made FROM batches b JOIN machines m ON m.machine_id = b.machine_id GROUP BY 1, 2) SELECT plant, period, made - LAG(made) OVER (PARTITION BY plant ORDER BY period) FROM monthly ORDER BY 1, 2
-- name: year_on_year
SELECT p.family, SUM(made) FILTER (WHERE EXTRACT(YEAR FROM started) = 2023), SUM(made) FILTER (WHERE EXTRACT(YEAR FROM started) = 2024) FROM batches b JOIN products p ON p.product_id = b.product_id WHERE EXTRACT(MONTH FROM started) <= 10 GROUP BY p.family
-- name: best_workers
SELECT * FROM (SELECT m.plant, worker, SUM(made - scrapped) AS good, ROW_NUMBER() OVER (PARTITION BY m.plant ORDER BY SUM(made - scrapped) DESC, worker) AS place FROM batches b JOIN machines m ON m.machine_id = b.machine_id GROUP BY m.plant, worker) w WHERE place <= 3
-- name: lot_prefixes
SELECT SUBSTRING(lot, 2, 2) AS source, RIGHT(lot, 1) AS grade, COUNT(*), SUM(scrapped) FROM batches GROUP BY 1, 2
-- name: find_lot
SELECT batch_id, lot, worker, started FROM batches WHERE lot LIKE '%/00421%' ORDER BY batch_id
-- name: fault_codes
SELECT LEFT(remark, POSITION(':' IN remark) - 1) AS code, COUNT(*), SUM(cost) FROM repairs GROUP BY 1 ORDER BY 1
-- name: repair_causes
SELECT CASE WHEN remark ILIKE '%bearing%' OR remark ILIKE '%belt%' THEN 'mechanical' WHEN remark ILIKE '%leak%' THEN 'fluid' ELSE 'other' END AS cause, UPPER(TRIM(priority)) AS urgency, COUNT(*) FROM repairs GROUP BY 1, 2
-- name: parts_awaited
SELECT SPLIT_PART(remark, 'part ', 2) AS part, COUNT(*) AS n FROM repairs WHERE remark LIKE '%waiting for%' GROUP BY 1 ORDER BY n DESC, part LIMIT 20
-- name: time_to_repair
SELECT m.plant, AVG(DATEDIFF('day', reported, COALESCE(closed, DATE '2024-12-31')) * 1e0), COUNT(*) - COUNT(closed) FROM repairs r JOIN machines m ON m.machine_id = r.machine_id GROUP BY m.plant
-- name: between_failures
SELECT m.maker, AVG(gap * 1e0) FROM (SELECT machine_id, DATEDIFF('day', LAG(reported) OVER (PARTITION BY machine_id ORDER BY reported), reported) AS gap FROM repairs) r JOIN machines m ON m.machine_id = r.machine_id GROUP BY m.maker
-- name: silent_machines
SELECT tag FROM machines WHERE machine_id NOT IN (SELECT machine_id FROM readings WHERE state = 'running') ORDER BY tag
-- name: made_on_repair_days
SELECT COUNT(*), SUM(scrapped) FROM batches b WHERE EXISTS (SELECT 1 FROM repairs r WHERE r.machine_id = b.machine_id AND r.reported = CAST(b.started AS date) AND r.cost > 2000)
-- name: machine_card
SELECT tag, (SELECT SUM(cost) FROM repairs r WHERE r.machine_id = m.machine_id), (SELECT MAX(finished) FROM batches b WHERE b.machine_id = m.machine_id) FROM machines m WHERE plant = 'Porto' ORDER BY tag
-- name: discontinued
SELECT COUNT(*) FROM (SELECT product_id, machine_id FROM batches WHERE started < TIMESTAMP '2024-01-01' EXCEPT SELECT product_id, machine_id FROM batches WHERE started >= TIMESTAMP '2024-01-01') d
-- name: trouble_days
SELECT COUNT(*) FROM (SELECT machine_id, CAST(measured AS date) AS d FROM readings WHERE state = 'fault' UNION SELECT machine_id, reported FROM repairs) t
-- name: energy_cube
SELECT m.plant, r.state, EXTRACT(YEAR FROM measured) AS y, SUM(energy) FROM readings r JOIN machines m ON m.machine_id = r.machine_id GROUP BY CUBE (m.plant, r.state, EXTRACT(YEAR FROM measured))
-- name: speed_bands
SELECT rpm / 250 * 250 AS band, AVG(temperature), CORR(temperature, vibration) FROM readings WHERE state IN ('running', 'setup') GROUP BY 1 ORDER BY 1
-- name: worst_readings
SELECT r.reading_id, m.tag, r.measured, r.vibration FROM readings r JOIN machines m ON m.machine_id = r.machine_id WHERE r.vibration IS NOT NULL ORDER BY r.vibration DESC, r.reading_id LIMIT 50
-- name: versatility
SELECT worker, COUNT(DISTINCT machine_id) AS machines, COUNT(DISTINCT product_id) AS products FROM batches GROUP BY worker HAVING COUNT(*) > 340 ORDER BY products DESC, worker LIMIT 40
-- name: energy_per_unit
WITH used AS (SELECT machine_id, DATE_TRUNC('month', measured) AS period, SUM(energy) AS energy FROM readings GROUP BY 1, 2), built AS (SELECT machine_id, DATE_TRUNC('month', started) AS period, SUM(made) AS made FROM batches GROUP BY 1, 2) SELECT COALESCE(u.period, b.period), CAST(SUM(energy) AS double precision) / NULLIF(SUM(made), 0) FROM used u FULL JOIN built b ON b.machine_id = u.machine_id AND b.period = u.period GROUP BY 1
-- name: readings_in_batch
SELECT b.batch_id, COUNT(*), MAX(r.temperature) FROM batches b JOIN readings r ON r.machine_id = b.machine_id AND r.measured BETWEEN b.started AND b.finished WHERE b.scrapped = 42 AND b.made < 100 GROUP BY b.batch_id
-- name: weekends
SELECT EXTRACT(ISODOW FROM measured) >= 6 AS weekend, state, SUM(energy), ROUND(AVG(temperature * 1.8 + 32), 1) FROM readings GROUP BY 1, 2
-- name: cost_quartiles
SELECT quartile, COUNT(*), MIN(cost), MAX(cost) FROM (SELECT cost, NTILE(4) OVER (PARTITION BY EXTRACT(YEAR FROM reported) ORDER BY cost) AS quartile FROM repairs) r GROUP BY quartile
-- name: line_labels
SELECT CONCAT(m.plant, ' / line ', m.line) AS label, COUNT(*), SUM(GREATEST(scrapped - 10, 0)) FROM batches b JOIN machines m ON m.machine_id = b.machine_id GROUP BY 1 ORDER BY 1
-- name: batch_page
SELECT b.lot, p.product, b.made, b.started FROM batches b LEFT JOIN products p ON p.product_id = b.product_id WHERE b.made >= 500 ORDER BY b.started DESC, b.batch_id LIMIT 50 OFFSET 500
-- name: column_profile
SELECT COUNT(*), COUNT(DISTINCT worker), MIN(lot), MAX(lot), MIN(started), MAX(finished), MAX(LENGTH(lot)) FROM batches
-- name: fault_streaks
SELECT streak, COUNT(*) FROM (SELECT COUNT(*) AS streak FROM (SELECT machine_id, ROW_NUMBER() OVER (PARTITION BY machine_id ORDER BY d) - DATEDIFF('day', DATE '2023-01-01', d) AS island FROM (SELECT DISTINCT machine_id, CAST(measured AS date) AS d FROM readings WHERE state = 'fault') a) b GROUP BY machine_id, island) c GROUP BY streak
