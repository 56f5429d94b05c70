/* layout.h - where a build of CPython keeps what its stacks are made of. All offsets are in bytes. One build
 * of ipp serves every release without its headers, so what the interpreter tells of itself is taken from
 * there, and the rest from a table. */
#ifndef LIB_PYTHON_LAYOUT_H
#define LIB_PYTHON_LAYOUT_H

#include "lib/base/base.h"

/* Each call of the C function that evaluates frames runs one or more of Python's. From 3.10 on it keeps a
 * record on the C stack, its "anchor", whose address tells which native frame runs them. */
enum python_anchors {
	ANCHORS_NONE,         /* 3.8 and 3.9: one frame for each call, and no record */
	ANCHORS_ONE_BY_ONE,   /* 3.10: one frame for each record, which is called a cframe */
	ANCHORS_BY_CFRAME,    /* 3.11: each cframe points at the innermost of its frames */
	ANCHORS_IN_THE_CHAIN, /* from 3.12: the record is a placeholder among the frames */
};

enum python_line_format { LINES_3_8, LINES_3_10, LINES_3_11 };

struct python_layout {
	enum python_anchors anchors;
	enum python_line_format line_format;

	/* A thread's state. Either `top` or `cframe` may be 0, which means that it has no such member. */
	struct {
		uint32_t top, cframe, thread_id;
	} state;
	struct {
		uint32_t top, previous;
	} cframe;
	/* `position` is an int before 3.11, and then a pointer into the bytecode. */
	struct {
		uint32_t caller, code, position, owner, bytecode_copy;
	} frame;
	/* `bytecode` is 0 before 3.11. `bytecode_copies` is 0 unless each thread may have a copy. */
	struct {
		uint32_t name, file, first_line, lines, bytecode, bytecode_copies;
	} code;
	struct {
		uint32_t ascii_text, other_text, width_shift;
	} string;

	uint32_t header; /* by how much the header of every object is longer than usual, as without the GIL */
	bool has_qualified_names;
};

/* Offsets within an object, to which `header` must be added. */
enum {
	PYTHON_TYPE = 8,
	PYTHON_SIZE = 16,
	PYTHON_BYTES_DATA = 32,
	PYTHON_STRING_STATE = 32,
	PYTHON_TYPE_DEALLOC = 48,
};

/* Fills `layout` for release 3.`minor`, given the addresses of PyCode_Type and _PyRuntime. Returns NULL, or a
 * phrase that says why it cannot. The caller has opened the fault guard. */
const char *python_layout_find(struct python_layout *layout, unsigned minor, uintptr_t code_type,
			       uintptr_t runtime);

#endif
