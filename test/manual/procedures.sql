CREATE TABLE staging (sold_on date, amount money);
CREATE TABLE sales (sold_on date, amount money);
CREATE TABLE item (id int, price money);
