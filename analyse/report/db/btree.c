/* btree.c - builds a b-tree from the bottom up. Each level has one page that is being filled. A full page
 * goes to the end of the file, and gives the level above a cell that points to it. */
#include "analyse/report/db/btree.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

/* Offsets in the file's header, and in that of a page. */
enum {
	AT_PAGE_SIZE = 16,
	AT_RESERVED_BYTES = 20,
	AT_CHANGE_COUNTER = 24,
	AT_PAGE_COUNT = 28,
	AT_SCHEMA_FORMAT = 44,
	AT_VACUUM_ROOT = 52,
	AT_COUNT_VALID_FOR = 92
};
enum { AT_CELL_COUNT = 3, AT_CONTENT = 5, AT_RIGHT_CHILD = 8, LEAF_HEADER = 8, INTERIOR_HEADER = 12 };

/* A page's type is the sum of those that apply, and a table WITHOUT ROWID is stored as an index. */
enum { PAGE_OF_INDEX = 2, PAGE_OF_TABLE = 5, PAGE_IS_LEAF = 8 };

enum {
	LOCK_PAGE = (1 << 30) / BTREE_PAGE_SIZE + 1, /* is left unused */
	MOST_WAITING = 64,
	MOST_LEVELS = 8, /* a full page has over 30 cells, and a file under 2^32 pages */
	CHILD_BYTES = 4,
	MOST_VALUES = 12, /* so that a record's length takes one byte, and it needs no overflow page */
	CELL_ROOM = 160,
};

struct page {
	uint32_t cells, content; /* the cells grow down from the page's end, and start at this offset */
	unsigned char bytes[BTREE_PAGE_SIZE];
};

struct btree {
	struct btree_file *file;
	uint32_t root, key_columns;
	uint32_t levels; /* level 0 has the leaves */
	int64_t last_key[MOST_VALUES];
	struct page pages[MOST_LEVELS];
};

static uint32_t get_number(const unsigned char *at, size_t size)
{
	uint32_t number = 0;

	while (size--)
		number = number << 8 | *at++;
	return number;
}

static inline void put_number(unsigned char *at, uint32_t number, size_t size)
{
	for (; size--; number >>= 8)
		at[size] = (unsigned char)number;
}

static void write_at(struct btree_file *file, const void *bytes, size_t size, uint32_t page)
{
	for (size_t done = 0; done < size && !file->error;) {
		const ssize_t put = pwrite(file->fd, (const char *)bytes + done, size - done,
					   (off_t)(page - 1) * BTREE_PAGE_SIZE + (off_t)done);

		if (put <= 0)
			file->error = put < 0 ? errno : EIO;
		done += (size_t)put;
	}
}

static void write_waiting(struct btree_file *file)
{
	write_at(file, file->waiting.items, (size_t)file->waiting.count * BTREE_PAGE_SIZE, file->written + 1);
	file->written += file->waiting.count;
	file->waiting.count = 0;
}

bool btree_file_take(struct btree_file *file)
{
	const unsigned char *header = file->header;

	if (pread(file->fd, file->header, sizeof(file->header), 0) != sizeof(file->header))
		return false;
	file->written = get_number(header + AT_PAGE_COUNT, 4);
	return get_number(header + AT_PAGE_SIZE, 2) == BTREE_PAGE_SIZE && !header[AT_RESERVED_BYTES] &&
	       get_number(header + AT_SCHEMA_FORMAT, 4) == 4 && !get_number(header + AT_VACUUM_ROOT, 4);
}

/* The new change counter makes SQLite drop the pages that it has cached. */
void btree_file_release(struct btree_file *file)
{
	const uint32_t changes = get_number(file->header + AT_CHANGE_COUNTER, 4) + 1;

	write_waiting(file);
	array_free(&file->waiting);
	file->waiting = (typeof(file->waiting)){ 0 };
	put_number(file->header + AT_CHANGE_COUNTER, changes, 4);
	put_number(file->header + AT_COUNT_VALID_FOR, changes, 4);
	put_number(file->header + AT_PAGE_COUNT, file->written, 4);
	write_at(file, file->header, sizeof(file->header), 1);
}

