/* interpreter.h - finds CPython in the host, as the executable or as a library that may come and go. Only the
 * first interpreter that is loaded is followed. Not signal-safe. */
#ifndef LIB_PYTHON_INTERPRETER_H
#define LIB_PYTHON_INTERPRETER_H

#include "lib/loader/objects.h"
#include "lib/loader/slots.h"
#include "lib/python/layout.h"

#include <limits.h>

/* These functions only read memory or a pthread key, so a signal handler may call them. */
struct python_functions {
	uintptr_t (*state_of_this_thread)(void);
	int (*is_finalizing)(void);
	uintptr_t (*first_interpreter)(void), (*main_interpreter)(void), (*next_interpreter)(uintptr_t);
	uintptr_t (*first_state)(uintptr_t interpreter), (*next_state)(uintptr_t);
};

struct python {
	/* An interpreter is loaded and its frames can be read, so the members below are valid. */
	_Atomic bool is_on;
	_Atomic unsigned holds; /* while not 0 the interpreter may be unloaded, and must not be called */
	struct python_layout layout;
	struct python_functions call;
	struct image image;
	uintptr_t code_type, eval, collect; /* PyCode_Type, _PyEval_EvalFrameDefault() and PyGC_Collect() */
	bool is_alone;    /* the object is Python's own, and not a program that has it built in */
	bool was_running; /* it was found only after it had been initialised */

	/* These two are also valid for an interpreter whose frames cannot be read. */
	bool is_loaded;
	unsigned serial; /* rises with each interpreter that is found */

	/* The working folder when the interpreter was found. Relative file names start there. */
	char folder[PATH_MAX];
};

extern HIDDEN struct python python;

/* Looks through the objects that are new, unless the options forbid it. It warns of an interpreter that it
 * cannot read. */
void python_look_for_interpreter(enum slots_occasion occasion);

/* Returns the address of one of the interpreter's symbols, or NULL. */
void *python_symbol(const char *name);

/* Call these around dlclose(). If the first returns true, the caller must wait until no struct python_stack
 * is being read, and call the second afterwards. */
bool python_hold(void);
void python_release(void);

#endif
