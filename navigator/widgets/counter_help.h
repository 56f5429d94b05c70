/* counter_help.h - what the counters measure, in a few words. */
#ifndef NAVIGATOR_WIDGETS_COUNTER_HELP_H
#define NAVIGATOR_WIDGETS_COUNTER_HELP_H

/* Returns "" for a counter that is not known, or whose name says it. */
const char *counter_help(const char *counter);

#endif
