/* function_name.h - writes a function's name so that it stays readable at any length. */
#ifndef NAVIGATOR_WIDGETS_FUNCTION_NAME_H
#define NAVIGATOR_WIDGETS_FUNCTION_NAME_H

#include "analyse/base/strings.h"
#include "navigator/base/html.h"

/* The text written is always the whole name. Its lists of arguments are in <i>, and what a long name can
 * do without is in <span class="fold">, for the style sheet to hide.
 * The first occurrence of `search`, ignoring ASCII case, is marked; "" marks nothing. */
void function_name_write(struct html *out, const char *name, const char *search);

/* Returns, interned, what a reader sees of the name, with a newline in place of each folded part. */
const char *function_name_folded(const char *name, struct strings *strings);

#endif