/* Returns the number that the page gets. */
static uint32_t append_page(struct btree_file *file, const struct page *page)
{
	if (file->waiting.count >= MOST_WAITING)
		write_waiting(file);
	if (file->written + file->waiting.count + 1 == LOCK_PAGE)
		array_extend(&file->waiting, (size_t)file->waiting.count + 1);
	memcpy(array_push(&file->waiting), page->bytes, BTREE_PAGE_SIZE);
	return file->written + file->waiting.count;
}

struct btree *btree_open(struct btree_file *file, uint32_t root, uint32_t key_columns)
{
	struct btree *tree = allocate(1, sizeof(*tree));

	tree->file = file;
	tree->root = root;
	tree->key_columns = key_columns;
	tree->levels = 1;
	for (uint32_t level = 0; level < MOST_LEVELS; level++)
		tree->pages[level].content = BTREE_PAGE_SIZE;
	return tree;
}

/* Returns the offset, in a page of this level, of the two bytes that hold a cell's offset. */
static inline uint32_t pointer_offset(uint32_t level, uint32_t cell)
{
	return (level ? INTERIOR_HEADER : LEAF_HEADER) + 2 * cell;
}

static inline bool has_room(const struct btree *tree, uint32_t level, uint32_t size)
{
	return pointer_offset(level, tree->pages[level].cells + 1) + size <= tree->pages[level].content;
}

static inline void put_cell(struct btree *tree, uint32_t level, const unsigned char *cell, uint32_t size)
{
	struct page *page = &tree->pages[level];

	page->content -= size;
	memcpy(page->bytes + page->content, cell, size);
	put_number(page->bytes + pointer_offset(level, page->cells++), page->content, 2);
}

/* Writes the header of the level's page. A leaf has no right child. */
static void complete_page(struct btree *tree, uint32_t level, uint32_t right_child)
{
	struct page *page = &tree->pages[level];

	page->bytes[0] = (unsigned char)((tree->key_columns ? PAGE_OF_INDEX : PAGE_OF_TABLE) +
					 (level ? 0 : PAGE_IS_LEAF));
	put_number(page->bytes + AT_CELL_COUNT, page->cells, 2);
	put_number(page->bytes + AT_CONTENT, page->content, 2);
	if (level)
		put_number(page->bytes + AT_RIGHT_CHILD, right_child, CHILD_BYTES);
}

/* Writes SQLite's form of a varint, which has the highest bits first, for a number below 2^56. */
static inline unsigned char *put_rowid(unsigned char *at, uint64_t rowid)
{
	for (int shift = (63 - __builtin_clzll(rowid | 1)) / 7 * 7; shift; shift -= 7)
		*at++ = (unsigned char)(rowid >> shift | 0x80);
	*at = rowid & 0x7f;
	return at + 1;
}

/* Writes the level's full page and starts a new one. Stores the cell for the level above in `divider`, and
 * returns its size. A leaf of rowids lends that cell its last key. Any other page gives its last cell away.
 */
static uint32_t split_page(struct btree *tree, uint32_t level, unsigned char divider[CELL_ROOM])
{
	struct page *page = &tree->pages[level];
	uint32_t right_child = 0, size;

	if (!level && !tree->key_columns) {
		size = (uint32_t)(put_rowid(divider + CHILD_BYTES, (uint64_t)tree->last_key[0]) - divider);
	} else {
		const uint32_t end = get_number(page->bytes + pointer_offset(level, --page->cells - 1), 2);
		const uint32_t key = page->content + (level ? CHILD_BYTES : 0);

		right_child = get_number(page->bytes + page->content, CHILD_BYTES);
		memcpy(divider + CHILD_BYTES, page->bytes + key, end - key);
		size = CHILD_BYTES + end - key;
		page->content = end;
	}
	complete_page(tree, level, right_child);
	put_number(divider, append_page(tree->file, page), CHILD_BYTES);
	*page = (struct page){ .content = BTREE_PAGE_SIZE };
	return size;
}

