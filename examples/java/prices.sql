CREATE TABLE prices(product VARCHAR PRIMARY KEY, cents BIGINT);
INSERT INTO prices VALUES ('rye', 120), ('oats', 95), ('spelt', 210);
