/* stack_text.h - writes one whole stack as a debugger does. */
#ifndef ANALYSE_REPORT_TERMINAL_STACK_TEXT_H
#define ANALYSE_REPORT_TERMINAL_STACK_TEXT_H

#include <stdio.h>

#include "analyse/model/view.h"

/* Writes a line for each frame, the innermost first. `with_places` adds each frame's line or object. */
void stack_text_put(const struct view *view, uint32_t node, bool with_root, bool with_places, FILE *out);

#endif
