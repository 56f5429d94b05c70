-- The database that ipp-analyse writes; ipp-db(5) explains it.
-- Each "-- @name" line starts a part that is compiled in as schema_name. Rows are inserted by position.
-- large_tables in analyse/report/db/db.c repeats the primary keys of four tables.

-- @drop
PRAGMA user_version = 0;
DROP TABLE IF EXISTS files;
DROP TABLE IF EXISTS symbols;
DROP TABLE IF EXISTS mainrows;
DROP TABLE IF EXISTS children;
DROP TABLE IF EXISTS parents;
DROP TABLE IF EXISTS summary;
DROP TABLE IF EXISTS ipp_notes;
DROP TABLE IF EXISTS ipp_empty_paths;
DROP TABLE IF EXISTS ipp_counters;
DROP TABLE IF EXISTS ipp_processes;
DROP TABLE IF EXISTS ipp_labels;
DROP TABLE IF EXISTS ipp_objects;
DROP TABLE IF EXISTS ipp_functions;
DROP TABLE IF EXISTS ipp_sources;
DROP TABLE IF EXISTS ipp_source_lines;
DROP TABLE IF EXISTS ipp_frames;
DROP TABLE IF EXISTS ipp_nodes;
DROP TABLE IF EXISTS ipp_values;
DROP TABLE IF EXISTS ipp_ranks;
DROP TABLE IF EXISTS ipp_rank_values;
DROP TABLE IF EXISTS ipp_imbalance;
DROP TABLE IF EXISTS ipp_losses;
DROP TABLE IF EXISTS ipp_heap_points;
DROP TABLE IF EXISTS ipp_heap_peaks;
DROP TABLE IF EXISTS ipp_heap_sizes;
DROP TABLE IF EXISTS ipp_axis;
DROP TABLE IF EXISTS ipp_process_starts;
DROP TABLE IF EXISTS ipp_timed_counters;
DROP TABLE IF EXISTS ipp_times;
DROP TABLE IF EXISTS ipp_rank_times;
DROP TABLE IF EXISTS ipp_resident_points;
DROP TABLE IF EXISTS ipp_resident_parts;
DROP TABLE IF EXISTS ipp_sizes;
DROP TABLE IF EXISTS ipp_rank_pairs;

-- @igprof
CREATE TABLE summary (counter TEXT, total_count INTEGER, total_freq INTEGER, tick_period REAL);
CREATE TABLE files (id INTEGER, name TEXT);
CREATE TABLE symbols (id INTEGER, name TEXT, filename_id INTEGER REFERENCES files (id));
CREATE TABLE mainrows (
	id INTEGER PRIMARY KEY, symbol_id INTEGER REFERENCES symbols (id),
	self_count INTEGER, cumulative_count INTEGER, kids INTEGER,
	self_calls INTEGER, total_calls INTEGER, self_paths INTEGER, total_paths INTEGER, pct REAL
);
CREATE TABLE children (
	self_id INTEGER REFERENCES mainrows (id), parent_id INTEGER REFERENCES mainrows (id),
	from_parent_count INTEGER, from_parent_calls INTEGER, from_parent_paths INTEGER, pct REAL
);
CREATE TABLE parents (
	self_id INTEGER REFERENCES mainrows (id), child_id INTEGER REFERENCES mainrows (id),
	to_child_count INTEGER, to_child_calls INTEGER, to_child_paths INTEGER, pct REAL
);

-- @indexes
CREATE UNIQUE INDEX fileIndex ON files (id);
CREATE UNIQUE INDEX symbolsIndex ON symbols (id);
CREATE INDEX selfCountIndex ON mainrows (self_count);
CREATE INDEX totalCountIndex ON mainrows (cumulative_count);
CREATE INDEX mainrows_by_symbol ON mainrows (symbol_id);
CREATE INDEX children_by_self ON children (self_id);
CREATE INDEX children_by_parent ON children (parent_id);
CREATE INDEX parents_by_self ON parents (self_id);
CREATE INDEX parents_by_child ON parents (child_id);

