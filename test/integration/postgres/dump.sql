-- One of each kind of thing that pg_dump must bring back.
SET dialect = synapse;
CREATE SCHEMA shop;
CREATE TABLE shop.sale (
    id bigint IDENTITY(10, 5), code varchar(8) NOT NULL, title nvarchar(30) COLLATE Latin1_General_CS_AS, day date NOT NULL,
    qty int DEFAULT ((1)), paid bit DEFAULT 0, price decimal(9, 2) CHECK (price >= 0), seen datetime2(3) DEFAULT GETDATE(),
    raw varbinary(9), tag uniqueidentifier, ratio float,
    CONSTRAINT pk_sale PRIMARY KEY NONCLUSTERED (code) NOT ENFORCED, CONSTRAINT uq_title UNIQUE (title))
WITH (DISTRIBUTION = HASH(code), CLUSTERED COLUMNSTORE INDEX ORDER (day), PARTITION (day RANGE RIGHT FOR VALUES ('2024-01-01')));
INSERT INTO shop.sale (code, title, day, price, raw, tag, ratio) VALUES ('Tea', N'Grön	tea', '2023-05-06', 2.5, 0x00ff, NEWID(), 0.1e0);
INSERT INTO shop.sale (code, day, qty) VALUES ('jam', '2024-05-06', 2);
CREATE TABLE dbo.shelf (code varchar(8), place int, CONSTRAINT fk FOREIGN KEY (code) REFERENCES shop.sale (code) NOT ENFORCED)
WITH (DISTRIBUTION = REPLICATE, CLUSTERED INDEX (place DESC));
INSERT INTO dbo.shelf VALUES ('TEA', 4), ('', NULL);
CREATE VIEW shop.mean (qty, label) AS SELECT TOP 1 AVG(qty), 'a' + MIN(code) FROM sale;
CREATE VIEW dbo.above AS SELECT m.qty, s.place FROM shop.mean m, shelf s JOIN shop.sale t ON t.code = s.code;
CREATE MATERIALIZED VIEW shop.daily WITH (DISTRIBUTION = HASH(day)) AS SELECT day, COUNT_BIG(*) AS n FROM shop.sale GROUP BY day;
SET dialect = postgres;
CREATE SEQUENCE public.turn START 7;
CREATE TABLE public.memo (id serial PRIMARY KEY, place int DEFAULT nextval('public.turn'), body jsonb, note text UNIQUE, cost numeric,
    at timestamptz DEFAULT now());
CREATE INDEX by_cost ON public.memo (cost DESC);
INSERT INTO public.memo (body, note, cost) VALUES ('{"a": [1, null]}', NULL, 1.25), (NULL, NULL, NULL), ('7', E'a\\b\n', 3);
CREATE VIEW public.costly AS SELECT id, cost::int AS cost FROM public.memo WHERE cost > 1;
COMMENT ON TABLE public.memo IS 'Notes';
COMMENT ON COLUMN shop.sale.qty IS 'How many';
