#include "analyse/transform/functions.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/model/noise.h"
#include "analyse/transform/split_functions.h"

struct side_builder {
	struct view *view;
	const struct profile *profile;
	const struct profile *other; /* the other side's, or NULL */
	const struct view_options *options;
	uint32_t *functions; /* by frame */
	uint32_t *originals; /* by object */
};

static bool is_operator_new(const char *symbol)
{
	/* What may follow the size. Placement forms allocate nothing, or are the program's own. */
	static const char *const forms[] = { "", "RKSt9nothrow_t", "St11align_val_t",
					     "St11align_val_tRKSt9nothrow_t" };

	if (!string_starts(symbol, "_Zn") || !strspn(symbol + 3, "wa") || !strspn(symbol + 4, "jm"))
		return false;
	for (size_t i = 0; i < LENGTH(forms); i++)
		if (!strcmp(symbol + 5, forms[i]))
			return true;
	return false;
}

static enum role role_of(const struct function *function, bool igprof)
{
	static const struct {
		const char *symbol;
		bool in_igprof;
	} allocators[] = {
		{ "malloc", true },   { "calloc", true },         { "realloc", true },
		{ "memalign", true }, { "posix_memalign", true }, { "aligned_alloc", true },
		{ "valloc", true },   { "zmalloc", true },        { "zcalloc", true },
		{ "zrealloc", true }, { "reallocarray", false },  { "pvalloc", false },
	};
	const char *base = path_base(function->file);

	if (function->kind == FRAME_REGION || function->kind == FRAME_SCRIPT)
		return ROLE_PLAIN;
	if (strstr(base, "libigprof.") || strstr(base, "IgProf.") || strstr(base, "IgHook."))
		return ROLE_PROFILER;
	for (size_t i = 0; i < LENGTH(allocators); i++)
		if ((allocators[i].in_igprof || !igprof) && !strcmp(function->symbol, allocators[i].symbol))
			return ROLE_ALLOCATOR;
	return is_operator_new(function->symbol) ? ROLE_ALLOCATOR : ROLE_PLAIN;
}

static const struct object *object_of(const struct side_builder *builder, uint32_t object)
{
	return &builder->profile->objects
			.items[builder->options->igprof ? object : builder->originals[object]];
}

const char *frame_symbol(const struct frame *frame, const char *path, bool igprof, struct strings *strings)
{
	if (frame->name)
		return igprof || frame->kind != FRAME_NATIVE ? frame->name
							     : without_clone_suffix(frame->name, strings);
	if (!*path)
		return strings_format(strings, "@?0x%" PRIx64 "{<dynamically-generated>}", frame->offset);
	if (igprof)
		return strings_format(strings, "@{%s+%" PRIu64 "}", path_base(path), frame->offset);
	return strings_format(strings, "@{%s+0x%" PRIx64 "}", path_base(path), frame->offset - frame->symoff);
}

/* Equal names in different objects stay apart. But a baseline may have been built elsewhere, so the objects
 * that only one side has are all one scope. */
static const char **scopes_of_objects(const struct side_builder *builder)
{
	const struct profile *profile = builder->profile, *other = builder->other;
	const char **scopes = allocate(profile->objects.count, sizeof(*scopes));
	TABLE(const char *) shared = { 0 };
	uint32_t *others = other ? profile_originals(other) : NULL;

	for (uint32_t i = 0; other && i < other->objects.count; i++)
		table_intern(&shared, &other->objects.items[others[i]].path, sizeof(const char *));
	free(others);
	uint32_t shared_count = shared.count;
	for (uint32_t i = 0; !builder->options->igprof && i < profile->objects.count; i++) {
		const char *path = object_of(builder, i)->path;

		if (!other || table_intern(&shared, &path, sizeof(path)) < shared_count)
			scopes[i] = path;
	}
	table_free(&shared);
	return scopes;
}

/* A region is one wherever it is opened, but each script has functions of its own. A baseline's scripts may
 * lie in another folder. */
static const char *scope_of_named(const struct side_builder *builder, const struct frame *frame)
{
	const char *file = frame->kind == FRAME_SCRIPT && frame->source ? frame->source : "";

	return strings_format(builder->view->strings, "%s:%s", frame_kind_names[frame->kind],
			      builder->other ? path_base(file) : file);
}