-- @ipp
PRAGMA user_version = 1;
CREATE TABLE ipp_notes (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE ipp_empty_paths (
	callee_id INTEGER, caller_id INTEGER, paths INTEGER, PRIMARY KEY (callee_id, caller_id)
) WITHOUT ROWID;
CREATE TABLE ipp_counters (
	id INTEGER PRIMARY KEY, name TEXT, unit TEXT, period INTEGER, combine TEXT, method TEXT,
	interval INTEGER, error INTEGER
);
CREATE TABLE ipp_processes (
	id INTEGER PRIMARY KEY, run TEXT, mpi_rank INTEGER, mpi_size INTEGER, host TEXT, pid INTEGER, ppid INTEGER,
	start_ns INTEGER, snapshot INTEGER, duration_ns INTEGER, user_ns INTEGER, system_ns INTEGER,
	max_rss INTEGER, threads INTEGER, program TEXT, command TEXT, ending TEXT, version TEXT,
	exit_status INTEGER
);
CREATE TABLE ipp_labels (
	id INTEGER PRIMARY KEY, process_id INTEGER REFERENCES ipp_processes,
	thread INTEGER, tid INTEGER, thread_name TEXT, region TEXT, state TEXT, path TEXT
);
CREATE TABLE ipp_objects (
	id INTEGER PRIMARY KEY, path TEXT, build_id TEXT, size INTEGER, mtime_ns INTEGER, vaddr INTEGER,
	checksum TEXT
);
CREATE TABLE ipp_functions (id INTEGER PRIMARY KEY, name TEXT, symbol TEXT, file TEXT, role TEXT);
CREATE TABLE ipp_sources (id INTEGER PRIMARY KEY, path TEXT);
CREATE TABLE ipp_source_lines (
	source_id INTEGER REFERENCES ipp_sources, line INTEGER, text TEXT, PRIMARY KEY (source_id, line)
) WITHOUT ROWID;
CREATE TABLE ipp_frames (
	id INTEGER PRIMARY KEY, function_id INTEGER REFERENCES ipp_functions, kind TEXT,
	object_id INTEGER REFERENCES ipp_objects, object_offset INTEGER,
	source_id INTEGER REFERENCES ipp_sources, line INTEGER, inline_parent_id INTEGER REFERENCES ipp_frames,
	group_names TEXT, is_guessed INTEGER, function_offset INTEGER
);
CREATE TABLE ipp_nodes (
	id INTEGER PRIMARY KEY, parent_id INTEGER REFERENCES ipp_nodes, frame_id INTEGER REFERENCES ipp_frames,
	last_id INTEGER, continues_parent INTEGER
);
CREATE TABLE ipp_values (
	counter_id INTEGER REFERENCES ipp_counters, node_id INTEGER REFERENCES ipp_nodes,
	labels_id INTEGER REFERENCES ipp_labels, count INTEGER, value INTEGER, peak INTEGER,
	PRIMARY KEY (counter_id, node_id, labels_id)
) WITHOUT ROWID;
CREATE TABLE ipp_ranks (mpi_rank INTEGER PRIMARY KEY, has_tree INTEGER);
CREATE TABLE ipp_rank_values (
	counter_id INTEGER REFERENCES ipp_counters, mpi_rank INTEGER REFERENCES ipp_ranks,
	function_id INTEGER REFERENCES ipp_functions,
	self INTEGER, cumulative INTEGER, mpi_self INTEGER, mpi_cumulative INTEGER,
	idle_self INTEGER, idle_cumulative INTEGER,
	PRIMARY KEY (counter_id, mpi_rank, function_id)
) WITHOUT ROWID;
CREATE TABLE ipp_imbalance (
	counter_id INTEGER REFERENCES ipp_counters, measure TEXT, function_id INTEGER REFERENCES ipp_functions,
	min INTEGER, min_mpi_rank INTEGER REFERENCES ipp_ranks, mean REAL,
	max INTEGER, max_mpi_rank INTEGER REFERENCES ipp_ranks,
	PRIMARY KEY (counter_id, measure, function_id)
) WITHOUT ROWID;
CREATE TABLE ipp_losses (process_id INTEGER REFERENCES ipp_processes, counter TEXT, cause TEXT, count INTEGER);
CREATE TABLE ipp_heap_points (process_id INTEGER REFERENCES ipp_processes, time_ns INTEGER, heap INTEGER, rss INTEGER);
CREATE TABLE ipp_heap_peaks (process_id INTEGER REFERENCES ipp_processes, time_ns INTEGER, heap INTEGER);
CREATE TABLE ipp_heap_sizes (
	process_id INTEGER REFERENCES ipp_processes, min_size INTEGER, max_size INTEGER, count INTEGER, bytes INTEGER
);
CREATE TABLE ipp_axis (
	start_ns INTEGER, width_ns INTEGER, bins INTEGER, origin_ns INTEGER, end_ns INTEGER,
	first_bin INTEGER, last_bin INTEGER
);
CREATE TABLE ipp_process_starts (process_id INTEGER PRIMARY KEY REFERENCES ipp_processes, offset_ns INTEGER);
CREATE TABLE ipp_timed_counters (
	counter_id INTEGER PRIMARY KEY REFERENCES ipp_counters, stack_error INTEGER, estimated INTEGER
);
CREATE TABLE ipp_times (
	counter_id INTEGER REFERENCES ipp_counters, bin INTEGER, node_id INTEGER REFERENCES ipp_nodes,
	labels_id INTEGER REFERENCES ipp_labels, count INTEGER, value INTEGER,
	PRIMARY KEY (counter_id, bin, node_id, labels_id)
) WITHOUT ROWID;
CREATE TABLE ipp_rank_times (
	counter_id INTEGER REFERENCES ipp_counters, mpi_rank INTEGER REFERENCES ipp_ranks,
	first_bin INTEGER, last_bin INTEGER, state TEXT, value INTEGER, mpi_value INTEGER,
	node_id INTEGER REFERENCES ipp_nodes, is_first_thread INTEGER
);
CREATE TABLE ipp_resident_points (process_id INTEGER REFERENCES ipp_processes, time_ns INTEGER, size INTEGER);
CREATE TABLE ipp_resident_parts (
	process_id INTEGER REFERENCES ipp_processes, moment TEXT, time_ns INTEGER, size INTEGER, peak INTEGER,
	files INTEGER, ipp INTEGER, heap INTEGER, free INTEGER, allocator INTEGER
);
CREATE TABLE ipp_sizes (
	process_id INTEGER REFERENCES ipp_processes, counter TEXT, min_size INTEGER, max_size INTEGER,
	count INTEGER, bytes INTEGER
);
CREATE TABLE ipp_rank_pairs (
	from_rank INTEGER, to_rank INTEGER, block INTEGER, messages INTEGER, bytes INTEGER,
	PRIMARY KEY (from_rank, to_rank)
) WITHOUT ROWID;
