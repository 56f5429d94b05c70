/* resident_lines.h - the lines of --summary on the resident size. */
#ifndef ANALYSE_REPORT_TERMINAL_RESIDENT_LINES_H
#define ANALYSE_REPORT_TERMINAL_RESIDENT_LINES_H

#include "analyse/report/terminal/screen.h"

/* Writes nothing if the inputs give no size. The first line has a label, and all are indented so far. */
void resident_lines_put(const struct profile *profile, const struct screen *screen, int indent);

#endif