static void find_functions(struct side_builder *builder)
{
	const struct profile *profile = builder->profile;
	struct view *view = builder->view;
	const char *generated = strings_intern(view->strings, "<dynamically generated>");

	builder->originals = profile_originals(profile);
	const char **scopes = scopes_of_objects(builder);
	builder->functions = allocate(profile->frames.count, sizeof(uint32_t));
	for (uint32_t i = 1; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		struct function function = { .symbol = frame_symbol(frame,
								    object_of(builder, frame->object)->path,
								    builder->options->igprof, view->strings),
					     .scope = scopes[frame->object],
					     .kind = frame->kind,
					     .jumper = frame->jumper,
					     .file = object_of(builder, frame->object)->path };
		uint32_t known = view->functions.count;

		/* An offset means something only within one build. */
		if (!frame->name && !builder->options->igprof)
			function.scope = object_identity(object_of(builder, frame->object), view->strings)
						 ?: function.scope;
		if (frame_is_named(frame) && !builder->options->igprof)
			function.scope = scope_of_named(builder, frame);
		if (!*function.file)
			function.file = frame->kind == FRAME_GENERATED || builder->options->igprof
						? generated
						: view->functions.items[0].file;
		if (builder->options->by_line || keys_need_lines(&builder->options->keys)) {
			function.source = frame->source;
			function.line = frame->line;
		}
		builder->functions[i] = view_function(view, &function);
		if (builder->functions[i] == known)
			view->functions.items[known].role = role_of(&function, builder->options->igprof);
	}
	free(scopes);
	free(builder->originals);
}

static bool is_left_out(const struct side_builder *builder, uint32_t function)
{
	return !builder->options->no_filter &&
	       view_folds_role(builder->view, builder->view->functions.items[function].role);
}

static uint32_t outermost(const struct profile *profile, uint32_t frame)
{
	return (uint32_t)(profile_outer_frame(profile, frame) - profile->frames.items);
}

/* Returns, for free(), the node of a tree of functions for each of the profile's. */
static uint32_t *add_nodes(const struct side_builder *builder, struct tree *tree)
{
	const struct profile *profile = builder->profile;
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t *mapped = allocate(profile->tree.nodes.count, sizeof(*mapped));
	ARRAY(uint32_t) chain = { 0 }; /* innermost first */

	for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
		uint32_t at = mapped[nodes[node].parent], outer = outermost(profile, nodes[node].key);

		progress_count(node, profile->tree.nodes.count);
		for (uint32_t frame = nodes[node].key; builder->options->inlines && frame != outer;
		     frame = profile->frames.items[frame].inline_parent)
			*array_push(&chain) = builder->functions[frame];
		if (!is_left_out(builder, builder->functions[outer]) &&
		    (builder->options->igprof ||
		     !split_part_continues_caller(profile, builder->functions, node)))
			at = tree_child(tree, at, builder->functions[outer]);
		while (chain.count)
			if (!is_left_out(builder, chain.items[--chain.count]) &&
			    !is_left_out(builder, builder->functions[outer]))
				at = tree_child(tree, at, chain.items[chain.count]);
		mapped[node] = at;
	}
	array_free(&chain);
	return mapped;
}

/* With groups, stacks are first made in a tree of their own, and then copied below each group that has them.
 */
struct group_node {
	uint32_t stack, group, node;
};

struct group_nodes {
	struct tree stacks;
	TABLE(struct group_node) copies;
	ARRAY(uint32_t) missing;
};

static uint32_t group_node(struct group_nodes *group_nodes, struct view *view, uint32_t group_function,
			   uint32_t stack)
{
	uint32_t node = 0;

	for (; stack && !node; stack = group_nodes->stacks.nodes.items[stack].parent) {
		struct group_node wanted = { stack, group_function, 0 };
		uint32_t index =
			table_intern(&group_nodes->copies, &wanted, offsetof(struct group_node, node));

		node = group_nodes->copies.items[index].node;
		if (!node)
			*array_push(&group_nodes->missing) = index;
	}
	node = node ?: tree_child(&view->tree, 0, group_function);
	while (group_nodes->missing.count) {
		struct group_node *copy =
			&group_nodes->copies.items[group_nodes->missing.items[--group_nodes->missing.count]];

		node = copy->node =
			tree_child(&view->tree, node, group_nodes->stacks.nodes.items[copy->stack].key);
	}
	return node;
}

/* Whether the node's amounts enter the view. What igprof's library allocated for itself does not, and neither
 * do the entries into a part that the compiler split off a function. */
static bool is_counted(const struct side_builder *builder, uint32_t node)
{
	const struct profile *profile = builder->profile;
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t function = builder->functions[outermost(profile, nodes[node].key)];
	const char *counter = builder->view->counter.name;

	if (!builder->options->igprof && split_part_is_no_call(profile, builder->functions, node, counter))
		return false;
	return builder->options->no_filter || builder->view->functions.items[function].role != ROLE_PROFILER;
}

