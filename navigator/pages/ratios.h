/* ratios.h - the part of the page of ratios that the page of a function shows too. */
#ifndef NAVIGATOR_PAGES_RATIOS_H
#define NAVIGATOR_PAGES_RATIOS_H

#include "navigator/widgets/page.h"

/* Writes the ratios of the page's function, if the run has any. */
page_fn ratios_write_function;

#endif
