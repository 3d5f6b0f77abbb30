CREATE TABLE sales (sold_on date, amount money);
