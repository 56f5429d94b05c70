/* places.c - the slow half of entering a region: its name, its node and the memory for both. */
#include "lib/base/pages.h"
#include "lib/core/labels.h"
#include "lib/core/log.h"
#include "lib/regions/regions.h"
#include "lib/regions/state.h"
#include "lib/unwind/named.h"

#include <string.h>

enum { FIRST_SLOTS = 256, FIRST_OPEN = 128, TICKET_BITS = 44 };

static struct pool records;

struct region_record *places_record(uint32_t id)
{
	return pool_item(&records, id, sizeof(struct region_record));
}

/* Goes back from the end of a name over its qualifiers, as in "ns::Grid<std::pair<int, int> >::solve". */
static const char *qualified_start(const char *signature, const char *at)
{
	for (unsigned brackets = 0; at > signature; at--) {
		if (strchr(">)", at[-1]))
			brackets++;
		else if (brackets && strchr("<(", at[-1]))
			brackets--;
		else if (!brackets && strchr(" *&(", at[-1]))
			break;
	}
	return at;
}

static const char *find_last(const char *text, const char *end, const char *wanted)
{
	const char *last = NULL;

	for (; (text = memmem(text, (size_t)(end - text), wanted, strlen(wanted))); text++)
		last = text;
	return last;
}

/* Where the name of a lambda's surroundings ends, or NULL if this is no lambda's signature. gcc writes
 * "f()::<lambda(int)> mutable [with ...]", and clang "auto f()::(anonymous class)::operator()(int) const". */
static const char *lambda_start(const char *signature)
{
	const char *end = strstr(signature, " [with ") ?: signature + strlen(signature);
	const char *call = find_last(signature, end, "operator()("),
		   *lambda = find_last(signature, end, "<lambda(");
	static const char *const classes[] = { "(anonymous class)::", "(lambda)::" };

	/* An operator() may also take a lambda, and the lambda's type is then inside its brackets. */
	if (lambda) {
		int brackets = 0;

		for (const char *at = signature; at < lambda; at++)
			brackets += (*at == '(') - (*at == ')');
		return !brackets && (!call || call < lambda) ? lambda : NULL;
	}
	for (size_t i = 0; call && i < COUNT(classes); i++)
		if ((size_t)(call - signature) >= strlen(classes[i]) &&
		    text_starts_with(call - strlen(classes[i]), classes[i]))
			return call - strlen(classes[i]);
	return NULL;
}

/* Leaves out the parameters of the functions around, as for any other name. */
static void add_scopes(struct text *text, const char *start, const char *end)
{
	unsigned brackets = 0;

	for (const char *at = start; at < end; at++) {
		if (!brackets && text_starts_with(at, "operator()")) {
			text_add(text, "operator()");
			at += strlen("operator()") - 1;
		} else if (*at == '(' && (brackets || (at > start && !strchr(":< ", at[-1])))) {
			brackets++;
		} else if (!brackets) {
			text_add_bytes(text, at, 1);
		} else if (*at == ')' && !--brackets && text_starts_with(at, ") const::")) {
			at += strlen(" const");
		}
	}
}

/* Compilers give all the lambdas of a function one name, so the line has to tell them apart. */
static bool add_lambda(struct text *text, const char *signature, const char *function, unsigned line)
{
	const char *end =
		function && text_starts_with(function, "operator()") ? lambda_start(signature) : NULL;

	if (!end)
		return false;
	if (text_starts_with(signature, "auto "))
		signature += strlen("auto ");
	add_scopes(text, signature, end);
	text_format(text, "lambda:%u", line);
	return true;
}

