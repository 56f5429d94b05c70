#include "analyse/transform/select.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/base/pattern.h"
#include "analyse/base/progress.h"
#include "analyse/model/overhead.h"
#include "analyse/transform/functions.h"

#define BIT(filter) (1U << (filter))

const char *const filter_names[FILTERS] = { "focus", "ignore", "hide", "thread", "region", "state" };

struct selector {
	struct profile *part;
	const struct profile *whole;
	bool inlines;
	struct pattern *patterns[FILTERS];
	unsigned matched; /* the filters that matched anything */
	const char
		*paths[FILTERS]; /* a file that a filter matched, though not the name of the function in it */
	unsigned *marks;         /* by frame: the filters that match it */
};

bool selection_needs_lines(const struct selection *selection)
{
	return selection->patterns[FILTER_FOCUS] || selection->patterns[FILTER_IGNORE] ||
	       selection->patterns[FILTER_HIDE];
}

bool selection_needs_labels(const struct selection *selection)
{
	return selection->patterns[FILTER_THREAD] || selection->patterns[FILTER_REGION] ||
	       selection->patterns[FILTER_STATE];
}

bool selection_exists(const struct selection *selection)
{
	return selection_needs_lines(selection) || selection_needs_labels(selection) ||
	       selection->fold_templates;
}

static bool matches_frame(struct selector *s, enum filter filter, const struct frame *frame, const char *name)
{
	const char *paths[] = { frame->source,
				frame->object ? s->whole->objects.items[frame->object].path : NULL };

	if (pattern_finds(s->patterns[filter], name) ||
	    (!frame->inline_parent && pattern_finds(s->patterns[filter], frame->program)))
		return true;
	for (size_t i = 0; i < LENGTH(paths); i++)
		if (pattern_finds(s->patterns[filter], paths[i])) {
			s->paths[filter] = s->paths[filter] ?: paths[i];
			return true;
		}
	return false;
}

/* Marks the frames and, if asked, renames the part's copies of them. */
static void match_frames(struct selector *s, bool fold_templates)
{
	struct strings *strings = s->whole->strings;
	struct known {
		const char *symbol, *name, *folded;
	};
	TABLE(struct known) known = { 0 };

	for (uint32_t i = 1; i < s->whole->frames.count; i++) {
		struct frame *frame = &s->part->frames.items[i];
		struct known fresh = { .symbol = frame_symbol(frame,
							      s->whole->objects.items[frame->object].path,
							      false, strings) };
		struct known *function = table_entry(&known, &fresh, sizeof(fresh.symbol));

		progress_count(i, s->whole->frames.count);
		if (!function->name) {
			function->name = demangle(
				fresh.symbol, frame->kind == FRAME_PYTHON ? NAMES_MANGLED : NAMES_READABLE,
				strings);
			function->folded =
				fold_templates ? name_fold_templates(function->name, strings) : NULL;
		}
		for (enum filter filter = 0; filter < FILTER_THREAD; filter++)
			if (s->patterns[filter] && (s->inlines || !frame->inline_parent) &&
			    matches_frame(s, filter, frame, function->name))
				s->marks[i] |= BIT(filter);
		s->matched |= s->marks[i];
		/* Instances of one template are one function now, so it does not matter which of them ran. */
		if (function->folded && frame->alias &&
		    name_fold_templates(demangle(frame->alias, NAMES_READABLE, strings), strings) ==
			    function->folded)
			frame->alias = NULL;
		/* A clone keeps its suffix. */
		if (function->folded && frame->name)
			frame->name = strings_format(strings, "%s%s", function->folded,
						     frame->name + strlen(fresh.symbol));
	}
	table_free(&known);
}

/* Follows inline_parent to the first frame that is not hidden; 0 if there is none. */
static uint32_t first_visible(const struct selector *s, uint32_t frame)
{
	const struct frame *frames = s->whole->frames.items;

	if (!s->inlines)
		return s->marks[profile_outer_frame(s->whole, frame) - frames] & BIT(FILTER_HIDE) ? 0 : frame;
	while (s->marks[frame] & BIT(FILTER_HIDE))
		frame = frames[frame].inline_parent;
	return frame;
}

static void hide_inlined_frames(const struct selector *s)
{
	struct frame *frames = s->part->frames.items;

	for (uint32_t i = 1; i < s->whole->frames.count; i++) {
		uint32_t shown = first_visible(s, i);

		if (!shown)
			continue;
		frames[i].name = frames[shown].name;
		frames[i].source = frames[shown].source;
		frames[i].line = frames[shown].line;
		frames[i].inline_parent = first_visible(s, s->whole->frames.items[shown].inline_parent);
	}
}

static bool matches_number(struct pattern *pattern, int64_t number)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRId64, number);
	return number != ABSENT && pattern_covers(pattern, text);
}

static bool matches_labels(struct pattern *pattern, enum filter filter, const struct labels *labels)
{
	if (filter == FILTER_THREAD)
		return pattern_finds(pattern, labels->thread_name) ||
		       matches_number(pattern, labels->thread) || matches_number(pattern, labels->tid);
	return pattern_finds(pattern, filter == FILTER_REGION ? labels->region : labels->state);
}

