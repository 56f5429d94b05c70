#include "analyse/transform/interpreter.h"

#include <string.h>

#include "analyse/base/pattern.h"
#include "analyse/transform/functions.h"

#define EVAL_SYMBOL "_PyEval_EvalFrameDefault"

/* A program that has the interpreter built in shares one object with it. Only the functions of Python's C
 * interface can then be told from the program's own. */
enum ownership { OWNS_NOTHING, OWNS_INTERFACE, OWNS_ALL };

bool interpreter_has_python(const struct profile *profile)
{
	for (uint32_t i = 1; i < profile->frames.count; i++)
		if (profile->frames.items[i].kind == FRAME_PYTHON)
			return true;
	return false;
}

/* Returns, for free(), how much of each object is the interpreter. */
static enum ownership *find_objects(const struct profile *profile)
{
	enum ownership *objects = allocate(profile->objects.count, sizeof(*objects));

	for (uint32_t i = 1; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];

		if (!frame->object || !frame->name || !string_starts(frame->name, EVAL_SYMBOL))
			continue;
		const char *name = path_base(profile->objects.items[frame->object].path);
		objects[frame->object] = string_starts(name, "python") || string_starts(name, "libpython")
						 ? OWNS_ALL
						 : OWNS_INTERFACE;
	}
	return objects;
}

static bool is_of_interface(const char *symbol)
{
	symbol += *symbol == '_';
	return string_starts(symbol, "Py") && !string_starts(symbol, "PyInit_") &&
	       (symbol[2] == '_' || (symbol[2] >= 'A' && symbol[2] <= 'Z'));
}

struct hider {
	struct profile *part;
	const struct profile *whole;
	struct pattern *patterns[INTERPRETER_PATTERNS];
	bool finds_python[INTERPRETER_PATTERNS];
	bool *is_hidden; /* by frame */
	bool keeps_any;
};

/* A pattern such as "run" is meant for a function of Python's if there is one, and not for the interpreter's
 * run_mod(). */
static bool is_named_by_pattern(const struct hider *h, const struct frame *frame)
{
	const char *symbol =
		frame_symbol(frame, h->whole->objects.items[frame->object].path, false, h->whole->strings);

	for (size_t i = 0; i < LENGTH(h->patterns); i++)
		if (h->patterns[i] &&
		    (h->finds_python[i] ? pattern_covers : pattern_finds)(h->patterns[i], symbol))
			return true;
	return false;
}

static void mark_frames(struct hider *h)
{
	enum ownership *objects = find_objects(h->whole);

	for (uint32_t i = 1; i < h->whole->frames.count; i++)
		for (size_t k = 0; h->whole->frames.items[i].kind == FRAME_PYTHON && k < LENGTH(h->patterns);
		     k++)
			h->finds_python[k] |= h->patterns[k] &&
					      pattern_finds(h->patterns[k], h->whole->frames.items[i].name);
	for (uint32_t i = 1; i < h->whole->frames.count; i++) {
		const struct frame *frame = profile_outer_frame(h->whole, i);

		if (objects[frame->object] != OWNS_ALL &&
		    !(objects[frame->object] && frame->name && is_of_interface(frame->name)))
			continue;
		h->is_hidden[i] = !is_named_by_pattern(h, frame);
		h->keeps_any |= !h->is_hidden[i];
	}
	free(objects);
}

/* A node above the first of Python's frames may lead to stacks of both kinds, and so get two copies. */
enum copy { COPY_WHOLE, COPY_BARE, COPIES };

struct node_copies {
	bool has_python, is_needed[COPIES];
	uint32_t nodes[COPIES];
};

/* Returns, for free(), the part's node for each of the whole's that has a place. */
static uint32_t *copy_nodes(const struct hider *h)
{
	const struct profile *whole = h->whole;
	const struct node *nodes = whole->tree.nodes.items;
	struct node_copies *copies = allocate(whole->tree.nodes.count, sizeof(*copies));
	uint32_t *mapped = allocate(whole->tree.nodes.count, sizeof(*mapped));

	for (uint32_t node = 1; node < whole->tree.nodes.count; node++)
		copies[node].has_python = copies[nodes[node].parent].has_python ||
					  whole->frames.items[nodes[node].key].kind == FRAME_PYTHON;
	for (uint32_t i = 0; i < whole->places.count; i++) {
		uint32_t node = whole->places.items[i].node;

		for (enum copy copy = copies[node].has_python; node && !copies[node].is_needed[copy];
		     node = nodes[node].parent)
			copies[node].is_needed[copy] = true;
	}
	for (uint32_t node = 1; node < whole->tree.nodes.count; node++) {
		for (enum copy copy = 0; copy < COPIES; copy++) {
			uint32_t parent = copies[nodes[node].parent].nodes[copy];

			if (copies[node].is_needed[copy])
				copies[node].nodes[copy] =
					copy == COPY_BARE && h->is_hidden[nodes[node].key]
						? parent
						: tree_child(&h->part->tree, parent, nodes[node].key);
		}
		mapped[node] = copies[node].nodes[copies[node].has_python];
	}
	free(copies);
	return mapped;
}

static int copy_amounts(const struct hider *h, const uint32_t *mapped, struct error *err)
{
	const struct profile *whole = h->whole;

	for (uint32_t i = 0; i < whole->places.count; i++) {
		struct place old = whole->places.items[i];

		if (profile_copy_amounts(h->part, (struct place){ mapped[old.node], old.labels }, whole, i,
					 err) < 0)
			return -1;
	}
	return 0;
}

static void copy_rank_blocks(struct profile *part, const struct profile *whole)
{
	part->lacks_rank_costs = whole->lacks_rank_costs;
	for (uint32_t i = 0; i < whole->rank_blocks.count; i++) {
		struct rank_block *block = array_push(&part->rank_blocks);

		*block = whole->rank_blocks.items[i];
		block->costs = memcpy(allocate(block->count, sizeof(*block->costs)), block->costs,
				      block->count * sizeof(*block->costs));
	}
}

int interpreter_hide(struct profile *part, const struct profile *whole, const struct interpreter_kept *kept,
		     uint32_t **nodes, struct error *err)
{
	struct hider h = { part, whole, .is_hidden = allocate(whole->frames.count, sizeof(bool)),
			   .keeps_any = kept->keeps_all };
	uint32_t *mapped = NULL;
	int rc = 0;

	profile_init_part(part, whole);
	for (size_t i = 0; rc == 0 && i < LENGTH(h.patterns); i++)
		if (kept->patterns[i] && !(h.patterns[i] = pattern_compile(kept->patterns[i], err)))
			rc = -1;
	if (rc == 0 && !kept->keeps_all) {
		mark_frames(&h);
		profile_warn_locally(part, "Python's functions include the interpreter's work for them; "
					   "--native shows its frames.");
	}
	if (rc == 0)
		rc = copy_amounts(&h, mapped = copy_nodes(&h), err);
	if (!h.keeps_any)
		copy_rank_blocks(part, whole);
	for (size_t i = 0; i < LENGTH(h.patterns); i++) {
		rc = rc ?: pattern_check(h.patterns[i], err);
		pattern_free(h.patterns[i]);
	}
	free(h.is_hidden);
	if (nodes)
		*nodes = mapped;
	else
		free(mapped);
	return rc;
}
