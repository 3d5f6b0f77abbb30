CREATE TABLE sales (shop int, day date, quarter char(2), amount money);
CREATE TABLE targets (shop int, Q1 money, Q2 money);
CREATE TABLE staff (id int, boss int, name varchar(20));
CREATE TABLE stock (sku int, qty int, loaded datetime2);
CREATE TABLE feed (sku int, qty int);
