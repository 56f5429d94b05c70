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

/* Open MPI and PMIx keep their components, mca_*.so, in a folder of their own. */
static bool is_component(const char *path)
{
	static const char *const folders[] = { "/openmpi", "/pmix", "/spectrum_mpi", NULL };
	const char *base = path_base(path),
		   *folder = base > path ? memrchr(path, '/', (size_t)(base - 1 - path)) : NULL;

	return string_starts(base, "mca_") && folder && string_starts_any(folder, folders);
}

/* Programs have libraries of their own with names such as libmpi_utils.so, so libmpi_ alone says nothing.
 * These are the names of Open MPI, MPICH, and Cray's, IBM's and Intel's MPI. Python's wheels add a dash and a
 * hash. */
static bool is_library(const char *path)
{
	static const char *const whole[] = { "libmpi",        "libmpi_mpifh", "libmpi_cxx",  "libmpi_java",
					     "libmpi_f77",    "libmpi_f90",   "libmpi_abi",  "libmpi_mt",
					     "libmpi_dbg",    "libmpi_ilp64", "libmpi_cray", "libmpi_intel",
					     "libmpi_nvidia", "libmpi_aocc",  "libmpi_amd",  "libmpi_gnu",
					     "libmpich",      "libmpichfort", "libmpichcxx", "libmpichf90",
					     "libmpifort",    "libmpicxx",    "libmpi++",    "libmpl",
					     "libopen-pal",   "libopen-rte",  "libpmix" };
	static const char *const beginnings[] = { "libmpi_usempi",  "libmpi_ibm", "libmpi_gnu_",
						  "libmpi_gtl_",    "libmpich_",  "libmpifort_",
						  "libmca_common_", NULL };
	const char *base = path_base(path);

	for (size_t i = 0; i < LENGTH(whole); i++)
		if (string_starts(base, whole[i]) && strspn(base + strlen(whole[i]), ".-"))
			return true;
	return string_starts_any(base, beginnings) || is_component(path);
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

/* A thread is MPI's own if its first function outside libc is. */
enum mpi_part *mpi_classify_nodes(const struct profile *profile)
{
	static const char *const starters[] = { "libc.so", "libc-2.", "libpthread", NULL };
	const struct node *nodes = profile->tree.nodes.items;
	bool *objects = mark_objects(profile), *frames = allocate(profile->frames.count, sizeof(*frames));
	bool *has_started = allocate(profile->tree.nodes.count, sizeof(*has_started));
	enum mpi_part *parts = allocate(profile->tree.nodes.count, sizeof(*parts));

	for (uint32_t i = 1; i < profile->frames.count; i++) {
		const struct frame *frame = profile_outer_frame(profile, i);

		frames[i] =
			objects[frame->object] || (frame->kind == FRAME_NATIVE && is_reserved(frame->name));
	}
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
		const uint32_t parent = nodes[node].parent,
			       object = profile->frames.items[nodes[node].key].object;

		has_started[node] =
			has_started[parent] || !object ||
			!string_starts_any(path_base(profile->objects.items[object].path), starters);
		parts[node] = parts[parent];
		if (!parts[node] && frames[nodes[node].key])
			parts[node] = parent && !has_started[parent] && objects[object] ? MPI_PART_HELPER
											: MPI_PART_CALL;
	}
	free(objects);
	free(frames);
	free(has_started);
	return parts;
}

bool *mpi_mark_nodes(const struct profile *profile)
{
	enum mpi_part *parts = mpi_classify_nodes(profile);
	bool *marks = allocate(profile->tree.nodes.count, sizeof(*marks));

	for (uint32_t node = 1; node < profile->tree.nodes.count; node++)
		marks[node] = parts[node] == MPI_PART_CALL;
	free(parts);
	return marks;
}

bool *mpi_mark_helpers(const struct profile *profile)
{
	enum mpi_part *parts = mpi_classify_nodes(profile);
	bool *marks = allocate(profile->labels.count, sizeof(*marks));

	for (uint32_t i = 0; i < profile->places.count; i++)
		marks[profile->places.items[i].labels] |=
			parts[profile->places.items[i].node] == MPI_PART_HELPER;
	free(parts);
	return marks;
}
