/* ipp-script.h - lets an interpreter's module record time by line of script. The module finds this table in
 * the `script` member of struct ipp_interface. The module follows the interpreter's stack, and the library
 * keeps the clock and the call tree. Any thread may call, and errno is kept. */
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

	/* Returns the id of a frame, which stays valid for good, or 0 if there is no memory. It is slow, and
	 * copies the strings. `file` may be null. */
	uint32_t (*frame)(const char *function, const char *file, unsigned line);

	/* Returns the id of another line in the function of `frame`, as frame() would. */
	uint32_t (*frame_at)(uint32_t frame, unsigned line);

	uint64_t (*now)(void);

	/* Charges the calling thread's time up to `stopped`, a value of now(), to the stack of its last
	 * move(). The time after this call goes to `frames`, which are outermost first and may be none. The
	 * time between `stopped` and the return is the module's own, and is not charged. */
	void (*move)(uint64_t stopped, const uint32_t *frames, size_t depth, unsigned flags);

	/* Logs a warning and keeps it for the dump. Each format, which is known by its address, is logged
	 * only once. It may have one %s. */
	void (*warn)(const char *format, const char *argument);
};

#endif
