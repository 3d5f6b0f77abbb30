CREATE TABLE sales (id int, customer_id int, amount money) WITH (DISTRIBUTION = HASH(id));
CREATE TABLE customer (id int, region varchar(20), tier varchar(10));