/* Of "void A<T>::f(int) [with T = int]", keeps "A<T>::f". What is no signature is kept whole. */
static void add_name(struct text *text, const char *name, const char *function)
{
	size_t length = function ? strlen(function) : 0;

	/* gcc gives a function template's instance its arguments, which the signature lacks. */
	if (length && !text_starts_with(function, "operator"))
		length = strcspn(function, "<");
	for (const char *at = name; length && (at = memmem(at, strlen(at), function, length)); at++) {
		if (at[length] == '(' && (at == name || strchr(" :*&(", at[-1]))) {
			const char *start = qualified_start(name, at);

			text_add_bytes(text, start, (size_t)(at - start) + length);
			return;
		}
	}
	text_add(text, name);
}

static uint32_t site_named(char buffer[REGIONS_MAX_TEXT], const char *name, const char *groups,
			   const char *file, unsigned line, const char *function)
{
	struct text text = text_start(buffer, REGIONS_MAX_TEXT);

	if (!name || !*name)
		name = "(unnamed)";
	if (!add_lambda(&text, name, function, line))
		add_name(&text, name, function);
	if (text.cut)
		log_warning("the names of regions are cut to %d bytes", REGIONS_MAX_TEXT - 1);
	if (groups && strnlen(groups, REGIONS_MAX_TEXT) == REGIONS_MAX_TEXT) {
		log_warning("region %.*s is in no group, as its list is longer than %d bytes", 100, buffer,
			    REGIONS_MAX_TEXT - 1);
		groups = NULL;
	}
	return named_site(&(struct named_frame){ NAMED_REGION, line, buffer, file && *file ? file : NULL,
						 groups && *groups ? groups : NULL });
}

uint32_t places_site(struct regions *self, const char *name, const char *groups, const char *file,
		     unsigned line, const char *function)
{
	return site_named(self->name, name, groups, file, line, function);
}

uint32_t regions_define(const char *name, const char *groups, const char *file, unsigned line)
{
	char buffer[REGIONS_MAX_TEXT];

	return profilers[PROFILER_REGIONS] ? site_named(buffer, name, groups, file, line, NULL) : 0;
}

static struct region_record *record_of(struct regions *self, struct path *path)
{
	uint32_t id = recorder_record(&self->recorder, path, &records, sizeof(struct region_record));

	if (!id)
		return NULL;
	places_record(id)->path = *path;
	return places_record(id);
}

struct region_record *places_inside(struct regions *self, struct region_record *outer, uint32_t site)
{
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

static void put(struct regions *self, struct region_slot slot)
{
	uint32_t i = (uint32_t)slot.key & self->mask;

	while (self->slots[i].record)
		i = (i + 1) & self->mask;
	self->slots[i] = slot;
}

static bool grow_slots(struct regions *self)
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

bool places_remember(struct regions *self, uint64_t key, struct region_record *record)
{
	if (self->used >= self->mask / 2 && !grow_slots(self))
		return false;
	self->used++;
	put(self, (struct region_slot){ key, record });
	return true;
}

void places_forget(struct regions *self)
{
	if (self->used)
		memset(self->slots, 0, ((size_t)self->mask + 1) * sizeof(*self->slots));
	self->used = 0;
}

static bool grow_stack(struct regions *self)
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

static bool find_bottom(struct regions *self)
{
	uint32_t labels = labels_in_region(self->recorder.thread->labels, 0);
	struct region_record *root = record_of(self, tree_root(&self->recorder.walk.tree, labels));

	if (root) {
		self->bottom->record = root;
		self->labels = labels;
	}
	return root;
}

bool places_prepare(struct regions *self)
{
	uint32_t generation = load_acquire(&regions_generation);

	if ((!self->slots && !grow_slots(self)) || (self->top == self->last && !grow_stack(self)))
		return false;
	if (self->generation != generation)
		places_forget(self);
	self->generation = generation;
	return self->top != self->bottom || find_bottom(self);
}

void places_replant(struct regions *self)
{
	struct open_region *open = self->bottom;

	for (bool has_place = find_bottom(self); has_place && open < self->top; open += has_place) {
		open[1].record = places_inside(self, open->record, open[1].record->site);
		has_place = open[1].record;
	}
	self->top = open;
}
