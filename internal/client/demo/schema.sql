-- The data is the same on every run. Each "random" number is a square modulo a large prime.

-- Small dimensions are replicated, so that joining them moves no rows.
CREATE TABLE calendar WITH (DISTRIBUTION = REPLICATE) AS
SELECT day, YEAR(day) AS year, DATEPART(quarter, day) AS quarter, MONTH(day) AS month
FROM (SELECT DATEADD(day, value, CAST('2023-01-01' AS date)) AS day FROM generate_series(0, 1095)) AS days;

CREATE TABLE store WITH (DISTRIBUTION = REPLICATE) AS
SELECT CAST(value AS int) AS store_id, CAST(CONCAT(city, ' ', value / 8 + 1) AS varchar(30)) AS name, city, region
FROM generate_series(1, 200)
JOIN (VALUES (0, 'Lisbon', 'Europe'), (1, 'Kraków', 'Europe'), (2, 'Leeds', 'Europe'), (3, 'Denver', 'Americas'),
             (4, 'São Paulo', 'Americas'), (5, 'Osaka', 'Asia'), (6, 'Pune', 'Asia'), (7, 'Nairobi', 'Africa'))
     AS cities (n, city, region) ON n = value % 8;

CREATE TABLE product WITH (DISTRIBUTION = REPLICATE) AS
SELECT CAST(value AS int) AS product_id, CAST(CONCAT(item, ' no. ', value) AS varchar(30)) AS name, category,
       CAST(cheapest + value * 7919 % (cheapest * 3) + 0.99 AS decimal(9, 2)) AS price
FROM generate_series(1, 5000)
JOIN (VALUES (0, 'Kettle', 'Kitchen', 18), (1, 'Pan', 'Kitchen', 12), (2, 'Tent', 'Outdoors', 70), (3, 'Lamp', 'Home', 15),
             (4, 'Rug', 'Home', 40), (5, 'Novel', 'Books', 5), (6, 'Speaker', 'Audio', 30))
     AS items (n, item, category, cheapest) ON n = value % 7;

-- Customers and their sales are hashed on the same column, so they join inside each distribution.
CREATE TABLE customer WITH (DISTRIBUTION = HASH(customer_id)) AS
SELECT CAST(value AS int) AS customer_id, CAST(CONCAT('Customer ', value) AS varchar(30)) AS name,
       CASE WHEN value % 19 = 0 THEN 'gold' WHEN value % 5 = 0 THEN 'silver' ELSE 'basic' END AS tier
FROM generate_series(1, $(customers));

CREATE TABLE sales
WITH (DISTRIBUTION = HASH(customer_id), PARTITION (day RANGE RIGHT FOR VALUES ('2024-01-01', '2025-01-01'))) AS
SELECT sale_id, day, customer_id, store_id, s.product_id, quantity, CAST(quantity * price AS decimal(11, 2)) AS amount
FROM (
    SELECT sale_id,
           -- Trade grows over the three years.
           DATEADD(day, CAST(1095.9 * (SQRT(1 + 3e0 * sale_id / $(sales)) - 1) AS int), CAST('2023-01-01' AS date)) AS day,
           CAST(a % $(customers) + 1 AS int) AS customer_id, CAST(b % 200 + 1 AS int) AS store_id,
           CAST(b / 200 % 5000 + 1 AS int) AS product_id, CAST(a / 7 % 3 * (a / 21 % 3) + 1 AS int) AS quantity
    FROM (
        SELECT sale_id, seed * seed % 2147483647 AS a, seed * seed % 2147483629 AS b
        FROM (SELECT CAST(value AS bigint) AS sale_id, (CAST(value AS bigint) + 9973) * 48271 % 2147483587 AS seed
              FROM generate_series(1, $(sales))) AS seeds) AS draws) AS s
JOIN product AS p ON p.product_id = s.product_id;

-- A mistake, on purpose: there are three channels, and most returns come by one, so one distribution gets most rows.
CREATE TABLE returns WITH (DISTRIBUTION = HASH(channel)) AS
SELECT sale_id, customer_id, DATEADD(day, sale_id % 28 + 1, day) AS day, amount AS refund,
       CASE sale_id % 13 WHEN 0 THEN 'phone' WHEN 1 THEN 'store' ELSE 'web' END AS channel
FROM sales WHERE (sale_id + product_id) % 5 = 0;
