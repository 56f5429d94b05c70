/* ipp.h - lets a program mark regions and pools, and steer and query its own profile. See ipp(3).
 *
 * There is nothing to link. When the program does not run under ipp, all of this does nothing.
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
#include <stdint.h>

#if defined(__cplusplus) && defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wold-style-cast"
#pragma clang diagnostic ignored "-Wzero-as-null-pointer-constant"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The stub library makes these functions external. */
#ifndef IPP_API_
#define IPP_API_ static __inline__ __attribute__((__no_instrument_function__, __unused__))
#define IPP_FRAMELESS_ __attribute__((__always_inline__))
#else
#define IPP_FRAMELESS_
#endif

/* A region's sums over all threads and all its places in the tree. Times are in seconds. */
struct ipp_region {
	uint64_t hits;
	double self, total;
};

enum ipp_report_kind {
	IPP_REPORT_TREE,
	IPP_REPORT_SELF,
	IPP_REPORT_TOTAL,
	IPP_REPORT_HITS,
	IPP_REPORT_GROUPS
};

struct ipp_script_interface;

/* Later versions only add members at the end. */
#define IPP_INTERFACE_VERSION 2

struct ipp_interface {
	unsigned version;
	void (*start)(void);
	void (*stop)(void);
	void (*reset)(void);
	int (*dump)(const char *to);

	/* The macros use these two. enter() knows its strings by their addresses, so a program or library
	 * must call attach() each time it has been loaded. attach() returns whether regions are being
	 * recorded. */
	int (*attach)(void);
	uint64_t (*enter)(const char *name, const char *groups, const char *file, unsigned line,
			  const char *function);

	/* Enters a region whose strings are made at run time. All arguments but `name` may be null or 0. Like
	 * enter(), it returns a ticket for leave(), or 0. */
	uint64_t (*begin)(const char *name, const char *groups, const char *file, unsigned line);

	/* begin() in two steps. define() is slow, and its result stays valid for good. `is_hit` is 0 when a
	 * coroutine takes up its region again, which makes no new hit. Only leave() ends such a region, not
	 * end(). */
	uint32_t (*define)(const char *name, const char *groups, const char *file, unsigned line);
	uint64_t (*begin_defined)(uint32_t region, int is_hit);

	/* Ends the ticket's region and those inside it. It does nothing if that region has already ended. */
	void (*leave)(uint64_t ticket);

	/* Ends the innermost region, if that is from begin() or was entered with this `function`. */
	void (*end)(const char *function);

	int (*find)(const char *name, struct ipp_region *region);
	size_t (*report)(int kind, const char *root, double min_percent, char *buffer, size_t size);

	const struct ipp_script_interface *script; /* for interpreters' modules */

	/* From version 2. They are null unless the heap is being recorded. */
	void (*pool_alloc)(void *piece, size_t size);
	void (*pool_free)(void *piece);
};

/* The library answers confstr() for this name, which libc refuses, with the address of its table. The usual
 * ways would not do: a weak reference is null in a program that is not position-independent, and dlsym() can
 * need -ldl. */
#define IPP_CONFSTR_NAME 0x69707000
extern size_t ipp_confstr_(int name, char *buffer, size_t size) __asm__("confstr");

/* Returns NULL when the program is not being profiled. */
IPP_API_ const struct ipp_interface *ipp_find_interface(void)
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
IPP_API_ void ipp_start(void)
{
	const struct ipp_interface *table = ipp_find_interface();

	if (table)
		table->start();
}

/* Pauses recording in all threads. Blocks that were recorded are still followed to their release. */
IPP_API_ void ipp_stop(void)
{
	const struct ipp_interface *table = ipp_find_interface();

	if (table)
		table->stop();
}

/* Forgets everything that has been recorded. */
IPP_API_ void ipp_reset(void)
{
	const struct ipp_interface *table = ipp_find_interface();

	if (table)
		table->reset();
}

/* Writes the profile so far to a file, to "|command", or for NULL to the next numbered snapshot.
 * Returns -1 if writing failed, and otherwise 0. */
