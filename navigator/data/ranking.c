#include "navigator/data/ranking.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analyse/base/text.h"
#include "analyse/model/noise.h"
#include "navigator/base/hash.h"

/* A longer name is its start and its hash in an address. */
enum { MAX_KEY_BYTES = 100, KEY_START_CHARACTERS = 40, HASH_DIGITS = 16 };

#define ROW_AT(index) (&((const struct row *)rows)[*(const uint32_t *)(index)])

static int compare_ranks(const void *left, const void *right, void *rows)
{
	return COMPARE(ROW_AT(left)->rank, ROW_AT(right)->rank);
}

static int compare_totals(const void *left, const void *right, void *rows)
{
	return COMPARE(measure_size(ROW_AT(right)->total), measure_size(ROW_AT(left)->total))
		       ?: compare_ranks(left, right, rows);
}

static int compare_selves(const void *left, const void *right, void *rows)
{
	return COMPARE(measure_size(ROW_AT(right)->self), measure_size(ROW_AT(left)->self))
		       ?: compare_ranks(left, right, rows);
}

static int compare_hashes(const void *left, const void *right, void *rows)
{
	const struct row *a = ROW_AT(left), *b = ROW_AT(right);
	return COMPARE(a->hash, b->hash) ?: strcmp(path_base(a->file), path_base(b->file)) ?: COMPARE(a->function, b->function);
}

static uint32_t *sorted_rows(const struct ranking *ranking,
			     int (*compare)(const void *, const void *, void *))
{
	uint32_t *order = allocate(ranking->rows.count, sizeof *order);
	for (uint32_t i = 0; i < ranking->rows.count; i++)
		order[i] = i;
	sort(order, ranking->rows.count, sizeof *order, compare, ranking->rows.items);
	return order;
}

static void order_rows(struct ranking *ranking, bool keep_ranks)
{
	const uint32_t count = ranking->rows.count;
	uint32_t *order = sorted_rows(ranking, keep_ranks ? compare_ranks : compare_totals);
	uint32_t *moved = allocate(count, sizeof *moved);
	struct row *rows = allocate(count, sizeof *rows);
	for (uint32_t i = 0; i < count; i++) {
		rows[i] = ranking->rows.items[order[i]];
		rows[i].rank = keep_ranks ? rows[i].rank : i + 1;
		moved[order[i]] = i;
	}
	array_free(&ranking->rows);
	ranking->rows = (typeof(ranking->rows)){ rows, count, count };
	for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
		for (uint32_t i = 0; i < ranking->edges[direction].count; i++) {
			struct edge *edge = &ranking->edges[direction].items[i];
			edge->from = moved[edge->from];
			edge->to = moved[edge->to];
		}
	}
	free(moved);
	free(order);
}

static int compare_edges(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct edge *a = left, *b = right;
	return COMPARE(a->from, b->from) ?: COMPARE(measure_size(b->cost), measure_size(a->cost)) ?: COMPARE(a->to, b->to);
}

static void attach_edges(struct ranking *ranking, enum direction direction)
{
	struct edge *edges = ranking->edges[direction].items;
	sort(edges, ranking->edges[direction].count, sizeof *edges, compare_edges, NULL);
	for (uint32_t i = ranking->edges[direction].count; i--;) {
		struct row *row = &ranking->rows.items[edges[i].from];
		row->edges[direction] = &edges[i];
		row->edge_counts[direction]++;
	}
}

