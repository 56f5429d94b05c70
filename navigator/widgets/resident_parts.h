/* resident_parts.h - says what the peak of the resident size was made of. */
#ifndef NAVIGATOR_WIDGETS_RESIDENT_PARTS_H
#define NAVIGATOR_WIDGETS_RESIDENT_PARTS_H

#include "navigator/widgets/page.h"

/* Writes the parts in the process with the highest peak. It writes nothing if they are not known, or for a
 * range, since the peak is that of the whole run. */
void resident_parts_write(const struct page *page);

#endif
