-- name: monthly_by_region
SELECT c.region, date_trunc('month', r.started) AS month, COUNT(*), SUM(r.fare + COALESCE(r.tip, 0)), AVG(r.km)
FROM rides AS r JOIN cities AS c ON c.city_id = r.city_id WHERE r.status = 'Completed' GROUP BY c.region, date_trunc('month', r.started) ORDER BY 1, 2
-- name: float_statistics
SELECT status, AVG(km), STDDEV_SAMP(km), VAR_POP(latitude), MIN(longitude), MAX(km * latitude) FROM rides GROUP BY status
-- name: distance_from_centre
SELECT COUNT(*), AVG(km) FROM rides WHERE SQRT(POWER(latitude - 41, 2) + POWER((longitude + 73) * COS(RADIANS(latitude)), 2)) < 0.25
-- name: heat_map
SELECT FLOOR(latitude * 50) AS y, FLOOR(longitude * 50) AS x, COUNT(*) AS n, SUM(fare) AS fares
FROM rides GROUP BY FLOOR(latitude * 50), FLOOR(longitude * 50) ORDER BY n DESC, fares DESC LIMIT 20
-- name: status_pivot
SELECT city_id, SUM(CASE WHEN status = 'Completed' THEN 1 ELSE 0 END), SUM(CASE WHEN status = 'Cancelled' THEN 1 ELSE 0 END),
  SUM(CASE WHEN rating <= 2 THEN fare END), COUNT(promo), MAX(CASE WHEN tip > 5 THEN km END) FROM rides GROUP BY city_id
-- name: several_distincts
SELECT EXTRACT(YEAR FROM started) AS y, COUNT(DISTINCT rider_id), COUNT(DISTINCT driver_id), COUNT(DISTINCT promo), SUM(fare)
FROM rides GROUP BY EXTRACT(YEAR FROM started)
-- name: best_riders
SELECT p.rider_id, p.name, p.email, p.address, COUNT(*) AS n, SUM(r.fare) AS spent FROM rides AS r JOIN riders AS p ON p.rider_id = r.rider_id
GROUP BY p.rider_id, p.name, p.email, p.address ORDER BY spent DESC, p.rider_id LIMIT 25
-- name: cohorts
WITH firsts AS (SELECT rider_id, date_trunc('month', MIN(started)) AS cohort FROM rides GROUP BY rider_id)
SELECT f.cohort, date_trunc('month', r.started) AS month, COUNT(DISTINCT r.rider_id)
FROM rides AS r JOIN firsts AS f ON f.rider_id = r.rider_id GROUP BY f.cohort, date_trunc('month', r.started) ORDER BY 1, 2
-- name: reconciliation
SELECT CASE WHEN p.ride_id IS NULL THEN 'unpaid' WHEN ABS(p.amount - (r.fare + COALESCE(r.tip, 0))) > 0.01 THEN 'differs' ELSE 'agrees' END AS outcome, COUNT(*), SUM(r.fare)
FROM rides AS r LEFT JOIN payments AS p ON p.ride_id = r.ride_id WHERE r.status = 'Completed'
GROUP BY CASE WHEN p.ride_id IS NULL THEN 'unpaid' WHEN ABS(p.amount - (r.fare + COALESCE(r.tip, 0))) > 0.01 THEN 'differs' ELSE 'agrees' END
-- name: five_tables
SELECT c.country, d.vehicle, u.segment, p.method, COUNT(*), AVG(p.amount) FROM rides AS r JOIN payments AS p ON p.ride_id = r.ride_id
JOIN drivers AS d ON d.driver_id = r.driver_id JOIN riders AS u ON u.rider_id = r.rider_id JOIN cities AS c ON c.city_id = r.city_id
WHERE r.started >= '2024-01-01' AND d.home_city_id <> r.city_id GROUP BY c.country, d.vehicle, u.segment, p.method
-- name: join_on_email
SELECT u.segment, t.topic, COUNT(*), AVG(t.hours_open) FROM tickets AS t JOIN riders AS u ON u.email = t.email GROUP BY u.segment, t.topic
-- name: join_on_reference
SELECT p.method, COUNT(*), SUM(LENGTH(t.body)), MAX(p.amount) FROM tickets AS t JOIN payments AS p ON p.reference = t.reference GROUP BY p.method
-- name: lapsed_riders
SELECT segment, COUNT(*) FROM riders AS u
WHERE EXISTS (SELECT 1 FROM rides AS r WHERE r.rider_id = u.rider_id AND r.started < '2023-07-01')
  AND NOT EXISTS (SELECT 1 FROM rides AS r WHERE r.rider_id = u.rider_id AND r.started >= '2024-07-01') GROUP BY segment
