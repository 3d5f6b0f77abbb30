-- Revenue by region and year
SELECT region, YEAR(day) AS year, SUM(amount) AS revenue
FROM sales JOIN store ON store.store_id = sales.store_id
GROUP BY region, YEAR(day) ORDER BY region, year;

-- The best customers of 2025
SELECT TOP 5 name, tier, SUM(amount) AS spent
FROM sales JOIN customer ON customer.customer_id = sales.customer_id
WHERE day >= '2025-01-01' GROUP BY name, tier ORDER BY spent DESC;

-- The rows that must move, because returns is badly distributed
EXPLAIN SELECT tier, SUM(refund)
FROM returns JOIN customer ON customer.customer_id = returns.customer_id GROUP BY tier;
