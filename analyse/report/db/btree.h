/* btree.h - fills an empty table of an SQLite database by writing its pages, as "Database File Format" in
 * SQLite's manual defines them. The rows must hold only integers and NULLs, and come in the order of their
 * keys. That takes a sixth of the time of the fastest INSERT, which is most of --db otherwise.
 *
 * SQLite and this code take turns with the file. A turn of ours goes from btree_file_take() to
 * btree_file_release(), and meanwhile SQLite must have no transaction in progress. SQLite must not use a
 * table from btree_open() until btree_finish(). */
#ifndef ANALYSE_REPORT_DB_BTREE_H
#define ANALYSE_REPORT_DB_BTREE_H

#include "analyse/report/db/tables.h"

enum { BTREE_PAGE_SIZE = 4096 };

/* Set `fd`, and leave the rest zero. */
struct btree_file {
	int fd;
	int error; /* the errno of the first failure, after which nothing is written */

	/* The rest is private to btree.c. */
	unsigned char header[100];
	uint32_t written;                              /* the number of pages in the file */
	ARRAY(unsigned char[BTREE_PAGE_SIZE]) waiting; /* those that follow them */
};

/* Returns false, and starts no turn, if the database has pages of another size or layout. */
bool btree_file_take(struct btree_file *file);
void btree_file_release(struct btree_file *file);

/* `root` is the table's rootpage. `key_columns` is the length of the primary key of a table WITHOUT ROWID,
 * whose first columns it must be. It is 0 for a table whose first column is an INTEGER PRIMARY KEY. */
struct btree *btree_open(struct btree_file *file, uint32_t root, uint32_t key_columns);

/* These two need a turn. The first returns false for a row that is out of order or has another type of value;
 * the table is then unfit for use. The second frees the tree, for which free() serves after a failure. */
bool btree_append(struct btree *tree, const struct batch *batch);
void btree_finish(struct btree *tree);

#endif
