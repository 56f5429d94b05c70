/* lookup.c - the slow path of entering a region: finds its site and its record, and grows the cache and the
 * stack of open regions. */
#include "lib/base/pages.h"
#include "lib/modes/regions/regions.h"
#include "lib/process/log.h"
#include "lib/record/labels.h"
#include "lib/unwind/named_sites.h"

#include <string.h>

enum { FIRST_SLOTS = 256, FIRST_OPEN = 128, TICKET_BITS = 44 };

struct region_record *regions_record(uint32_t id)
{
	return profiler_record(&regions_profiler, id);
}

uint32_t regions_site(char buffer[REGIONS_MAX_TEXT], const char *name, const char *groups, const char *file,
		      unsigned line, const char *function)
{
	struct text text = text_start(buffer, REGIONS_MAX_TEXT);

	signature_add_name(&text, name && *name ? name : "(unnamed)", function, line);
	if (text.cut)
		log_warning("the names of regions are cut to %d bytes", REGIONS_MAX_TEXT - 1);
	if (groups && strnlen(groups, REGIONS_MAX_TEXT) == REGIONS_MAX_TEXT) {
		log_warning("region %.*s is in no group, as its list is longer than %d bytes", 100, buffer,
			    REGIONS_MAX_TEXT - 1);
		groups = NULL;
	}
	return named_site(&(struct named_frame){ NAMED_REGION, line, buffer, file && *file ? file : NULL,
						 .groups = groups && *groups ? groups : NULL });
}

uint32_t regions_define(const char *name, const char *groups, const char *file, unsigned line)
{
	char buffer[REGIONS_MAX_TEXT];

	return regions_profiler.is_on ? regions_site(buffer, name, groups, file, line, NULL) : 0;
}

static struct region_record *record_of(struct regions_recorder *self, struct path *path)
{
	uint32_t id = recorder_record(&self->recorder, path);

	if (!id)
		return NULL;
	regions_record(id)->path = *path;
	return regions_record(id);
}

struct region_record *regions_record_inside(struct regions_recorder *self, struct region_record *outer,
					    uint32_t site)
{
	if (outer == &self->base)
		outer = outer->outer;
	if (outer->depth == REGIONS_MAX_DEPTH) {
		log_warning("regions more than %d deep are shown side by side; their hits and self times "
			    "are right",
			    REGIONS_MAX_DEPTH);
		outer = outer->outer;
	}

	struct region_record *record =
		site ? record_of(self, tree_child(&self->recorder.walk.tree, &outer->path, site)) : NULL;

	if (record && !record->site) {
		record->outer = outer;
		record->site = site;
		record->depth = outer->depth + 1;
		record->label_path = regions_are_labels ? labels_region_path(outer->label_path, site) : 0;
	}
	return record;
}

static void put(struct regions_recorder *self, struct region_slot slot)
{
	uint32_t i = (uint32_t)slot.key & self->mask;

	while (self->slots[i].record)
		i = (i + 1) & self->mask;
	self->slots[i] = slot;
}

static bool grow_slots(struct regions_recorder *self)
{
	struct region_slot *old = self->slots;
	size_t old_count = old ? (size_t)self->mask + 1 : 0, count = old ? 2 * old_count : FIRST_SLOTS;
	struct region_slot *slots = pages_map(count * sizeof(*slots));

	if (!slots)
		return false;
	self->slots = slots;
	atomic_signal_fence(memory_order_release); /* another thread may fork here */
	self->mask = (uint32_t)count - 1;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].record)
			put(self, old[i]);
	pages_unmap(old, old_count * sizeof(*old));
	return true;
}

bool regions_cache_add(struct regions_recorder *self, uint64_t key, struct region_record *record)
{
	if (self->used >= self->mask / 2 && !grow_slots(self))
		return false;
	self->used++;
	put(self, (struct region_slot){ key, record });
	return true;
}

void regions_cache_clear(struct regions_recorder *self)
{
	if (self->used)
		memset(self->slots, 0, ((size_t)self->mask + 1) * sizeof(*self->slots));
	self->used = 0;
}

static bool grow_stack(struct regions_recorder *self)
{
	static _Atomic uint64_t stacks;
	struct open_region *old = self->bottom;
	size_t old_count = self->capacity, count = old_count ? 2 * old_count : FIRST_OPEN;
	struct open_region *stack = pages_map(count * sizeof(*stack));

	if (!stack)
		return false;
	if (old_count)
		memcpy(stack, old, old_count * sizeof(*old));
	else
		self->ticket = stacks++ << TICKET_BITS;
	self->top = old_count ? stack + old_count - 1 : stack;
	self->bottom = stack;
	self->last = stack + count - 1;
	atomic_signal_fence(memory_order_release); /* another thread may fork here */
	self->capacity = count;
	pages_unmap(old, old_count * sizeof(*old));
	return true;
}

/* Points the bottom of the stack at the record for these labels. They have regions only in an OpenMP worker.
 */
static bool find_bottom(struct regions_recorder *self, uint32_t labels)
{
	struct region_record *record =
		record_of(self, tree_root(&self->recorder.walk.tree, labels_in_region(labels, 0)));
	uint32_t sites[LABELS_REGION_DEPTH];

	for (uint32_t depth = labels_region_sites(labels_region(labels), sites); record && depth--;)
		record = regions_record_inside(self, record, sites[depth]);
	if (!record)
		return false;
	self->base = *record;
	self->base.outer = record;
	self->bottom->record = &self->base;
	self->labels = labels;
	return true;
}

bool regions_prepare_entry(struct regions_recorder *self)
{
	uint32_t generation = load_acquire(&regions_generation);

	if ((!self->slots && !grow_slots(self)) || (self->top == self->last && !grow_stack(self)))
		return false;
	if (self->generation != generation)
		regions_cache_clear(self);
	self->generation = generation;
	return self->top != self->bottom || find_bottom(self, self->recorder.thread->labels);
}

void regions_reopen_after_fork(struct regions_recorder *self)
{
	struct open_region *open = self->bottom;

	for (bool has_record = find_bottom(self, labels_in_region(self->recorder.thread->labels, 0));
	     has_record && open < self->top; open += has_record) {
		open[1].record = regions_record_inside(self, open->record, open[1].record->site);
		has_record = open[1].record;
	}
	self->top = open;
}
