/* costless.h - the page of a function that the profile has, but that has no cost in the page's counter or in
 * its part of the run. */
#ifndef NAVIGATOR_PAGES_COSTLESS_H
#define NAVIGATOR_PAGES_COSTLESS_H

#include "navigator/widgets/page.h"

/* Stands in for any page whose parameter `name` is not in its slice. It refuses a name that neither the run
 * nor the baseline has. */
page_fn costless_write;

/* Clears page->function if it is only a namesake of the function that the parameter `in` asks for, and the
 * profile has that one too. */
page_fn costless_reject_namesake;

#endif
