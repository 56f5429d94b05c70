/* start_files.c - finds the start files' functions from an object's DT_INIT, DT_FINI, .init_array and
 * .fini_array. */
#include "lib/unwind/start_files.h"

#include "lib/loader/dynamic.h"

/* The sizes are those of gcc and glibc for x86-64. crtbegin.o holds deregister_tm_clones(),
 * register_tm_clones(), __do_global_dtors_aux() and frame_dummy(), in that order. The last two are listed in
 * .fini_array and .init_array. */
enum {
	INIT_BYTES = 27,
	FINI_BYTES = 13,
	BYTES_BEFORE_DTORS = 0x70,
	MAX_DTORS_BYTES = 0x80,
	FRAME_DUMMY_BYTES = 5
};

struct function_array {
	const uintptr_t *functions;
	size_t count;
};

static struct function_array read_array(const struct image *image, long tag, long size_tag)
{
	uintptr_t address = dynamic_address(image, tag);
	size_t bytes = dynamic_value(image, size_tag);
	size_t count = bytes <= image_readable(image, address) ? bytes / sizeof(uintptr_t) : 0;

	return (struct function_array){ (const uintptr_t *)address, count };
}

static bool is_in_crtbegin(const struct image *image, uintptr_t address)
{
	struct function_array finis = read_array(image, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
	struct function_array inits = read_array(image, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);

	for (size_t i = 0; i < finis.count; i++) {
		uintptr_t dtors = finis.functions[i];

		for (size_t j = 0; address >= dtors - BYTES_BEFORE_DTORS && j < inits.count; j++)
			if (inits.functions[j] - dtors <= MAX_DTORS_BYTES &&
			    address < inits.functions[j] + FRAME_DUMMY_BYTES)
				return true;
	}
	return false;
}

bool start_files_cover(const struct image *image, uintptr_t address)
{
	return address - dynamic_address(image, DT_INIT) < INIT_BYTES ||
	       address - dynamic_address(image, DT_FINI) < FINI_BYTES || is_in_crtbegin(image, address);
}
