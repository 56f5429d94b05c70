/* stall.h - decides when to stop waiting for the pipe or the command that a dump goes to. The library waits
 * for as long as it takes, with all signals blocked, until someone asks the process to end. Signal-safe. */
#ifndef LIB_DUMP_STALL_H
#define LIB_DUMP_STALL_H

#include "lib/base/base.h"

/* How often a wait is to ask stall_is_too_long(). */
#define STALL_POLL_NS (50 * NS_PER_MS)

/* Called before each dump, to forget the signals that were pending during the last one. */
void stall_begin(void);

/* Notes that this signal is ending the process. After a crash nobody has asked for that, so the wait goes on.
 */
void stall_note_fatal_signal(int sig);

/* Looks for a pending signal such as SIGTERM. A process that waits for a child which shares its memory calls
 * this on the child's behalf. */
void stall_look_for_signals(void);

/* Whether to give up on a reader that has done nothing for this long. */
bool stall_is_too_long(uint64_t idle_ns);

#endif
