-- A heap profile in the six tables that igprof's databases have too:
-- main calls solve and parse, and both of those call grow.
CREATE TABLE summary (counter TEXT, total_count INTEGER, total_freq INTEGER, tick_period REAL);
CREATE TABLE files (id, name TEXT);
CREATE TABLE symbols (id UNIQUE, name TEXT, filename_id INTEGER);
CREATE TABLE mainrows (id INTEGER PRIMARY KEY, symbol_id INTEGER, self_count INTEGER, cumulative_count INTEGER,
	kids INTEGER, self_calls INTEGER, total_calls INTEGER, self_paths INTEGER, total_paths INTEGER, pct REAL);
CREATE TABLE children (self_id INTEGER, parent_id INTEGER, from_parent_count INTEGER, from_parent_calls INTEGER,
	from_parent_paths INTEGER, pct REAL);
CREATE TABLE parents (self_id INTEGER, child_id INTEGER, to_child_count INTEGER, to_child_calls INTEGER,
	to_child_paths INTEGER, pct REAL);

INSERT INTO summary VALUES ('MEM_TOTAL', 2000000, 1200, 0);
INSERT INTO files VALUES (10, '<unknown>'), (11, '/opt/app/bin/app'), (12, '/opt/app/lib/libgrow.so');
INSERT INTO symbols VALUES (101, '<spontaneous>', 10), (102, 'main', 11), (103, 'solve(Grid&)', 11),
	(104, 'parse', 11), (105, 'grow', 12);
INSERT INTO mainrows VALUES
	(1, 101, 0, 2000000, 2000000, 0, 1200, 1, 1, 100),
	(2, 102, 0, 2000000, 2000000, 0, 1200, 1, 1, 100),
	(3, 103, 1000000, 1400000, 400000, 10, 50, 1, 1, 70),
	(4, 104, 450000, 600000, 150000, 1000, 1150, 1, 1, 30),
	(5, 105, 550000, 550000, 0, 190, 190, 2, 2, 27.5);
INSERT INTO parents VALUES (1, 2, 2000000, 1200, 1, 100), (2, 4, 600000, 1150, 1, 30), (2, 3, 1400000, 50, 1, 70),
	(3, 5, 400000, 40, 1, 20), (4, 5, 150000, 150, 1, 7.5);
INSERT INTO children SELECT child_id, self_id, to_child_count, to_child_calls, to_child_paths, pct FROM parents;
