/* labels.c - the tables of threads' names and of region paths. */
#include "lib/record/labels.h"

#include "lib/base/intern.h"
#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/base/text.h"
#include "lib/process/log.h"
#include "lib/record/join.h"

#include <string.h>
#include <sys/prctl.h>

enum { FIRST_MERGED = LABELS_NONE + 1, MERGED_NAMES = 256, THREAD_BITS = (1 << LABELS_STATE_SHIFT) - 1 };
enum { MOST_REGION_PATHS = 1 << (32 - LABELS_REGION_SHIFT) };

_Static_assert(FIRST_MERGED + MERGED_NAMES <= THREAD_BITS, "a thread's labels fit below the state");

static struct labels table[FIRST_MERGED + MERGED_NAMES];
static _Atomic uint32_t merged_count;
static struct intern_table region_paths;

static void set_name(struct labels *labels, const char *name)
{
	struct text text = TEXT_IN(labels->thread_name);

	text_add(&text, name);
}

static uint32_t find_merged(const char *name)
{
	for (uint32_t id = FIRST_MERGED; id < FIRST_MERGED + load_acquire(&merged_count); id++)
		if (!strcmp(table[id].thread_name, name))
			return id;
	return LABELS_NONE;
}

static uint32_t merged_by(const char *name)
{
	static struct lock lock;
	uint32_t id = find_merged(name);
	uint64_t mask;

	if (id != LABELS_NONE || merged_count == MERGED_NAMES || !lock_take_masked(&lock, &mask))
		return id;
	id = find_merged(name);
	if (id == LABELS_NONE && merged_count < MERGED_NAMES) {
		id = FIRST_MERGED + merged_count;
		set_name(&table[id], name);
		merged_count++;
	}
	lock_release_masked(&lock, mask);
	return id;
}

uint32_t labels_rename(uint32_t id, const char *name)
{
	if ((id & THREAD_BITS) > LABELS_OWN_THREADS)
		return (id & ~(uint32_t)THREAD_BITS) | merged_by(name);
	set_name(&table[id & THREAD_BITS], name);
	return id;
}

uint32_t labels_of_thread(uint32_t number)
{
	char name[THREAD_NAME_BYTES] = "";

	SYS(prctl, PR_GET_NAME, name);
	if (number <= LABELS_OWN_THREADS) {
		table[number].thread = number;
		table[number].tid = sys_tid();
	}
	return labels_rename(number <= LABELS_OWN_THREADS ? number : LABELS_NONE, name);
}

void labels_refresh(uint32_t id)
{
	char path[48], name[THREAD_NAME_BYTES + 1];
	struct text text = TEXT_IN(path);

	id &= THREAD_BITS;
	if (id > LABELS_OWN_THREADS)
		return;
	text_format(&text, "/proc/self/task/%d/comm", table[id].tid);

	long length = sys_read_file(path, name, sizeof(name));

	if (length > 0) {
		name[length - 1] = '\0'; /* the newline */
		set_name(&table[id], name);
	}
}

const struct labels *labels_get(uint32_t id)
{
	return &table[id & THREAD_BITS];
}

const struct region_path *labels_get_region(uint32_t path)
{
	return intern_item(&region_paths, path, sizeof(struct region_path));
}

uint32_t labels_region_sites(uint32_t path, uint32_t sites[LABELS_REGION_DEPTH])
{
	uint32_t depth = 0;

	for (; path; path = labels_get_region(path)->outer)
		sites[depth++] = labels_get_region(path)->site;
	return depth;
}

uint32_t labels_region_path(uint32_t outer, uint32_t site)
{
	static struct lock lock;
	struct region_path key = { outer, site, outer ? labels_get_region(outer)->depth + 1 : 1 };
	uint64_t mask;

	if (!site || key.depth > LABELS_REGION_DEPTH || !lock_take_masked(&lock, &mask))
		return outer;

	uint32_t path = intern(&region_paths, &key, sizeof(key), sizeof(key));

	lock_release_masked(&lock, mask);
	join_is_needed = true;
	if (path >= MOST_REGION_PATHS)
		log_warning("there are over %d different nestings of regions, so samples and allocations in "
			    "the later ones are labelled with an outer region",
			    MOST_REGION_PATHS);
	return path && path < MOST_REGION_PATHS ? path : outer;
}
