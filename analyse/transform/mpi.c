#include "analyse/transform/mpi.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Returns what follows MPI_, PMPI_ or MPIX_ in either case, or NULL. */
static const char *after_prefix(const char *symbol)
{
	symbol += tolower((unsigned char)*symbol) == 'p';
	if (strncasecmp(symbol, "mpi", 3) != 0)
		return NULL;
	symbol += 3 + (tolower((unsigned char)symbol[3]) == 'x');
	return *symbol == '_' ? symbol + 1 : NULL;
}

bool mpi_names_call(const char *symbol)
{
	/* Open MPI's Fortran calls are aliases of ompi_NAME_f. */
	return after_prefix(symbol) || (string_starts(symbol, "ompi_") && string_ends(symbol, "_f"));
}

/* Whether the symbol is one that the MPI standard reserves, which finds a statically linked MPI library. Only
 * C's spelling counts: Fortran programs have routines of their own such as mpi_setup, and the library's
 * Fortran calls go through C. */
static bool is_reserved(const char *symbol)
{
	const char *rest = symbol ? after_prefix(symbol) : NULL;

	return rest && isupper((unsigned char)*symbol) && isupper((unsigned char)rest[0]) &&
	       islower((unsigned char)rest[1]);
}

static bool is_library(const char *path)
{
	static const char *const own[] = { "libmpi.",     "libmpi_",  "libmpich",       "libmpifort",
					   "libmpicxx",   "libmpi++", "libmpl.",        "libopen-pal",
					   "libopen-rte", "libpmix.", "libmca_common_", "mca_",
					   NULL };

	return string_starts_any(path_base(path), own);
}

bool mpi_has_function(const char *symbol, const char *path)
{
	return is_reserved(symbol) || (path && is_library(path));
}

/* Returns, for free(), whether each object is part of MPI. Names do not suffice, since an MPI call that ends
 * in a jump leaves only the library's inner functions in the stack. Transports such as UCX start threads of
 * their own, but programs without MPI use them too, so they count only if an MPI library is there. */
static bool *mark_objects(const struct profile *profile)
{
	static const char *const transports[] = { "libucs.",    "libuct.",  "libucp.",
						  "libfabric.", "libpsm2.", NULL };
	bool *marks = allocate(profile->objects.count, sizeof(*marks)), has_mpi = false;

	for (uint32_t i = 1; i < profile->objects.count; i++) {
		marks[i] = is_library(profile->objects.items[i].path);
		has_mpi |= marks[i];
	}
	for (uint32_t i = 1; has_mpi && i < profile->objects.count; i++)
		marks[i] |= string_starts_any(path_base(profile->objects.items[i].path), transports);
	return marks;
}

bool *mpi_mark_nodes(const struct profile *profile)
{
	const struct node *nodes = profile->tree.nodes.items;
	bool *objects = mark_objects(profile);
	bool *frames = allocate(profile->frames.count, sizeof(*frames));
	bool *marks = allocate(profile->tree.nodes.count, sizeof(*marks));

	for (uint32_t i = 1; i < profile->frames.count; i++) {
		const struct frame *frame = profile_outer_frame(profile, i);

		frames[i] =
			objects[frame->object] || (frame->kind == FRAME_NATIVE && is_reserved(frame->name));
	}
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++)
		marks[node] = marks[nodes[node].parent] || frames[nodes[node].key];
	free(objects);
	free(frames);
	return marks;
}

bool *mpi_mark_helpers(const struct profile *profile)
{
	static const char *const starters[] = { "libc.so", "libc-2.", "libpthread", NULL };
	enum thread_kind { STARTING, HELPER, PROGRAM };
	const struct node *nodes = profile->tree.nodes.items;
	bool *objects = mark_objects(profile), *marks = allocate(profile->labels.count, sizeof(*marks));
	unsigned char *kinds = allocate(profile->tree.nodes.count, sizeof(*kinds));

	for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
		uint32_t parent = nodes[node].parent, object = profile->frames.items[nodes[node].key].object;

		kinds[node] = kinds[parent];
		if (kinds[parent] == STARTING &&
		    !(object && string_starts_any(path_base(profile->objects.items[object].path), starters)))
			kinds[node] = parent && objects[object] ? HELPER : PROGRAM;
	}
	for (uint32_t i = 0; i < profile->places.count; i++)
		marks[profile->places.items[i].labels] |= kinds[profile->places.items[i].node] == HELPER;
	free(objects);
	free(kinds);
	return marks;
}
