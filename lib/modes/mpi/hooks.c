/* hooks.c - chooses the slots that --mpi takes. Both names of each function are hooked: C calls the plain
 * one, but Open MPI's Fortran bindings and MPICH's mpi_f08 go straight to the PMPI_ name. */
#include "lib/modes/mpi/hooks.h"

#include "lib/base/sys.h"
#include "lib/loader/plugins.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

#include <string.h>

struct redirect mpi_hooks[MPI_FIRST_HANDLER_ENTRY];

static bool has_library, has_unknown_library;
static long faults_of_earlier_children;

static bool is_mpi_name(const char *name)
{
	name += *name == 'P';
	return *name == 'M' && (text_starts_with(name, "MPI_") || text_starts_with(name, "MPIX_"));
}

static bool leads_to_mpi(const char *name, const void *unused)
{
	(void)unused;
	return text_starts_with(name, "PMPI_") || !strcmp(name, "dlsym");
}

/* An object other than MPI that defines one of its functions is either a tool, which passes the call on, or a
 * stub such as MUMPS's libmpiseq, whose handles would crash the real MPI. */
static bool passes_calls_on(uintptr_t function)
{
	struct image image;

	return plugins_find_image(function, &image) && dynamic_needs_any(&image, leads_to_mpi, NULL);
}

/* MPI's calls of itself are left alone, and so are those from Open MPI's components, such as ROMIO. */
static bool spares(const struct image *image, const struct redirect *item)
{
	static const void *last_object;
	static bool is_known;
	static uint32_t last_generation;
	const char *name = plugins_soname(image);

	if (image->segments != last_object || sites_generation != last_generation) {
		is_known = mpi_library_find();
		has_library |= is_known;
		has_unknown_library |= !is_known && plugins_look_up("PMPI_Init", 0);
	}
	last_object = image->segments;
	last_generation = sites_generation;
	return !is_known || image->segments == mpi.image.segments || text_starts_with(name, "mca_") ||
	       text_starts_with(name, "libmca_") ||
	       (mpi_hooks_is_tool((unsigned)(item - mpi_hooks)) && !passes_calls_on((uintptr_t)item->next));
}

static struct redirect_set set = { mpi_hooks, .mode = "--mpi", .is_seldom_called = true,
				   .may_hold = is_mpi_name, .spares = spares };

void mpi_hooks_start(void)
{
	faults_of_earlier_children = sys_children_usage().ru_minflt;
	set.count = 2 * (size_t)mpi_functions_start();
	for (size_t entry = 0; entry < set.count; entry++)
		mpi_hooks[entry] =
			(struct redirect){ mpi_functions[entry / 2].name.text - entry % 2,
					   .hook = (void *)(mpi_entries + entry * MPI_ENTRY_BYTES) };
	redirect_add(&set);
}

void mpi_hooks_review(bool has_calls)
{
	redirect_review(&set);
	if (has_calls || has_unknown_library || !process_is_main())
		return;
	/* It may be mpirun, or a script around the ranks. */
	if (sys_children_usage().ru_minflt != faults_of_earlier_children)
		return;
	log_warning(has_library ? "--mpi saw no call of MPI in %s"
				: "--mpi saw no call of MPI: %s is not linked with a shared MPI library, and "
				  "a static one or a stub cannot be seen",
		    text_base_name(process.argv0));
}
