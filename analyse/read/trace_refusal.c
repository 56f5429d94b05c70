/* trace_refusal.c - recognises a trace that was given in place of a profile, to say what reads it. */
#include <string.h>

#include "analyse/read/common/input_format.h"

static bool recognises(const struct input_start *start)
{
	return start->size >= strlen(TRACE_MAGIC) && !memcmp(start->bytes, TRACE_MAGIC, strlen(TRACE_MAGIC));
}

static int refuse(struct input *input, struct error *err)
{
	(void)input;
	return error_set(err,
			 "is a trace, which only --trace json or --trace otf2 reads; for reports name the "
			 "dump beside it");
}

const struct input_format trace_input_format = { .name = "a trace",
						 .recognises = recognises,
						 .read = refuse };
