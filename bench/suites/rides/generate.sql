-- A taxi firm's books, with NULLs, floats, wide strings and text keys: 4 million rides at scale 1.
-- No table is distributed on a key that it is joined by, and two are skewed by theirs.
CREATE MACRO u(i, salt) AS (hash(i, salt) % 1000003)::DOUBLE / 1000003;
CREATE MACRO skewed(i, salt, n) AS floor(pow(n::DOUBLE, u(i, salt)))::BIGINT;
CREATE MACRO one_of(options, i, salt) AS options[1 + (hash(i, salt) % len(options)::UBIGINT)::INT];
CREATE MACRO word(i, salt) AS one_of(['driver','late','refund','route','clean','friendly','airport','luggage','charged','twice',
  'waiting','music','traffic','lost','phone','receipt','rude','fast','wrong','address','the','was','and','very','not','again'], i, salt);
CREATE MACRO sentence(i, words) AS array_to_string(list_transform(range(words::BIGINT), lambda w: word(i, 100 + w)), ' ');
CREATE MACRO person(i) AS one_of(['Ada','Bo','Chen','Dara','Emil','Fay','Gus','Hana','Ivo','Jun','Kai','Lena'], i, 50) || ' ' ||
  one_of(['Ash','Birch','Cedar','Elm','Fir','Hazel','Larch','Maple','Oak','Pine','Rowan','Yew'], i, 51) ||
  one_of(['ford','ley','ton','wick','worth','field','dale','by'], i, 52);
CREATE MACRO scaled(n) AS (n * ${SF})::BIGINT;
CREATE TABLE cities AS
SELECT i::INT AS city_id, 'City ' || i AS city, 'Country ' || (i % 23) AS country, one_of(['North','South','East','West'], i, 1) AS region
FROM range(1, 300) t(i);
CREATE TABLE drivers AS
SELECT i::INT AS driver_id, person(i) AS name, upper(substr(md5(i::VARCHAR), 1, 10)) AS licence,
  ['Sedan','Hatchback','Van','Electric','Luxury','Bike'][skewed(i, 1, 7)] AS vehicle, skewed(i, 2, 300)::INT AS home_city_id,
  DATE '2018-01-01' + (hash(i, 3) % 2000)::INT AS hired
FROM range(1, scaled(50000)) t(i);
CREATE TABLE riders AS
SELECT i * 7919 + 1000000000000 AS rider_id, person(i) AS name,
  lower(replace(person(i), ' ', '.')) || i || '@' || word(i, 1) || one_of(['.example.com','.example.org','.example.net'], i, 2) AS email,
  CASE WHEN u(i, 3) < 0.8 THEN (hash(i, 4) % 900 + 1) || ' ' || person(i + 1) || ' Street, Flat ' || hash(i, 5) % 40 || ', City ' || skewed(i, 6, 300) END AS address,
  DATE '2019-01-01' + (hash(i, 7) % 1800)::INT AS joined, CASE WHEN u(i, 8) < 0.9 THEN (1950 + hash(i, 9) % 55)::SMALLINT END AS born,
  ['Casual','Commuter','Business','Student'][skewed(i, 10, 5)] AS segment,
  CASE WHEN u(i, 11) < 0.3 THEN skewed(i, 12, scaled(500000)) * 7919 + 1000000000000 END AS referrer_id
FROM range(scaled(500000)) t(i);
CREATE TABLE rides AS
SELECT i * 3 + 17 AS ride_id, floor(pow(u(i, 1), 1.7) * scaled(480000))::BIGINT * 7919 + 1000000000000 AS rider_id,
  CASE WHEN u(i, 2) < 0.97 THEN (1 + hash(i, 3) % (scaled(50000) - 1)::UBIGINT)::INT END AS driver_id, skewed(i, 4, 300)::INT AS city_id,
  started, CASE WHEN u(i, 2) < 0.9 THEN started + to_seconds((120 + km * 150)::BIGINT) END AS ended,
  CASE WHEN u(i, 2) < 0.9 THEN 'Completed' WHEN u(i, 2) < 0.97 THEN 'Cancelled' ELSE 'No driver' END AS status,
  km, 40 + u(i, 6) * 2 AS latitude, -74 + u(i, 7) * 2 AS longitude,
  (2.5 + km * (1 + u(i, 8)))::DECIMAL(10, 2) AS fare, CASE WHEN u(i, 9) < 0.35 THEN (u(i, 10) * 9)::DECIMAL(8, 2) END AS tip,
  CASE WHEN u(i, 11) < 0.6 THEN (6 - skewed(i, 12, 6))::SMALLINT END AS rating,
  CASE WHEN u(i, 13) < 0.12 THEN upper(word(skewed(i, 14, 2000), 0)) || skewed(i, 14, 2000) END AS promo,
  CASE WHEN u(i, 15) < 0.1 THEN sentence(i, 4 + hash(i, 16) % 20) END AS remark
FROM (SELECT i, TIMESTAMP '2023-01-01' + to_seconds((i * 63072000 // scaled(4000000) + hash(i, 17)::HUGEINT % 7200)::BIGINT) AS started,
        0.3 + pow(u(i, 5), 3) * 60 AS km FROM range(scaled(4000000)) t(i));
CREATE TABLE payments AS
SELECT md5(ride_id::VARCHAR) AS reference, ride_id, ['Card','Wallet','Cash','Voucher'][skewed(ride_id, 1, 5)] AS method,
  (fare + coalesce(tip, 0))::DOUBLE + CASE WHEN u(ride_id, 2) < 0.002 THEN 1.5 ELSE 0 END AS amount,
  CASE WHEN u(ride_id, 3) < 0.95 THEN ended::DATE + (hash(ride_id, 4) % 5)::INT END AS settled
FROM rides WHERE status = 'Completed' AND u(ride_id, 5) < 0.7 ORDER BY hash(ride_id // 30000), reference;
CREATE TABLE tickets AS
SELECT i::INT AS ticket_id, lower(replace(person(who), ' ', '.')) || who || '@' || word(who, 1) || one_of(['.example.com','.example.org','.example.net'], who, 2) AS email,
  CASE WHEN u(i, 2) < 0.7 THEN md5((hash(i, 3) % scaled(4000000)::UBIGINT * 3 + 17)::VARCHAR) END AS reference,
  TIMESTAMP '2023-01-01' + to_seconds((hash(i, 4) % 63072000)::BIGINT) AS opened, one_of(['Billing','Safety','Lost item','App','Other'], i, 5) AS topic,
  sentence(i, 20 + hash(i, 6) % 80) AS body, CASE WHEN u(i, 7) < 0.85 THEN pow(u(i, 8), 2) * 200 END AS hours_open
FROM (SELECT i, floor(pow(u(i, 1), 2) * scaled(500000))::BIGINT AS who FROM range(scaled(300000)) t(i))