static void make_keys(struct ranking *ranking, struct strings *strings)
{
	struct row *rows = ranking->rows.items;
	for (uint32_t i = 0; i < ranking->rows.count; i++) {
		const char *name = rows[i].name;
		rows[i].hash = hash_text(HASH_START, name);
		rows[i].key = *name && strnlen(name, MAX_KEY_BYTES + 1) <= MAX_KEY_BYTES
				      ? name
				      : strings_format(strings, "%.*s~%016" PRIx64,
						       (int)text_prefix(name, KEY_START_CHARACTERS), name,
						       rows[i].hash);
	}
	ranking->by_hash = sorted_rows(ranking, compare_hashes);
	for (uint32_t i = 1, nth = 1; i < ranking->rows.count; i++) {
		struct row *before = &rows[ranking->by_hash[i - 1]], *row = &rows[ranking->by_hash[i]];
		const bool is_namesake = before->hash == row->hash;
		if (is_namesake) {
			before->key_file = path_base(before->file);
			row->key_file = path_base(row->file);
		}
		nth = is_namesake && strcmp(before->key_file, row->key_file) == 0 ? nth + 1 : 1;
		if (nth > 1)
			row->key_nth = strings_format(strings, "%u", nth);
	}
}

void ranking_finish(struct ranking *ranking, bool keep_ranks, struct strings *strings)
{
	order_rows(ranking, keep_ranks);
	for (enum direction direction = 0; direction < DIRECTIONS; direction++)
		attach_edges(ranking, direction);
	ranking->by_self = sorted_rows(ranking, compare_selves);
	make_keys(ranking, strings);
}

void ranking_free(struct ranking *ranking)
{
	array_free(&ranking->rows);
	for (enum direction direction = 0; direction < DIRECTIONS; direction++)
		array_free(&ranking->edges[direction]);
	free(ranking->by_self);
	free(ranking->by_hash);
}

/* Returns where the rows with this hash start in by_hash. */
static uint32_t first_with_hash(const struct ranking *ranking, uint64_t hash)
{
	uint32_t low = 0, high = ranking->rows.count;
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;
		if (ranking->rows.items[ranking->by_hash[middle]].hash < hash)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A file may have been renamed since the address was made, so the nearest namesake will do. */
static const struct row *find_hash(const struct ranking *ranking, uint64_t hash, const char *file,
				   const char *nth)
{
	const struct row *best = NULL;
	int best_score = -1;
	for (uint32_t i = first_with_hash(ranking, hash); i < ranking->rows.count; i++) {
		const struct row *row = &ranking->rows.items[ranking->by_hash[i]];
		if (row->hash != hash)
			break;
		const int score =
			2 * !string_compare(path_base(row->file), file) + !string_compare(row->key_nth, nth);
		if (score > best_score || (score == best_score && row < best)) {
			best = row;
			best_score = score;
		}
	}
	return best;
}

const struct row *ranking_find(const struct ranking *ranking, const char *key, const char *file,
			       const char *nth)
{
	const struct row *row = find_hash(ranking, hash_text(HASH_START, key), file, nth);
	const char *tilde = strrchr(key, '~');
	if (row || !tilde || strlen(tilde + 1) != HASH_DIGITS)
		return row;
	return find_hash(ranking, strtoull(tilde + 1, NULL, 16), file, nth);
}

const struct row *ranking_find_function(const struct ranking *ranking, const char *name, uint32_t function)
{
	const uint64_t hash = hash_text(HASH_START, name);
	for (uint32_t i = first_with_hash(ranking, hash); i < ranking->rows.count; i++) {
		const struct row *other = &ranking->rows.items[ranking->by_hash[i]];
		if (other->hash != hash)
			break;
		if (other->function == function)
			return other;
	}
	return NULL;
}

const struct row *ranking_find_rank(const struct ranking *ranking, int64_t rank)
{
	const uint32_t count = COUNT_UP_TO(ranking->rows.items, ranking->rows.count, rank, (uint64_t)rank);
	return count && ranking->rows.items[count - 1].rank == rank ? &ranking->rows.items[count - 1] : NULL;
}

double ranking_percent(const struct ranking *ranking, int64_t value)
{
	return ranking->total.value ? 100 * (double)value / (double)ranking->total.value : 0;
}

bool ranking_is_noise(const struct ranking *ranking, int64_t value, int64_t before)
{
	const struct view view = { .sample_weights = { ranking->sample_weights[SIDE_RUN],
						       ranking->sample_weights[SIDE_BASELINE] } };
	return value != before && (double)change_size(value, before) <=
					  noise_margin(&view, (struct cost[]){ { value, 0 }, { before, 0 } });
}
