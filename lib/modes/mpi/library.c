/* library.c - tells the ABI of an MPI library by the names that it defines, without running any of its code.
 */
#include "lib/modes/mpi/library.h"

#include "lib/loader/plugins.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"

#include <string.h>

struct mpi_library mpi;

/* An executable that names one of Open MPI's objects has a copy of it, which the library then uses too. */
static mpi_handle predefined(const struct link_map *library, const char *name)
{
	return (mpi_handle)(lookup_first(name).address ?: lookup_in(library, name).address);
}

static bool is_open_mpi(const struct link_map *library, struct mpi_abi *abi)
{
	*abi = (struct mpi_abi){ .handle_bytes = sizeof(void *),
				 .status_bytes = 24,
				 .proc_null = -2,
				 .root = -4,
				 .cart = 1,
				 .in_place = 1,
				 .world = predefined(library, "ompi_mpi_comm_world"),
				 .null_comm = predefined(library, "ompi_mpi_comm_null"),
				 .byte = predefined(library, "ompi_mpi_byte"),
				 .no_op = predefined(library, "ompi_mpi_op_no_op") };
	return lookup_in(library, "ompi_mpi_comm_world").object && abi->null_comm && abi->byte && abi->no_op;
}

/* The libraries that share MPICH's ABI have all agreed on the version 12, and mpi.h makes MPI_DUP_FN a name
 * for MPIR_Dup_fn. The name alone would also fit MPICH's library for the standard ABI of MPI 5. */
static bool is_mpich(const struct link_map *library, const char *name, struct mpi_abi *abi)
{
	*abi = (struct mpi_abi){ .handle_bytes = sizeof(int),
				 .status_bytes = 20,
				 .source_index = 2,
				 .proc_null = -1,
				 .root = -3,
				 .cart = 2,
				 .in_place = UINTPTR_MAX,
				 .status_ignore = 1,
				 .world = 0x44000000,
				 .null_comm = 0x04000000,
				 .byte = 0x4c00010d,
				 .no_op = 0x5800000e };
	return text_ends_with(name, ".so.12") && lookup_in(library, "MPIR_Dup_fn").object;
}

static bool find_queries(const struct link_map *library, struct mpi_library *found)
{
#define AND_FIND(name, ...) &&(found->name = lookup_in(library, "PMPI_" #name).address)
	return true MPI_QUERIES(AND_FIND);
}

bool mpi_library_find(void)
{
	struct mpi_library found = { 0 };

	if (!plugins_find_image((uintptr_t)plugins_look_up_only("PMPI_Init", NULL), &found.image)) {
		if (plugins_look_up("PMPI_Init", 0))
			log_warning("--mpi lacks calls, since the program has loaded several MPI libraries");
		return false;
	}

	const struct link_map library = lookup_object_of(&found.image);
	const char *name = plugins_soname(&found.image);

	if (strstr(name, "abi") ||
	    !(is_open_mpi(&library, &found.abi) || is_mpich(&library, name, &found.abi)) ||
	    !find_queries(&library, &found)) {
		log_warning("--mpi leaves %s alone and records nothing, since it has neither Open MPI's ABI "
			    "nor MPICH's",
			    *name ? name : "the program's MPI");
		return false;
	}

	const ElfW(Phdr) *code = image_segment(&found.image, PT_LOAD, 0, (uintptr_t)found.Initialized);

	found.code = (struct address_range){ found.image.bias + code->p_vaddr, code->p_memsz };
	if (found.Initialized != mpi.Initialized || found.image.segments != mpi.image.segments)
		mpi = found;
	return true;
}
