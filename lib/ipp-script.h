/* ipp-script.h - what the library offers to an interpreter's module: time by line of script.
 * The module, which reaches this through ipp.h's table, follows the interpreter's stack, and the library
 * keeps the clock and the tree. Any thread may call, and errno is kept. */
#ifndef LIB_IPP_SCRIPT_H
#define LIB_IPP_SCRIPT_H

#include <stddef.h>
#include <stdint.h>

/* Later versions only add members at the end. */
#define SCRIPT_INTERFACE_VERSION 1

enum script_move {
	SCRIPT_HIT = 1,     /* the innermost frame is being run anew */
	SCRIPT_UNKNOWN = 2, /* the time since the last move may not have been the script's: drop it */
};

struct ipp_script_interface {
	unsigned version;

	/* The id of a frame, for good; 0 without memory. It is slow, and copies the strings. `file` may be
	 * null. */
	uint32_t (*frame)(const char *function, const char *file, unsigned line);

	/* Likewise, for another line of the same function. */
	uint32_t (*frame_at)(uint32_t frame, unsigned line);

	uint64_t (*now)(void);

	/* Charges the calling thread's time up to `stopped`, from now(), to the stack of its last move, and
	 * from here on to this one, which is outermost first and may be empty. The module's own time falls
	 * between. */
	void (*move)(uint64_t stopped, const uint32_t *frames, size_t depth, unsigned flags);

	/* Said once for each format, which is known by its address, and kept for the dump. It may have one
	 * %s. */
	void (*warn)(const char *format, const char *argument);
};

#endif
