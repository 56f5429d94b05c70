/* checkpoint_age.h - says that a job did not end, and how old its checkpoints are. */
#ifndef ANALYSE_MODEL_CHECKPOINT_AGE_H
#define ANALYSE_MODEL_CHECKPOINT_AGE_H

#include "analyse/base/strings.h"
#include "analyse/model/records.h"

bool process_is_checkpoint(const struct process *process);

/* Returns an interned sentence, or NULL if none of the processes is described by a checkpoint. `now_ns` is
 * the present time since 1970. If it is ABSENT, as it should be for a text that will be kept, the sentence
 * gives the date and not the age. The texts of the processes must be interned. */
const char *checkpoint_age_sentence(const struct process *processes, uint32_t count, int64_t now_ns,
				    struct strings *strings);

#endif
