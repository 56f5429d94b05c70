/* merged_ranks.h - the flat profiles that a merged dump keeps of ranks whose trees were summed. */
#ifndef ANALYSE_REPORT_EXPORT_MERGED_RANKS_H
#define ANALYSE_REPORT_EXPORT_MERGED_RANKS_H

#include "analyse/model/profile.h"
#include "analyse/report/export/dump_text.h"

/* Writes the column's rank-costs facts. `frames` lists the frames that the dump describes, in the order of
 * their index. */
int merged_ranks_put(struct dump_text *dump, const struct profile *profile, const struct column *column,
		     const uint32_t *frames, uint32_t frame_count, struct error *err);

#endif
