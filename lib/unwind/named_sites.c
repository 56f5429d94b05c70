/* named_sites.c - interns a named frame as a site whose offset is a hash of its strings, and lists those
 * sites. */
#include "lib/unwind/named_sites.h"

#include "lib/base/arena.h"
#include "lib/base/lock.h"
#include "lib/unwind/sites.h"

#include <string.h>

struct named {
	struct named_frame frame;
	uint32_t older;
};

static _Atomic uint32_t newest;

static uint64_t hash_with(uint64_t hash, const char *text)
{
	return hash_mix(hash) + hash_text(text);
}

static bool copy(const char **text)
{
	return !*text || (*text = arena_copy(*text, strlen(*text)));
}

/* Python makes a site for each line, and those of one file tend to follow each other. */
static bool copy_file(const char **file)
{
	const char *last = newest ? sites_get(newest)->named->frame.file : NULL;

	if (!*file || !last || strcmp(*file, last) != 0)
		return copy(file);
	*file = last;
	return true;
}

static void describe(uint32_t id, const struct named_frame *frame)
{
	struct named *named = arena_take(sizeof(*named));

	if (!named)
		return;
	*named = (struct named){ *frame, newest };
	if (!copy(&named->frame.name) || !copy_file(&named->frame.file) || !copy(&named->frame.groups))
		return;
	sites_get(id)->name = named->frame.name;
	store_release(&sites_get(id)->named, named);
	store_release(&newest, id);
}

uint32_t named_site(const struct named_frame *frame)
{
	static struct lock lock;
	uint64_t hash = hash_with(hash_with(hash_with(frame->line, frame->name), frame->file), frame->groups);
	uint32_t id = sites_intern(&(struct site){ .offset = hash, .named_kind = frame->kind });
	uint64_t mask;

	if (!id || named_get(id))
		return id;
	if (lock_take_masked(&lock, &mask)) {
		if (!named_get(id))
			describe(id, frame);
		lock_release_masked(&lock, mask);
	}
	return named_get(id) ? id : 0;
}

const struct named_frame *named_get(uint32_t site)
{
	const struct named *named = site < MARKER_FIRST && sites_get(site)->named_kind
					    ? load_acquire(&sites_get(site)->named)
					    : NULL;

	return named ? &named->frame : NULL;
}

uint32_t named_next(uint32_t site)
{
	return site ? sites_get(site)->named->older : load_acquire(&newest);
}
