/* generated_names.h - names generated code from the perf map and the jitdump file that its compiler has
 * written. Those stay on the node, so the names go into the dump. Signal-safe. */
#ifndef LIB_DUMP_GENERATED_NAMES_H
#define LIB_DUMP_GENERATED_NAMES_H

/* Sets the names of the sites. The caller holds the dump lock, has called read_budget_begin(), and is free to
 * open files. */
void generated_names_read(void);

/* Writes a warning fact if that reading ran out of time. */
void generated_names_put_warning(void);

#endif
