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

int start_files_arm_frame(const struct image *image, uintptr_t address)
{
	/* Each function is a nop, then pushes fp and the return address, and pops them just before it
	 * returns. */
	enum { INSTRUCTION = 4, CALL_AT = 3, LONGEST = 7, WEAK_CALLER_BYTES = 20, CALL_OPCODE = 0x25 };
	const uint32_t push = 0xa9bf7bfd, pop = 0xa8c17bfd;
	const uint32_t *init = (const uint32_t *)dynamic_address(image, DT_INIT), *at = init;
	int bytes = 0;

	if (init && init[1] == push && init[CALL_AT] >> 26 == CALL_OPCODE &&
	    address - (uintptr_t)(init + CALL_AT + ((int32_t)(init[CALL_AT] << 6) >> 6)) < WEAK_CALLER_BYTES)
		return 0;
	if (address - (uintptr_t)at >= sizeof(uint32_t[LONGEST]))
		at = (const uint32_t *)dynamic_address(image, DT_FINI);
	if (!at || address - (uintptr_t)at >= sizeof(uint32_t[LONGEST]) || at[1] != push)
		return -1;
	for (; (uintptr_t)at + INSTRUCTION <= address; at++)
		bytes = *at == push ? 16 : *at == pop ? 0 : bytes;
	return bytes;
}
