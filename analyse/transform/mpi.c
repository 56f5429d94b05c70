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

/* Finds a library that is linked statically. Only C's spelling counts, since Fortran programs have routines
 * of their own such as mpi_setup, and the library's go through C. */
static bool is_reserved(const char *symbol)
{
	const char *rest = symbol ? after_prefix(symbol) : NULL;

	return rest && isupper((unsigned char)*symbol) && isupper((unsigned char)rest[0]) &&
	       islower((unsigned char)rest[1]);
}

/* A call that ends in a jump leaves only the library's inner parts in the stack. */
static bool is_mpi_library(const char *path)
{
	static const char *const starts[] = { "libmpi.",     "libmpi_",  "libmpich",       "libmpifort",
					      "libmpicxx",   "libmpi++", "libmpl.",        "libopen-pal",
					      "libopen-rte", "libpmix.", "libmca_common_", "mca_" };

	for (size_t i = 0; i < LENGTH(starts); i++)
		if (string_starts(path_base(path), starts[i]))
			return true;
	return false;
}

bool *mpi_mark_nodes(const struct profile *profile)
{
	const struct node *nodes = profile->tree.nodes.items;
	bool *objects = allocate(profile->objects.count, sizeof(*objects));
	bool *frames = allocate(profile->frames.count, sizeof(*frames));
	bool *marks = allocate(profile->tree.nodes.count, sizeof(*marks));

	for (uint32_t i = 1; i < profile->objects.count; i++)
		objects[i] = is_mpi_library(profile->objects.items[i].path);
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
