/* overhead_note.h - states apart the cost of ipp's own hooks, which a report leaves out of its rows. */
#ifndef ANALYSE_REPORT_OVERHEAD_NOTE_H
#define ANALYSE_REPORT_OVERHEAD_NOTE_H

#include "analyse/model/notes.h"

/* Adds a note for each counter in the scope that has such a cost. The arguments are as for notes_collect().
 */
void overhead_note_add(struct notes *notes, const struct profile *profile, uint32_t column,
		       enum notes_scope scope, const char *prefix);

#endif