/* Makes room for a row, by splitting the leaf and each full page above it. */
static void start_leaf(struct btree *tree)
{
	unsigned char divider[CELL_ROOM], next[CELL_ROOM];
	uint32_t size = split_page(tree, 0, divider), level = 1;

	for (; !has_room(tree, level, size); level++) {
		const uint32_t next_size = split_page(tree, level, next);

		put_cell(tree, level, divider, size);
		memcpy(divider, next, size = next_size);
	}
	put_cell(tree, level, divider, size);
	tree->levels = level < tree->levels ? tree->levels : level + 1;
}

/* Writes an integer in its shortest form, and stores its serial type. It needs room for eight bytes. */
static inline unsigned char *put_integer(unsigned char *at, int64_t value, unsigned char *type)
{
	enum { TYPE_OF_ZERO = 8 };
	/* Both are by the number of bytes that the value needs. */
	static const unsigned char sizes[] = { 0, 1, 2, 3, 4, 6, 6, 8, 8 },
				   types[] = { 0, 1, 2, 3, 4, 5, 5, 6, 6 };
	const int needed = (63 - __builtin_clrsbll(value)) / 8 + 1;
	const uint64_t bytes = htobe64((uint64_t)value << (64 - 8 * sizes[needed]));
	const bool is_bit = (uint64_t)value <= 1;

	memcpy(at, &bytes, sizeof(bytes));
	*type = is_bit ? (unsigned char)(TYPE_OF_ZERO + value) : types[needed];
	return at + (is_bit ? 0 : sizes[needed]);
}

/* Returns the size of the row's cell, or 0 if it has a value of another type. */
static inline uint32_t spell_row(const struct btree *tree, const struct cell *row, uint32_t columns,
				 unsigned char cell[CELL_ROOM])
{
	const bool has_rowid = !tree->key_columns; /* the record then has NULL in its place */
	unsigned char *record = has_rowid ? put_rowid(cell + 1, (uint64_t)row->integer) : cell + 1;
	unsigned char *at = record + 1 + columns;

	record[0] = (unsigned char)(1 + columns);
	record[1] = 0;
	for (uint32_t i = has_rowid; i < columns; i++)
		if (row[i].type == CELL_INTEGER)
			at = put_integer(at, row[i].integer, &record[1 + i]);
		else if (row[i].type == CELL_NULL)
			record[1 + i] = 0;
		else
			return 0;
	cell[0] = (unsigned char)(at - record);
	return (uint32_t)(at - cell);
}

/* The first key must be above zeroes, as every id is. */
static inline bool is_in_order(const struct btree *tree, const struct cell *row, uint32_t key_length)
{
	int order = 0;

	for (uint32_t i = 0; i < key_length; i++) {
		if (row[i].type != CELL_INTEGER)
			return false;
		order = order ?: COMPARE(row[i].integer, tree->last_key[i]);
	}
	return order > 0 && (tree->key_columns || row->integer <= UINT32_MAX);
}

bool btree_append(struct btree *tree, const struct batch *batch)
{
	const uint32_t key_length = tree->key_columns ?: 1, columns = batch->columns;
	const struct cell *row = batch->cells;
	unsigned char cell[CELL_ROOM];

	if (columns > MOST_VALUES)
		return false;
	for (uint32_t i = 0; i < batch->rows; i++, row += columns) {
		const uint32_t size =
			is_in_order(tree, row, key_length) ? spell_row(tree, row, columns, cell) : 0;

		if (!size)
			return false;
		if (!has_room(tree, 0, size))
			start_leaf(tree);
		put_cell(tree, 0, cell, size);
		for (uint32_t k = 0; k < key_length; k++)
			tree->last_key[k] = row[k].integer;
	}
	return true;
}

void btree_finish(struct btree *tree)
{
	const uint32_t top = tree->levels - 1;
	uint32_t child = 0;

	for (uint32_t level = 0; level < top; level++) {
		complete_page(tree, level, child);
		child = append_page(tree->file, &tree->pages[level]);
	}
	complete_page(tree, top, child);
	write_at(tree->file, tree->pages[top].bytes, BTREE_PAGE_SIZE, tree->root);
	free(tree);
}