-- name: not_in_with_nulls
SELECT vehicle, COUNT(*) FROM drivers WHERE driver_id NOT IN (SELECT driver_id FROM rides WHERE rating = 1 AND km > 40 AND driver_id IS NOT NULL) GROUP BY vehicle
-- name: above_own_average
SELECT COUNT(*), SUM(fare) FROM rides AS r WHERE km > 4 * (SELECT AVG(km) FROM rides AS o WHERE o.driver_id = r.driver_id)
-- name: referrals
SELECT a.name, a.email, COUNT(*) AS n, MIN(b.joined) FROM riders AS a JOIN riders AS b ON b.referrer_id = a.rider_id
WHERE b.joined > a.joined GROUP BY a.name, a.email ORDER BY n DESC, a.email LIMIT 10
-- name: latest_ride_each
SELECT status, COUNT(*), SUM(fare) FROM (SELECT status, fare, ROW_NUMBER() OVER (PARTITION BY rider_id ORDER BY started DESC, ride_id) AS n FROM rides) AS x
WHERE n = 1 GROUP BY status
-- name: idle_gaps
SELECT COUNT(*), MAX(started) FROM (SELECT started, LAG(ended) OVER (PARTITION BY driver_id ORDER BY started, ride_id) AS previous FROM rides WHERE driver_id IS NOT NULL) AS x
WHERE started < previous + INTERVAL '1 hour'
-- name: moving_average
SELECT city_id, MAX(weekly), MAX(running) FROM (
  SELECT city_id, AVG(km) OVER (PARTITION BY city_id ORDER BY day ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS weekly, SUM(fares) OVER (PARTITION BY city_id ORDER BY day) AS running
  FROM (SELECT city_id, CAST(started AS DATE) AS day, SUM(fare) AS fares, AVG(km) AS km FROM rides GROUP BY city_id, CAST(started AS DATE)) AS days) AS x GROUP BY city_id
-- name: deciles
SELECT decile, COUNT(*), MIN(amount), MAX(amount) FROM (SELECT amount, NTILE(10) OVER (ORDER BY amount) AS decile FROM payments) AS x GROUP BY decile ORDER BY decile
-- name: medians
SELECT status, PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY km), PERCENTILE_CONT(0.95) WITHIN GROUP (ORDER BY km) FROM rides GROUP BY status
-- name: rollup
SELECT c.region, c.country, d.vehicle, COUNT(*), SUM(r.fare), AVG(r.km) FROM rides AS r JOIN cities AS c ON c.city_id = r.city_id
LEFT JOIN drivers AS d ON d.driver_id = r.driver_id GROUP BY ROLLUP (c.region, c.country, d.vehicle)
-- name: keywords
SELECT topic, COUNT(*), SUM(CASE WHEN body LIKE '%charged twice%' THEN 1 ELSE 0 END), SUM(CASE WHEN body LIKE '%lost%phone%refund%' THEN 1 ELSE 0 END)
FROM tickets WHERE LOWER(body) NOT LIKE '%very friendly%' GROUP BY topic
-- name: mail_domains
SELECT SUBSTRING(email, POSITION('@' IN email) + 1, 50) AS domain, COUNT(*), MIN(name), MAX(address) FROM riders GROUP BY SUBSTRING(email, POSITION('@' IN email) + 1, 50)
-- name: repeated_remarks
SELECT COUNT(*), SUM(n) FROM (SELECT remark, COUNT(*) AS n FROM rides WHERE remark IS NOT NULL GROUP BY remark HAVING COUNT(*) > 1) AS x
-- name: labels
SELECT CONCAT(status, '/', COALESCE(LEFT(promo, 3), 'none'), '/', CAST(rating AS VARCHAR(2))) AS label, COUNT(*) FROM rides
GROUP BY CONCAT(status, '/', COALESCE(LEFT(promo, 3), 'none'), '/', CAST(rating AS VARCHAR(2)))
-- name: page_of_tickets
SELECT ticket_id, email, body FROM tickets ORDER BY hours_open DESC, ticket_id LIMIT 50 OFFSET 20000
-- name: set_operations
SELECT COUNT(*) FROM (SELECT rider_id, city_id FROM rides WHERE started < '2024-01-01' INTERSECT SELECT rider_id, city_id FROM rides WHERE started >= '2024-01-01'
  EXCEPT SELECT rider_id, city_id FROM rides WHERE rating = 1) AS x
-- name: rides_soon_after
SELECT t.topic, COUNT(*), AVG(r.km) FROM tickets AS t JOIN riders AS u ON u.email = t.email
JOIN rides AS r ON r.rider_id = u.rider_id AND r.started BETWEEN t.opened AND t.opened + INTERVAL '7 days' WHERE t.topic <> 'Other' AND u.born > 1990 GROUP BY t.topic
-- name: full_join_of_days
SELECT COALESCE(a.day, b.settled) AS day, a.fares, b.n FROM (SELECT CAST(ended AS DATE) AS day, SUM(fare) AS fares FROM rides WHERE ended IS NOT NULL GROUP BY CAST(ended AS DATE)) AS a
FULL JOIN (SELECT settled, COUNT(*) AS n FROM payments WHERE method IN ('Card', 'Wallet') GROUP BY settled) AS b ON b.settled = a.day ORDER BY 1