/* Returns, for free(), whether each set of labels is kept. */
static bool *match_labels(struct selector *s)
{
	bool *kept = allocate(s->whole->labels.count, sizeof(*kept));

	s->part->kept_labels = allocate(s->whole->labels.count, sizeof(bool));
	for (uint32_t i = 0; i < s->whole->labels.count; i++) {
		unsigned failed = 0;

		for (enum filter filter = FILTER_THREAD; filter < FILTERS; filter++)
			if (s->patterns[filter] &&
			    matches_labels(s->patterns[filter], filter, &s->whole->labels.items[i]))
				s->matched |= BIT(filter);
			else if (s->patterns[filter])
				failed |= BIT(filter);
		kept[i] = !failed;
		s->part->kept_labels[i] = !(failed & BIT(FILTER_THREAD));
	}
	return kept;
}

struct node_state {
	unsigned marks; /* of all frames in the stack */
	uint32_t node;  /* in the part */
	bool is_needed; /* it or a descendant has a place that is kept */
	bool is_visible;
};

static bool keeps(const struct selector *s, const struct node_state *states, uint32_t node)
{
	return (!s->patterns[FILTER_FOCUS] || (states[node].marks & BIT(FILTER_FOCUS))) &&
	       !(states[node].marks & BIT(FILTER_IGNORE)) && (!node || states[node].is_visible);
}

static int copy_stacks(struct selector *s, struct error *err)
{
	const struct profile *whole = s->whole;
	const struct node *nodes = whole->tree.nodes.items;
	const struct place *places = whole->places.items;
	struct node_state *states = allocate(whole->tree.nodes.count, sizeof(*states));
	bool *labels = match_labels(s);
	int rc = 0;

	for (uint32_t node = 1; node < whole->tree.nodes.count; node++) {
		states[node] = states[nodes[node].parent];
		for (uint32_t frame = nodes[node].key; frame;
		     frame = whole->frames.items[frame].inline_parent)
			states[node].marks |= s->marks[frame];
		states[node].is_visible |= first_visible(s, nodes[node].key) != 0;
	}
	for (uint32_t i = 0; i < whole->places.count; i++)
		if (labels[places[i].labels] && keeps(s, states, places[i].node))
			for (uint32_t node = places[i].node; node && !states[node].is_needed;
			     node = nodes[node].parent)
				states[node].is_needed = true;
	for (uint32_t node = 1; node < whole->tree.nodes.count; node++) {
		states[node].node = states[nodes[node].parent].node;
		if (states[node].is_needed && first_visible(s, nodes[node].key))
			states[node].node = tree_child(&s->part->tree, states[node].node, nodes[node].key);
	}
	for (uint32_t i = 0; rc == 0 && i < whole->places.count; i++)
		if (labels[places[i].labels] && keeps(s, states, places[i].node))
			rc = profile_copy_amounts(
				s->part, (struct place){ states[places[i].node].node, places[i].labels },
				whole, i, err);
	free(labels);
	free(states);
	return rc;
}

/* Whether --hide has charged [ipp overhead] to its callers, which makes it a part of the total. */
static bool hides_overhead(const struct selector *s)
{
	for (uint32_t i = 1; i < s->whole->frames.count; i++)
		if ((s->marks[i] & BIT(FILTER_HIDE)) && frame_is_overhead(&s->whole->frames.items[i]))
			return true;
	return false;
}

static double percent_left(const struct selector *s, uint32_t column, bool keeps_overhead)
{
	int64_t kept = overhead_split(s->part, &s->part->columns.items[column], keeps_overhead).program.value;
	int64_t before = overhead_split(s->whole, &s->whole->columns.items[column],
					keeps_overhead || hides_overhead(s))
				 .program.value;

	return before ? 100 * (double)kept / (double)before : 100;
}

static void explain(const struct selector *s, uint32_t column, bool keeps_overhead)
{
	struct strings *strings = s->whole->strings;
	const char *asked = "";

	for (enum filter filter = 0; filter < FILTERS; filter++) {
		if (!s->patterns[filter])
			continue;
		const char *option = strings_format(strings, "--%s '%s'", filter_names[filter],
						    pattern_text(s->patterns[filter]));
		asked = strings_format(strings, "%s %s", asked, option);
		if (!(s->matched & BIT(filter)))
			profile_warn(s->part, "%s matches nothing.", option);
		if (s->paths[filter])
			profile_warn(s->part, "%s matches the path %s, and so all code in that file.", option,
				     s->paths[filter]);
	}
	if (*asked)
		profile_warn(s->part, "With%s, %.1f%% of %s is left; totals are of that part.", asked,
			     percent_left(s, column, keeps_overhead),
			     s->whole->columns.items[column].counter.name);
}

int selection_apply(struct profile *part, const struct profile *whole, const struct selection *selection,
		    uint32_t column, bool inlines, bool keeps_overhead, struct error *err)
{
	struct selector s = { part, whole, inlines,
			      .marks = allocate(whole->frames.count, sizeof(unsigned)) };
	int rc = 0;

	profile_init_part(part, whole);
	for (enum filter filter = 0; rc == 0 && filter < FILTERS; filter++)
		if (selection->patterns[filter] &&
		    !(s.patterns[filter] = pattern_compile(selection->patterns[filter], err)))
			rc = -1;
	if (rc == 0) {
		match_frames(&s, selection->fold_templates);
		if (inlines)
			hide_inlined_frames(&s);
		rc = copy_stacks(&s, err);
		if (s.patterns[FILTER_FOCUS] || s.patterns[FILTER_IGNORE] ||
		    selection_needs_labels(selection))
			profile_drop_traffic(part);
		explain(&s, column, keeps_overhead);
	}
	for (enum filter filter = 0; filter < FILTERS; filter++) {
		rc = rc ?: pattern_check(s.patterns[filter], err);
		pattern_free(s.patterns[filter]);
	}
	free(s.marks);
	return rc ?: (int)s.matched;
}