static void add_side(const struct side_builder *builder, enum side side)
{
	const struct profile *profile = builder->profile;
	struct view *view = builder->view;
	const struct column *column =
		&profile->columns.items[profile_find_counter(profile, view->counter.name)];
	struct group_nodes group_nodes = { 0 };

	tree_init(&group_nodes.stacks);
	uint32_t *mapped = add_nodes(builder, view->has_groups ? &group_nodes.stacks : &view->tree);
	uint32_t *groups = view->has_groups ? keys_group_functions(&builder->options->keys, view, profile,
								   builder->other)
					    : NULL;
	view->sample_weights[side] = noise_sample_weight(
		&column->counter, view->counter.period,
		(struct cost){ column->total.value / view->counter.period, column->total.count });
	for (uint32_t place = 0; place < column->amounts.count; place++) {
		const struct amount *amount = &column->amounts.items[place];
		uint32_t node = profile->places.items[place].node;
		int64_t value = builder->options->use_peak ? amount->peak : amount->value;

		if (is_counted(builder, node))
			view_add(view, side,
				 groups ? group_node(&group_nodes, view,
						     groups[profile->places.items[place].labels],
						     mapped[node])
					: mapped[node],
				 (struct cost){ value / view->counter.period, amount->count });
	}
	for (uint32_t node = 0; builder->options->maps_nodes && node < profile->tree.nodes.count; node++)
		*array_push(&view->mapped_nodes) = is_counted(builder, node) ? mapped[node] : NO_INDEX;
	tree_free(&group_nodes.stacks);
	table_free(&group_nodes.copies);
	array_free(&group_nodes.missing);
	free(groups);
	free(mapped);
}

static const struct counter *counter_named(const struct profile *profile, const char *name)
{
	return &profile->columns.items[profile_find_counter(profile, name)].counter;
}

void view_build(struct view *view, const struct profile *run, const struct profile *baseline,
		const char *counter, const struct view_options *options)
{
	struct side_builder now = { view, run, baseline ?: options->peer, options, NULL, NULL },
			    before = { view, baseline, run, options, NULL, NULL };

	view_init(view, run->strings, counter_named(run, counter));
	view->has_groups = keys_need_labels(&options->keys);
	/* A function's file is the first that is met, which in igprof is the baseline's. */
	if (baseline && options->igprof)
		find_functions(&before);
	find_functions(&now);
	if (baseline) {
		if (!before.functions)
			find_functions(&before);
		view->has_baseline = true;
		view->counter.period = common_period(view->counter.period,
						     counter_named(baseline, view->counter.name)->period);
		add_side(&before, SIDE_BASELINE);
		free(before.functions);
	}
	add_side(&now, SIDE_RUN);
	view->frame_functions = now.functions;
}

void view_split_recursion(struct view *view)
{
	struct recurrence {
		uint32_t original, level, function;
	};
	TABLE(struct recurrence) recurrences = { 0 };
	ARRAY(uint32_t) originals = { 0 }; /* by depth */
	uint32_t *open = allocate(view->functions.count, sizeof(*open));

	for (struct tree_walk walk = { 0 }; tree_step(&view->tree, &walk) && walk.node;) {
		uint32_t *key = &view->tree.nodes.items[walk.node].key;

		array_extend(&originals, (size_t)walk.depth + 1);
		if (walk.leaving) {
			open[originals.items[walk.depth]]--;
			continue;
		}
		originals.items[walk.depth] = *key;
		struct recurrence recurrence = { *key, ++open[*key], 0 };
		if (recurrence.level == 1)
			continue;
		uint32_t index =
			table_intern(&recurrences, &recurrence, offsetof(struct recurrence, function));
		if (!recurrences.items[index].function) {
			struct function function = view->functions.items[*key];

			function.symbol =
				strings_format(view->strings, "%s'%u", function.symbol, recurrence.level);
			recurrences.items[index].function = view_function(view, &function);
		}
		*key = recurrences.items[index].function;
	}
	table_free(&recurrences);
	array_free(&originals);
	free(open);
}

void view_name_functions(struct view *view, enum name_style style)
{
	for (uint32_t i = 0; i < view->functions.count; i++) {
		progress_count(i, view->functions.count);
		view->functions.items[i].name =
			demangle(view->functions.items[i].symbol, style, view->strings);
	}
}
