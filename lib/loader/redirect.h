/* redirect.h - hooks that export nothing. The slots through which the host's objects call a function are
 * pointed at the hook, so dlsym() and weak references find what they would without the library. Not
 * signal-safe. */
#ifndef LIB_LOADER_REDIRECT_H
#define LIB_LOADER_REDIRECT_H

#include "lib/base/text.h"
#include "lib/loader/slots.h"

struct redirect {
	const char *name;
	void *hook; /* with NULL, a use of the function only draws a warning */
	/* redirect_add() sets these. `next` is the function that the hook must call, or NULL if that may yet
	 * come with a plugin; see plugins.h. The owner may then clear is_wanted. */
	void *next;
	bool is_wanted, comes_later;
	const _Atomic uintptr_t *witness; /* a changed slot, in an object that is never unloaded */
};

struct redirect_set {
	struct redirect *items;
	size_t count;
	/* The option that warnings are to name. With NULL there are none, and a plugin that does not call
	 * __gmon_start__ may go unnoticed. */
	const char *mode;
	/* The functions are libc's, and the host must never take a hook's address for theirs. A slot is then
	 * changed only if the object does nothing but call through it. */
	bool is_of_libc;
	/* Few objects call the functions, so the others' relocations are not read. A function that comes with
	 * a plugin is hooked only while no other object has it, and `next` is then set. */
	bool is_seldom_called;
	/* If set, a quick test that every name of the set passes. A large set needs one. */
	bool (*may_hold)(const char *name);
	/* If set, it tells the objects whose slots for a function are left alone. */
	bool (*spares)(const struct image *image, const struct redirect *item);

	/* redirect.c keeps the rest. */
	uint64_t letters[2]; /* a bit for each first and each second letter of the names */
	struct redirect_set *next;
	struct text_list unseen, unsure, unhooked, late;
};

/* Adds a set, before redirect_new_objects() is first called. `set` is kept. */
void redirect_add(struct redirect_set *set);

/* Notes that the calling thread is about to load a plugin. */
void redirect_note_load(void);

/* Changes the slots of the objects that are new since the last call. */
void redirect_new_objects(enum slots_occasion occasion);

/* Warns of the calls that the set's hooks are known to miss. Signal-safe. */
void redirect_review(const struct redirect_set *set);

#endif
