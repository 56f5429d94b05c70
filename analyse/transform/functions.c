#include "analyse/transform/functions.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/model/inlined.h"
#include "analyse/model/overhead.h"

struct function_finder {
	struct view *view;
	const struct profile *profile;
	const struct profile *other; /* the other side's, or NULL */
	const struct view_options *options;

	uint32_t *originals; /* by object */
};

static bool is_operator_new(const char *symbol)
{
	/* These are the manglings of what may follow the size. The placement forms allocate nothing, or are
	 * the program's own. */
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

	if (function->kind == FRAME_REGION || function->kind == FRAME_SCRIPT ||
	    function->kind == FRAME_PYTHON)
		return ROLE_PLAIN;
	if (strstr(base, "libigprof.") || strstr(base, "IgProf.") || strstr(base, "IgHook."))
		return ROLE_PROFILER;
	for (size_t i = 0; i < LENGTH(allocators); i++)
		if ((allocators[i].in_igprof || !igprof) && !strcmp(function->symbol, allocators[i].symbol))
			return ROLE_ALLOCATOR;
	return is_operator_new(function->symbol) ? ROLE_ALLOCATOR : ROLE_PLAIN;
}

static const struct object *object_of(const struct function_finder *finder, uint32_t object)
{
	return &finder->profile->objects.items[finder->options->igprof ? object : finder->originals[object]];
}

const char *frame_symbol(const struct frame *frame, const char *path, bool igprof, struct strings *strings)
{
	if (frame->name)
		return igprof || frame->kind != FRAME_NATIVE ? frame->name
							     : without_clone_suffix(frame->name, strings);
	if (!*path)
		return strings_format(strings, "@?0x%" PRIx64 "{<dynamically-generated>}",
				      frame->offset - (igprof ? 0 : frame->symoff));
	if (igprof)
		return strings_format(strings, "@{%s+%" PRIu64 "}", path_base(path), frame->offset);
	return strings_format(strings, "@{%s+0x%" PRIx64 "}", path_base(path), frame->offset - frame->symoff);
}

/* Returns, for free(), the scope of each object. Functions of one name in different objects stay apart. But a
 * baseline may have been built elsewhere, so the objects that only one side has all share the scope NULL. */
static const char **scopes_of_objects(const struct function_finder *finder)
{
	const struct profile *profile = finder->profile, *other = finder->other;
	const char **scopes = allocate(profile->objects.count, sizeof(*scopes));
	TABLE(const char *) shared = { 0 };
	uint32_t *others = other ? profile_originals(other) : NULL;

	for (uint32_t i = 0; other && i < other->objects.count; i++)
		table_intern(&shared, &other->objects.items[others[i]].path, sizeof(const char *));
	free(others);
	uint32_t shared_count = shared.count;
	for (uint32_t i = 0; !finder->options->igprof && i < profile->objects.count; i++) {
		const char *path = object_of(finder, i)->path;

		if (!other || table_intern(&shared, &path, sizeof(path)) < shared_count)
			scopes[i] = path;
	}
	table_free(&shared);
	return scopes;
}

/* Regions of one name are one function wherever they are opened, but each script has functions of its own. A
 * baseline's scripts may lie in another folder, so in a comparison only their base names count. A package of
 * Python's has many files, whose base names other packages have too, so it is known by its path within
 * site-packages. */
static const char *scope_of_named(const struct function_finder *finder, const struct frame *frame)
{
	const char *file = frame->kind >= FRAME_SCRIPT && frame->source ? frame->source : "";
	const char *in_package = frame->kind == FRAME_PYTHON ? strstr(file, "-packages/") : NULL;

	return strings_format(finder->view->strings, "%s:%s", frame_kind_names[frame->kind],
			      finder->other ? in_package ?: path_short(file) : file);
}

/* The file of one of Python's functions is its source. Code that has none is in <string>, <frozen os> or the
 * like, and reports take a name in such brackets for no file. */
static const char *python_file(const char *source, struct strings *strings)
{
	if (*source != '<' || !string_ends(source, ">"))
		return source;
	source += string_starts(source, "<frozen ") ? strlen("<frozen ") : 1;
	return strings_format(strings, "%.*s", (int)strlen(source) - 1, source);
}

/* Returns the index in view->inlined_places of the frame's place, which is 0 outside inlined code. */
static uint32_t inlined_index(const struct function_finder *finder, uint32_t frame)
{
	const struct frame *inlined = inlined_place_of(finder->profile, frame);
	struct inlined_place place = { 0 };

	if (inlined)
		place = (struct inlined_place){ inlined->name ?: "[inlined]", inlined->source,
						inlined->line };
	return table_intern(&finder->view->inlined_places, &place, sizeof(place));
}

uint32_t *functions_of_frames(struct view *view, const struct profile *profile, const struct profile *other,
			      const struct view_options *options)
{
	const struct function_finder finder = { view, profile, other, options, profile_originals(profile) };
	const char *generated = strings_intern(view->strings, "<dynamically generated>");

	const char **scopes = scopes_of_objects(&finder);
	uint32_t *functions = allocate(profile->frames.count, sizeof(uint32_t));
	for (uint32_t i = 1; i < profile->frames.count; i++) {
		const struct frame *frame =
			options->by_inlined ? profile_outer_frame(profile, i) : &profile->frames.items[i];
		struct function function = { .symbol = frame_symbol(frame,
								    object_of(&finder, frame->object)->path,
								    options->igprof, view->strings),
					     .scope = scopes[frame->object],
					     .file_scope = scopes[frame->object],
					     .inlined = options->by_inlined ? inlined_index(&finder, i) : 0,
					     .kind = frame->kind,
					     .jumper = frame->jumper,
					     .file = object_of(&finder, frame->object)->path };
		uint32_t known = view->functions.count;

		/* A function without a name is known by its offset, which means something only within one
		 * build. */
		if (!frame->name && !options->igprof)
			function.scope = object_identity(object_of(&finder, frame->object), view->strings)
						 ?: function.scope;
		if (frame_is_named(frame) && !options->igprof)
			function.scope = scope_of_named(&finder, frame);
		if (frame->kind == FRAME_PYTHON && frame->source && !options->igprof) {
			function.file = python_file(frame->source, view->strings);
			function.file_scope = function.scope;
		}
		if (!*function.file)
			function.file = frame->kind == FRAME_GENERATED || options->igprof
						? generated
						: view->functions.items[0].file;
		if (options->by_line || keys_need_lines(&options->keys)) {
			function.source = frame->source;
			function.line = frame->line;
		}
		functions[i] = view_function(view, &function);
		if (frame->alias && !frame->inline_parent)
			view->functions.items[functions[i]].alias = frame->alias;
		if (frame->program && !frame->inline_parent)
			view->functions.items[functions[i]].program = frame->program;
		if (functions[i] != known)
			continue;
		if (frame_is_overhead(frame) && !options->igprof && !options->keeps_overhead)
			view->functions.items[known].role = ROLE_PROFILER;
		else
			view->functions.items[known].role = role_of(&function, options->igprof);
	}
	free(scopes);
	free(finder.originals);
	return functions;
}
