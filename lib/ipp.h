/* ipp.h - lets a program steer its own profile. See ipp(3).
 *
 * There is nothing to link. When the program does not run under ipp, these functions do nothing.
 *
 * SPDX-License-Identifier: MIT
 *
 * Copyright (c) the ipp authors
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
 * associated documentation files (the "Software"), to deal in the Software without restriction, including
 * without limitation the rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
 * copies of the Software, and to permit persons to whom the Software is furnished to do so, subject to the
 * following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all copies or substantial
 * portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT
 * LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO
 * EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER
 * IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE
 * USE OR OTHER DEALINGS IN THE SOFTWARE.
 */
#ifndef IPP_H
#define IPP_H

#include <errno.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add members at the end. */
#define IPP_INTERFACE_VERSION 1

struct ipp_interface {
	unsigned version;
	void (*start)(void);
	void (*stop)(void);
	void (*reset)(void);
	int (*dump)(const char *to);
};

/* The library answers this name of confstr(), which libc refuses, with the address of its table. A weak
 * reference would be null in a program that is not position-independent, and dlsym() can need -ldl. */
#define IPP_CONFSTR_NAME 0x69707000
extern size_t ipp_confstr_(int name, char *buffer, size_t size) __asm__("confstr");

/* Returns NULL when the program is not being profiled. */
static __inline__ const struct ipp_interface *ipp_find_interface(void)
{
	const struct ipp_interface *table = NULL;
#ifndef IPP_DISABLE
	int saved_errno = errno;

	ipp_confstr_(IPP_CONFSTR_NAME, (char *)&table, sizeof(void *));
	errno = saved_errno;
#endif
	return table;
}

/* Resumes recording in all threads. */
static __inline__ void ipp_start(void)
{
	const struct ipp_interface *table = ipp_find_interface();

	if (table)
		table->start();
}

/* Pauses recording in all threads. Blocks that were recorded are still followed to their release. */
static __inline__ void ipp_stop(void)
{
	const struct ipp_interface *table = ipp_find_interface();

	if (table)
		table->stop();
}

/* Forgets everything that has been recorded. */
static __inline__ void ipp_reset(void)
{
	const struct ipp_interface *table = ipp_find_interface();

	if (table)
		table->reset();
}

/* Writes the profile so far to a file, to "|command", or for NULL to the next numbered snapshot.
 * Returns -1 if writing failed, and otherwise 0. */
static __inline__ int ipp_dump(const char *to)
{
	const struct ipp_interface *table = ipp_find_interface();

	return table ? table->dump(to) : 0;
}

#ifdef __cplusplus
}
#endif

#endif
