/* interface.h - the members of ipp.h's table that concern regions; that header says what they do.
 * Any thread may call, from a signal handler too, and also when regions are not being recorded. */
#ifndef LIB_MODES_REGIONS_INTERFACE_H
#define LIB_MODES_REGIONS_INTERFACE_H

#include "lib/base/base.h"

struct ipp_region;

int regions_attach(void);
uint64_t regions_enter(const char *name, const char *groups, const char *file, unsigned line,
		       const char *function);
uint64_t regions_begin(const char *name, const char *groups, const char *file, unsigned line);
uint32_t regions_define(const char *name, const char *groups, const char *file, unsigned line);
uint64_t regions_begin_defined(uint32_t site, int is_hit);
void regions_leave(uint64_t ticket);
void regions_end(const char *function);
int regions_find(const char *name, struct ipp_region *region);
size_t regions_report(int kind, const char *root, double min_percent, char *buffer, size_t size);

#endif