IPP_API_ int ipp_dump(const char *to)
{
	const struct ipp_interface *table = ipp_find_interface();

	return table ? table->dump(to) : 0;
}

IPP_API_ int ipp_is_present(void)
{
	return ipp_find_interface() != NULL;
}

/* Returns whether a region of this name has been entered. If not, *region is zero. */
IPP_API_ int ipp_region_find(const char *name, struct ipp_region *region)
{
	const struct ipp_interface *table = ipp_find_interface();

	region->hits = 0;
	region->self = region->total = 0;
	return table ? table->find(name, region) : 0;
}

/* Like snprintf(), returns the length of the whole text and stores what fits. `root` may be NULL. */
IPP_API_ size_t ipp_region_report(enum ipp_report_kind kind, const char *root, double min_percent,
				  char *buffer, size_t size)
{
	const struct ipp_interface *table = ipp_find_interface();

	if (size)
		*buffer = '\0';
	return table ? table->report((int)kind, root, min_percent, buffer, size) : 0;
}

#ifdef IPP_DISABLE

/* In C++ a mark can be the body of an `if`, which must not take the next statement in its place. */
#ifdef __cplusplus
#define IPP_NOTHING_ ;
#else
#define IPP_NOTHING_
#endif

#define IPP_FUNC() IPP_NOTHING_
#define IPP_FUNC_GROUP(groups) IPP_NOTHING_
#define IPP_BEGIN(name) IPP_NOTHING_
#define IPP_BEGIN_GROUP(name, groups) IPP_NOTHING_
#define IPP_END() (void)0;

IPP_API_ void ipp_region_begin(const char *name, const char *groups)
{
	(void)name;
	(void)groups;
}

IPP_API_ void ipp_region_end(void)
{
}

IPP_API_ void ipp_pool_alloc(void *piece, size_t size)
{
	(void)piece;
	(void)size;
}

IPP_API_ void ipp_pool_free(void *piece)
{
	(void)piece;
}

#else

/* Names that end in _ are private to this header. A marked function gets no static variable, which in a C++
 * template or inline function would keep dlclose() from unloading its library. Instead each program or
 * library has one word, ipp_state_. It is 0 at first, and then 1 if regions are not being recorded, or else
 * the address of the table. */
#define IPP_SHARED_ __attribute__((__weak__, __visibility__("hidden")))
#define IPP_INLINE_ \
	extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __no_instrument_function__))

extern uintptr_t ipp_state_;
IPP_SHARED_ uintptr_t ipp_state_;

uintptr_t ipp_attach_(void);
IPP_SHARED_ __attribute__((__cold__, __no_instrument_function__)) uintptr_t ipp_attach_(void)
{
	const struct ipp_interface *table = NULL;
	int saved_errno = errno;
	uintptr_t state;

	ipp_confstr_(IPP_CONFSTR_NAME, (char *)&table, sizeof(void *));
	errno = saved_errno;
	state = table && table->attach() ? (uintptr_t)table : 1;
	__atomic_store_n(&ipp_state_, state, __ATOMIC_RELEASE);
	return state;
}

IPP_INLINE_ const struct ipp_interface *ipp_recorder_(void)
{
	uintptr_t state = __atomic_load_n(&ipp_state_, __ATOMIC_ACQUIRE);

	if (__builtin_expect(state == 1, 1) || (!state && (state = ipp_attach_()) == 1))
		return NULL;
	return (const struct ipp_interface *)state;
}

IPP_INLINE_ uint64_t ipp_enter_(const char *name, const char *groups, const char *file, unsigned line,
				const char *function)
{
	const struct ipp_interface *table = ipp_recorder_();

	return table ? table->enter(name, groups, file, line, function) : 0;
}

/* In C, gcc lets a goto or a switch jump past a declaration, and still runs its clean-up on whatever the
 * stack holds. A ticket is therefore mixed with its own address, so that a stale copy of another ticket ends
 * no region. */
