#include "analyse/transform/spending.h"

#include <string.h>
#include <strings.h>

#include "analyse/model/overhead.h"
#include "analyse/transform/mpi.h"

/* glibc has many names for one function, such as __libc_pread64 and __pread_chk. Returns whether the symbol
 * stands for one of the plain names, which have a blank before and after each. */
static bool is_among(const char *symbol, const char *names)
{
	static const char *const prefixes[] = { "_", "GI_", "libc_", "IO_", "new_", "isoc99_", "isoc23_" };
	static const char *const suffixes[] = { "@", "64", "_chk", "_nocancel", "_unlocked", "_2" };
	char wanted[40];

	for (size_t i = 0; i < LENGTH(prefixes);) {
		const bool has_prefix = string_starts(symbol, prefixes[i]);

		symbol += has_prefix ? strlen(prefixes[i]) : 0;
		i = has_prefix ? 0 : i + 1;
	}

	size_t length = strlen(symbol);

	for (size_t i = 0; i < LENGTH(suffixes); i++) {
		const char *suffix = strstr(symbol, suffixes[i]);

		if (suffix && (size_t)(suffix - symbol) < length)
			length = (size_t)(suffix - symbol);
	}
	return length + 3 <= sizeof(wanted) &&
	       snprintf(wanted, sizeof(wanted), " %.*s ", (int)length, symbol) && strstr(names, wanted);
}

/* vfprintf() is not among the first, since snprintf() calls it. A condition variable is no lock: idle threads
 * wait on those. */
static enum spending of_libc(const char *symbol)
{
	static const char io[] = " read write pread pwrite readv writev preadv pwritev preadv2 pwritev2 open "
				 "openat creat close lseek fsync "
				 "fdatasync sync syncfs sync_file_range msync sendfile copy_file_range "
				 "splice stat fstat lstat fstatat statx "
				 "xstat fxstat lxstat access unlink rename mkdir ftruncate fallocate "
				 "posix_fallocate getdents opendir readdir "
				 "fopen fclose fflush fread fwrite fseek fseeko fprintf printf fputs puts "
				 "fputc putc putchar fgets fgetc getc "
				 "getline getdelim fscanf scanf overflow uflow ";
	static const char locks[] = " pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock "
				    "pthread_mutex_unlock pthread_rwlock_rdlock "
				    "pthread_rwlock_wrlock pthread_spin_lock mtx_lock lll_lock_wait "
				    "lll_lock_wait_private flock lockf ";

	return is_among(symbol, io) ? SPENT_IN_IO : is_among(symbol, locks) ? SPENT_AT_LOCK : SPENT_COMPUTING;
}

static enum spending of_marker(const struct frame *frame)
{
	static const struct {
		const char *name;
		enum spending spending;
	} markers[] = {
		{ MARKER_OPENMP_BARRIER, SPENT_AT_BARRIER }, { MARKER_OPENMP_CRITICAL, SPENT_AT_CRITICAL },
		{ MARKER_OPENMP_IDLE, SPENT_IDLE },          { "[waiting for the GIL]", SPENT_AT_LOCK },
		{ "[waiting for a CPU]", SPENT_QUEUED },     { MARKER_OVERHEAD, SPENT_BY_PROFILER }
	};

	for (size_t i = 0; i < LENGTH(markers); i++)
		if (!strcmp(frame->name, markers[i].name))
			return markers[i].spending;
	return SPENT_COMPUTING;
}

static bool starts_or_ends_mpi(const char *symbol)
{
	const char *name = mpi_names_call(symbol) ? strchr(symbol, '_') + 1 : "";

	return (!strncasecmp(name, "init", 4) && strncasecmp(name, "initialized", 11) != 0) ||
	       (!strncasecmp(name, "finalize", 8) && strncasecmp(name, "finalized", 9) != 0) ||
	       string_starts(symbol, "ompi_mpi_init") || string_starts(symbol, "ompi_mpi_finalize");
}

static enum spending of_frame(const struct profile *profile, const struct frame *frame)
{
	static const char *const libc[] = { "libc.so", "libc-2.", "libpthread", NULL };
	static const char *const operators[] = { "_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", NULL };

	if (!frame->name)
		return SPENT_COMPUTING;
	if (frame->name[0] == '[' && !frame->object)
		return of_marker(frame);
	if (starts_or_ends_mpi(frame->name))
		return SPENT_STARTING_MPI;
	if (frame->kind == FRAME_NATIVE &&
	    (string_starts_any(frame->name, operators) ||
	     is_among(frame->name,
		      " malloc calloc realloc free cfree memalign posix_memalign aligned_alloc ")))
		return SPENT_ALLOCATING;
	return frame->object && string_starts_any(path_base(profile->objects.items[frame->object].path), libc)
		       ? of_libc(frame->name)
		       : SPENT_COMPUTING;
}

/* The outermost frame that says anything decides, so a lock inside malloc() is the allocator's. */
static enum spending of_node(enum spending above, enum spending own, enum mpi_part part)
{
	if (part == MPI_PART_HELPER)
		return SPENT_BY_HELPER;
	if (own == SPENT_BY_PROFILER)
		return own;
	if (part == MPI_PART_CALL)
		return above == SPENT_STARTING_MPI || own == SPENT_STARTING_MPI ? SPENT_STARTING_MPI
										: SPENT_IN_MPI;
	if (own == SPENT_QUEUED && above < SPENT_QUEUED)
		return own;
	return above != SPENT_COMPUTING || own == SPENT_STARTING_MPI ? above : own;
}

enum spending *spending_of_nodes(const struct profile *profile)
{
	const struct node *nodes = profile->tree.nodes.items;
	enum spending *frames = allocate(profile->frames.count, sizeof(*frames));
	enum spending *spendings = allocate(profile->tree.nodes.count, sizeof(*spendings));
	enum mpi_part *parts = mpi_classify_nodes(profile);

	for (uint32_t i = 1; i < profile->frames.count; i++)
		frames[i] = of_frame(profile, profile_outer_frame(profile, i));
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++)
		spendings[node] =
			of_node(spendings[nodes[node].parent], frames[nodes[node].key], parts[node]);
	free(frames);
	free(parts);
	return spendings;
}

enum spending spending_in_state(enum spending of_stack, const char *state)
{
	if (of_stack != SPENT_COMPUTING || !state)
		return of_stack;
	return !strcmp(state, "waiting")  ? SPENT_WAITING
	       : !strcmp(state, "kernel") ? SPENT_IN_KERNEL
					  : of_stack;
}

enum cost_part *spending_cost_parts(const struct profile *profile, const struct counter *counter)
{
	const struct node *nodes = profile->tree.nodes.items;
	const bool is_time = counter->unit == UNIT_NANOSECONDS;
	enum mpi_part *in_mpi = mpi_classify_nodes(profile);
	enum cost_part *parts = allocate(profile->tree.nodes.count, sizeof(*parts));
	bool *is_wait = allocate(profile->frames.count, sizeof(*is_wait));

	for (uint32_t i = 1; is_time && i < profile->frames.count; i++)
		is_wait[i] = profile->frames.items[i].name &&
			     spending_is_openmp_wait(of_marker(&profile->frames.items[i]));
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
		if (in_mpi[node])
			parts[node] = in_mpi[node] == MPI_PART_HELPER && is_time ? COST_IDLE : COST_IN_MPI;
		else
			parts[node] = is_wait[nodes[node].key] ? COST_IDLE : parts[nodes[node].parent];
	}
	free(in_mpi);
	free(is_wait);
	return parts;
}
