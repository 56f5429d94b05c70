#include "analyse/transform/interpreter.h"

#include <fnmatch.h>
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
	ARRAY(const char *) globs; /* the suppressions that may be meant for the interpreter */
	bool *is_hidden;           /* by frame */
	bool keeps_any;
};

/* A pattern such as "run" is meant for a function of Python's if there is one, and not for the interpreter's
 * run_mod(). The same goes for a suppression. */
static void match_python(struct hider *h, const struct suppressions *suppressions)
{
	const struct frame *frames = h->whole->frames.items;

	for (uint32_t i = 1; i < h->whole->frames.count; i++)
		for (size_t k = 0; frames[i].kind == FRAME_PYTHON && k < LENGTH(h->patterns); k++)
			h->finds_python[k] |= h->patterns[k] && pattern_finds(h->patterns[k], frames[i].name);
	for (uint32_t k = 0; suppressions && k < suppressions->globs.count; k++) {
		const char *glob = suppressions->globs.items[k];
		bool finds_python = false;

		for (uint32_t i = 1; !finds_python && i < h->whole->frames.count; i++)
			finds_python = frames[i].kind == FRAME_PYTHON && frames[i].name &&
				       fnmatch(glob, frames[i].name, 0) == 0;
		if (!finds_python)
			*array_push(&h->globs) = glob;
	}
}

/* The interpreter's folder is left out of the match, since it often has the name of a package or a project.
 */
static bool is_kept(const struct hider *h, const struct frame *frame)
{
	const char *path = h->whole->objects.items[frame->object].path;
	const char *names[] = { frame_symbol(frame, path, false, h->whole->strings), path_base(path) };

	for (size_t n = 0; n < LENGTH(names); n++) {
		for (size_t i = 0; i < LENGTH(h->patterns); i++)
			if (h->patterns[i] &&
			    (h->finds_python[i] ? pattern_covers : pattern_finds)(h->patterns[i], names[n]))
				return true;
		for (uint32_t i = 0; i < h->globs.count; i++)
			if (fnmatch(h->globs.items[i], names[n], 0) == 0)
				return true;
	}
	return false;
}

/* The executable's _start stays, so that the stacks with Python's frames and those without have one root. */
static bool is_of_interpreter(const struct frame *frame, enum ownership ownership)
{
	if (ownership == OWNS_ALL)
		return string_compare(frame->name, "_start") != 0;
	return ownership == OWNS_INTERFACE && frame->name && is_of_interface(frame->name);
}

static void mark_frames(struct hider *h)
{
	enum ownership *objects = find_objects(h->whole);

	for (uint32_t i = 1; i < h->whole->frames.count; i++) {
		const struct frame *frame = profile_outer_frame(h->whole, i);

		if (!is_of_interpreter(frame, objects[frame->object]))
			continue;
		h->is_hidden[i] = !is_kept(h, frame);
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
	for (uint32_t i = 0; i < whole->rank_blocks.count; i++)
		*array_push(&part->rank_blocks) = rank_block_copy(&whole->rank_blocks.items[i], NULL);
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
		match_python(&h, kept->suppressions);
		mark_frames(&h);
	}
	if (rc == 0)
		rc = copy_amounts(&h, mapped = copy_nodes(&h), err);
	if (!h.keeps_any)
		copy_rank_blocks(part, whole);
	for (size_t i = 0; i < LENGTH(h.patterns); i++) {
		rc = rc ?: pattern_check(h.patterns[i], err);
		pattern_free(h.patterns[i]);
	}
	array_free(&h.globs);
	free(h.is_hidden);
	if (nodes)
		*nodes = mapped;
	else
		free(mapped);
	return rc;
}
