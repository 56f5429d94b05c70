/* paths.c - a table from the hashes of names to sites, which takes no lock. Threads that race may go a little
 * beyond a bound, or find a site that is not there yet and ask named_site(), which gives the same one. */
#include "lib/modes/io/paths.h"

#include "lib/base/arena.h"
#include "lib/process/log.h"
#include "lib/unwind/named_sites.h"

#include <limits.h>
#include <string.h>

#define GROUP "[other files]"

/* The last names are kept for folders that have few, so that one folder of scratch files, or Python's
 * imports, cannot take those of the results. */
enum { FREE_FILES = 3072, MAX_FILES = 4096, FEW_IN_FOLDER = 16, MAX_GROUPS = 512, SLOTS = 1 << 14 };

/* A folder counts its `files` in the slot of its path with a slash at the end. */
static struct slot {
	_Atomic uint64_t key;
	_Atomic uint32_t site, files;
} * slots;

static _Atomic unsigned file_count, group_count;

bool paths_start(void)
{
	return (slots = arena_take_sparse(SLOTS * sizeof(*slots)));
}

static struct slot *slot_of(const char *name, bool may_add)
{
	const uint64_t key = hash_text(name) | 1;

	for (unsigned i = 0; i < SLOTS; i++) {
		struct slot *slot = &slots[((key >> 1) + i) % SLOTS];
		uint64_t seen = slot->key;

		if (!seen && (!may_add || atomic_compare_exchange_strong(&slot->key, &seen, key)))
			return may_add ? slot : NULL;
		if (seen == key)
			return slot;
	}
	return NULL;
}

uint32_t paths_find(const char *path)
{
	const struct slot *slot = slot_of(path, false);

	return slot ? slot->site : 0;
}

uint32_t paths_of_other(const char *name)
{
	struct slot *slot = slot_of(name, true);

	if (slot && !slot->site)
		slot->site = named_site(&(struct named_frame){ NAMED_PATH, .name = name });
	return slot ? slot->site : 0;
}

/* Cuts the last part off `path`, and puts GROUP in its place if that fits. Returns false at the root. */
static bool go_up(char *path, size_t *length)
{
	const char *slash = memrchr(path, '/', *length);

	if (!slash)
		return false;
	*length = (size_t)(slash - path);
	if (*length + sizeof("/" GROUP) > PATH_MAX)
		return go_up(path, length);
	memcpy(path + *length + 1, GROUP, sizeof(GROUP));
	return true;
}

/* Once there are many groups, a file joins the nearest one above it. Further groups are made only for the
 * folders nearest to the root. */
static uint32_t group_of(char *path)
{
	uint32_t site = 0;

	log_warning("--io has met thousands of files, so the later ones are added up by folder, as "
		    "FOLDER/" GROUP);
	for (size_t length = strlen(path); !site && go_up(path, &length);) {
		const bool is_at_top = !length || !memchr(path + 1, '/', length - 1);

		site = paths_find(path);
		if (!site && (!length || group_count < (is_at_top ? MAX_GROUPS : MAX_GROUPS - 32))) {
			group_count++;
			site = paths_of_other(path);
		}
	}
	return site;
}

/* The slot of the folder that holds `path`. */
static struct slot *folder_of(char *path)
{
	char *name = strrchr(path, '/') + 1, first = *name;

	*name = '\0';

	struct slot *slot = slot_of(path, true);

	*name = first;
	return slot;
}

uint32_t paths_of_file(char *path)
{
	const uint32_t site = paths_find(path);

	if (site)
		return site;

	struct slot *folder = file_count < MAX_FILES ? folder_of(path) : NULL;

	if (!folder || (file_count >= FREE_FILES && folder->files >= FEW_IN_FOLDER))
		return group_of(path);
	folder->files++;
	file_count++;
	return paths_of_other(path);
}

const char *paths_name(uint32_t site)
{
	const char *name = site ? named_get(site)->name : "";

	return *name == '/' && !text_ends_with(name, GROUP) ? name : NULL;
}
