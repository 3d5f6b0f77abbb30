-- The objects that every probe reads. Each statement means the same in PostgreSQL and in mppd.
create table cp_types (
  id int not null,
  c_bool boolean,
  c_small smallint,
  c_big bigint,
  c_dec decimal(12,3),
  c_real real,
  c_float float,
  c_char char(5),
  c_varchar varchar(40),
  c_text text,
  c_bytes bytea,
  c_date date,
  c_time time,
  c_ts timestamp,
  c_tstz timestamptz,
  c_uuid uuid,
  constraint cp_types_pk primary key (id)
);
insert into cp_types values
  (1, true, -32768, 9007199254740993, -123456789.012, 1.5, 0.1, 'ab', 'Zoë''s 東京', 'a,b "c" \d',
   '\x0001ff', '2015-01-31', '08:15:30.25', '2015-01-31 08:15:30.123456', '2015-01-31 08:15:30+02',
   'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11');
insert into cp_types (id) values (2);

create table cp_customer (
  id int not null,
  name varchar(30) not null,
  email varchar(60),
  constraint cp_customer_pk primary key (id),
  constraint cp_customer_email unique (email)
);
insert into cp_customer values (1, 'ann', 'ann@example.com'), (2, 'bob', 'bob@example.com'), (3, 'cy', null);

-- The key's order differs from the columns' order on purpose.
create table cp_orders (
  line_no smallint not null,
  order_no int not null,
  customer_id int not null,
  qty int default 7,
  amount decimal(10,2),
  placed date,
  constraint cp_orders_pk primary key (order_no, line_no)
);
insert into cp_orders values
  (1, 100, 1, 2, 19.90, '2015-01-31'), (2, 100, 1, 1, 5.05, '2015-01-31'), (1, 101, 2, 4, 120.00, '2015-02-01');
create index cp_orders_placed on cp_orders (placed, customer_id);

-- NOT ENFORCED needs PostgreSQL 18 or later.
alter table cp_orders add constraint cp_orders_fk foreign key (customer_id) references cp_customer (id) not enforced;

create view cp_totals as select customer_id, count(*) as n from cp_orders group by customer_id;

-- Its name matches the pattern cp_orders unless the underscore is escaped.
create table cpxorders (decoy int);

create schema cp_sales;
create table cp_sales.cp_region (code char(2) not null, label varchar(20));

-- The numbers 0 to 999.
create table cp_digit (d int not null);
insert into cp_digit values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
create table cp_number (n int not null);
insert into cp_number select a.d * 100 + b.d * 10 + c.d from cp_digit a cross join cp_digit b cross join cp_digit c;