#if defined(__cplusplus) || defined(__clang__)
#define IPP_SEAL_(address) 0
#else
#define IPP_SEAL_(address) ((uintptr_t)(address))
#endif

IPP_INLINE_ void ipp_leave_(const uint64_t *sealed)
{
	uint64_t ticket = *sealed ^ IPP_SEAL_(sealed);
	uintptr_t state;

	if (__builtin_expect(ticket != 0, 0) && (state = __atomic_load_n(&ipp_state_, __ATOMIC_RELAXED)) > 1)
		((const struct ipp_interface *)state)->leave(ticket);
}

IPP_INLINE_ void ipp_end_(const char *function)
{
	const struct ipp_interface *table = ipp_recorder_();

	if (table)
		table->end(function);
}

#ifdef __cplusplus
#define IPP_FUNCTION_ __PRETTY_FUNCTION__
#else
#define IPP_FUNCTION_ __extension__ __func__
#endif

#define IPP_JOIN_(a, b) a##b
#define IPP_TICKET_(number) IPP_JOIN_(ipp_ticket_, number)
#define IPP_SCOPE_(name, groups) IPP_DECLARE_(IPP_TICKET_(__COUNTER__), name, groups)
#define IPP_DECLARE_(ticket, name, groups)                                           \
	const uint64_t ticket __attribute__((__cleanup__(ipp_leave_), __unused__)) = \
		ipp_enter_(name, groups, __FILE__, __LINE__, __extension__ __func__) ^ IPP_SEAL_(&(ticket));

/* A region lasts until IPP_END() or the end of its scope. `groups` is a string literal. */
#define IPP_FUNC() IPP_SCOPE_(IPP_FUNCTION_, "")
#define IPP_FUNC_GROUP(groups) IPP_SCOPE_(IPP_FUNCTION_, "" groups)
#define IPP_BEGIN(name) IPP_SCOPE_(#name, "")
#define IPP_BEGIN_GROUP(name, groups) IPP_SCOPE_(#name, "" groups)
#define IPP_END() ipp_end_(__extension__ __func__);

/* Enters a region whose name is made at run time. The strings are copied, and `groups` may be NULL. */
IPP_API_ void ipp_region_begin(const char *name, const char *groups)
{
	const struct ipp_interface *table = ipp_recorder_();

	if (table)
		table->begin(name, groups, NULL, 0);
}

IPP_API_ void ipp_region_end(void)
{
	ipp_end_(NULL);
}

/* This word is like ipp_state_, but tells whether the heap is being recorded. */
extern uintptr_t ipp_pool_state_;
IPP_SHARED_ uintptr_t ipp_pool_state_;

static __inline__ __attribute__((__cold__, __no_instrument_function__, __unused__)) uintptr_t
ipp_attach_pools_(void)
{
	const struct ipp_interface *table = ipp_find_interface();
	uintptr_t state = table && table->version >= 2 && table->pool_alloc ? (uintptr_t)table : 1;

	__atomic_store_n(&ipp_pool_state_, state, __ATOMIC_RELEASE);
	return state;
}

/* Tells the heap profiler that a pool has handed out `size` bytes at `piece`. */
IPP_API_ IPP_FRAMELESS_ void ipp_pool_alloc(void *piece, size_t size)
{
	uintptr_t state = __atomic_load_n(&ipp_pool_state_, __ATOMIC_ACQUIRE);

	if (__builtin_expect(state != 1, 0) && (state || (state = ipp_attach_pools_()) != 1))
		((const struct ipp_interface *)state)->pool_alloc(piece, size);
}

/* Tells it that the pool has the piece back. Call this before the piece can be handed out again. */
IPP_API_ IPP_FRAMELESS_ void ipp_pool_free(void *piece)
{
	uintptr_t state = __atomic_load_n(&ipp_pool_state_, __ATOMIC_ACQUIRE);

	if (__builtin_expect(state != 1, 0) && (state || (state = ipp_attach_pools_()) != 1))
		((const struct ipp_interface *)state)->pool_free(piece);
}

#endif

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && defined(__clang__)
#pragma clang diagnostic pop
#endif

#endif
