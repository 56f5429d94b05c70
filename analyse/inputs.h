/* inputs.h - reads files into a profile, one at a time, and names its frames. */
#ifndef ANALYSE_INPUTS_H
#define ANALYSE_INPUTS_H

#include "analyse/read/dump.h"
#include "analyse/symbols/resolve.h"

/* A path of "-" is standard input. Of several dumps of one process only the latest is read, with a warning.
 * On success *column is the counter that read->counter asks for. */
int inputs_load(struct profile *profile, const char *const *paths, uint32_t count,
		const struct read_options *read, const struct symbol_options *symbols, uint32_t *column,
		struct error *err);

/* Gives the column of a counter, or of the default for NULL. A failure names `inputs` and the counters there
 * are. */
int inputs_find_counter(const struct profile *profile, const char *inputs, const char *counter,
			uint32_t *column, struct error *err);

#endif
