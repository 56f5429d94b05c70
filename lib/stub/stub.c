/* stub.c - libipp-stub: the functions of ipp.h, for languages that cannot include it. See ipp(3).
 *
 * SPDX-License-Identifier: MIT; the text is in ipp.h. */
#define IPP_API_ __attribute__((visibility("default")))

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* the callers are not C */
#include "lib/ipp.h"

#include <string.h>

enum { MAX_TEXT = 1024 }; /* one byte more than the library keeps, so that it can warn of a cut name */

/* Copies a Fortran string to `buffer` as a C string, without its trailing blanks. */
static const char *terminated(char buffer[MAX_TEXT + 1], const char *text, size_t length)
{
	while (length && text[length - 1] == ' ')
		length--;
	length = length < MAX_TEXT ? length : MAX_TEXT;
	memcpy(buffer, text, length);
	buffer[length] = '\0';
	return buffer;
}

/* ipp_region_begin() for strings that have a length and may be padded with blanks. ipp.f90 calls it. */
IPP_API_ void ipp_region_begin_n(const char *name, size_t name_length, const char *groups,
				 size_t groups_length)
{
	char name_buffer[MAX_TEXT + 1], groups_buffer[MAX_TEXT + 1];

	if (ipp_recorder_())
		ipp_region_begin(terminated(name_buffer, name, name_length),
				 groups_length ? terminated(groups_buffer, groups, groups_length) : NULL);
}

/* Fortran code that does not use the module calls these. The compiler passes the strings' lengths after the
 * other arguments, as int or as size_t, and reading them as unsigned suits both. */
IPP_API_ void ipp_region_begin_(const char *name, unsigned length)
{
	ipp_region_begin_n(name, length, NULL, 0);
}

IPP_API_ void ipp_region_begin_group_(const char *name, const char *groups, unsigned name_length,
				      unsigned groups_length)
{
	ipp_region_begin_n(name, name_length, groups, groups_length);
}

IPP_API_ void ipp_region_end_(void)
{
	ipp_region_end();
}
