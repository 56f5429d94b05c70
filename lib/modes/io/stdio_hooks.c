/* stdio_hooks.c - the hooks on stdio's entries. What is not hooked here, such as perror() or fputws(), is
 * still seen when it reaches the kernel. */
#include "lib/loader/exports.h"
#include "lib/modes/io/streams.h"
#include "lib/process/next.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

/* What the result says about the bytes. */
enum effect {
	NOTHING,
	WRITES_ITEMS, /* of the size in the second argument */
	WRITES_TEXT,  /* the first argument */
	WRITES_LINE,
	WRITES_CHARACTER,
	WRITES_OVERFLOW, /* the second argument, unless that is EOF */
	WRITES_RESULT,
	READS_ITEMS,
	READS_CHECKED_ITEMS, /* of the size in the third argument */
	READS_TEXT,
	READS_CHARACTER,
	READS_RESULT,
	CLOSES,
};

// clang-format off
/* The second column is the stream, in terms of the arguments a to f. */
#define HOOKS(X) \
	X(fwrite, d, WRITES_ITEMS) X(fwrite_unlocked, d, WRITES_ITEMS) \
	X(fputs, b, WRITES_TEXT) X(fputs_unlocked, b, WRITES_TEXT) X(puts, stdout, WRITES_LINE) \
	X(fputc, b, WRITES_CHARACTER) X(fputc_unlocked, b, WRITES_CHARACTER) X(putc, b, WRITES_CHARACTER) \
	X(putc_unlocked, b, WRITES_CHARACTER) X(putchar, stdout, WRITES_CHARACTER) \
	X(putchar_unlocked, stdout, WRITES_CHARACTER) X(__overflow, a, WRITES_OVERFLOW) \
	X(vfprintf, a, WRITES_RESULT) X(__vfprintf_chk, a, WRITES_RESULT) \
	X(vprintf, stdout, WRITES_RESULT) X(__vprintf_chk, stdout, WRITES_RESULT) \
	X(fread, d, READS_ITEMS) X(fread_unlocked, d, READS_ITEMS) \
	X(__fread_chk, e, READS_CHECKED_ITEMS) X(__fread_unlocked_chk, e, READS_CHECKED_ITEMS) \
	X(fgets, c, READS_TEXT) X(fgets_unlocked, c, READS_TEXT) X(__fgets_chk, d, READS_TEXT) \
	X(__fgets_unlocked_chk, d, READS_TEXT) X(gets, stdin, READS_TEXT) X(__gets_chk, stdin, READS_TEXT) \
	X(fgetc, a, READS_CHARACTER) X(fgetc_unlocked, a, READS_CHARACTER) X(getc, a, READS_CHARACTER) \
	X(getc_unlocked, a, READS_CHARACTER) X(getchar, stdin, READS_CHARACTER) \
	X(getchar_unlocked, stdin, READS_CHARACTER) X(__uflow, a, READS_CHARACTER) \
	X(getline, c, READS_RESULT) X(getdelim, d, READS_RESULT) X(__getdelim, d, READS_RESULT) \
	X(vfscanf, a, NOTHING) X(__isoc99_vfscanf, a, NOTHING) X(__isoc23_vfscanf, a, NOTHING) \
	X(vscanf, stdin, NOTHING) X(__isoc99_vscanf, stdin, NOTHING) X(__isoc23_vscanf, stdin, NOTHING) \
	X(fflush, a, NOTHING) X(fflush_unlocked, a, NOTHING) X(fseek, a, NOTHING) X(fseeko, a, NOTHING) \
	X(fseeko64, a, NOTHING) X(fsetpos, a, NOTHING) X(fsetpos64, a, NOTHING) X(rewind, a, NOTHING) \
	X(fclose, a, CLOSES) X(pclose, a, CLOSES)
// clang-format on

INLINE bool is_write(enum effect effect)
{
	return effect >= WRITES_ITEMS && effect <= WRITES_RESULT;
}

INLINE uint64_t bytes_written(enum effect effect, const long *args, long result)
{
	if (effect == WRITES_ITEMS)
		return (uint64_t)result * (uint64_t)args[1];
	if (!is_write(effect) || (int)result < 0)
		return 0;
	if (effect == WRITES_TEXT || effect == WRITES_LINE)
		return strlen((const char *)args[0]) + (effect == WRITES_LINE);
	return effect == WRITES_RESULT ? (unsigned)result : effect == WRITES_CHARACTER || (int)args[1] != EOF;
}

INLINE uint64_t bytes_read(enum effect effect, const long *args, long result)
{
	if (effect == READS_ITEMS || effect == READS_CHECKED_ITEMS)
		return (uint64_t)result * (uint64_t)args[effect == READS_ITEMS ? 1 : 2];
	if (effect == READS_TEXT)
		return result ? strlen((const char *)result) : 0;
	return effect == READS_RESULT ? at_least_zero(result) : effect == READS_CHARACTER && (int)result >= 0;
}

static NOINLINE long on_stream(io_function *next, const long *args, struct traffic_name *frame,
			       const FILE *stream, enum effect effect, struct position caller)
{
	struct stream_call call;

	streams_begin(&call, streams_fd(stream),
		      effect == CLOSES   ? STREAM_CLOSES
		      : is_write(effect) ? STREAM_WRITES
					 : STREAM_OTHER,
		      frame, caller);

	const long result = io_forward(next, args);

	if (call.descriptor)
		streams_end(&call, stream, bytes_read(effect, args, result),
			    bytes_written(effect, args, result));
	return result;
}

#define DEFINE_HOOK(name, stream, effect)                                                               \
	IO_FUNCTION(name, on_stream(next, args, &frame, (const FILE *)(stream), effect, ARCH_CALLER())) \
	HOOK_WITH(io, name, hook_##name);
HOOKS(DEFINE_HOOK)

/* Newer releases of glibc write these without a stream. */
static NOINLINE long on_descriptor(io_function *next, const long *args, struct traffic_name *frame,
				   struct position caller)
{
	struct stream_call call;

	streams_begin(&call, (int)args[0], STREAM_WRITES, frame, caller);

	const long result = io_forward(next, args);

	if (call.descriptor && (int)result > 0 && !streams_call_has_request())
		streams_note_request(IO_WRITTEN, (unsigned)result);
	streams_end(&call, NULL, 0, at_least_zero((int)result));
	return result;
}

IO_FUNCTION(vdprintf, on_descriptor(next, args, &frame, ARCH_CALLER()))
HOOK_WITH(io, vdprintf, hook_vdprintf);
IO_FUNCTION(__vdprintf_chk, on_descriptor(next, args, &frame, ARCH_CALLER()))
HOOK_WITH(io, __vdprintf_chk, hook___vdprintf_chk);

/* A variadic function is replaced by its twin, which takes a va_list after the same arguments. On both CPUs,
 * that is passed as the address of the list. */
#define WORDS_1 long a
#define WORDS_2 long a, long b
#define WORDS_3 long a, long b, long c
#define NAMES_1 a
#define NAMES_2 a, b
#define NAMES_3 a, b, c
#define LAST_1 a
#define LAST_2 b
#define LAST_3 c

#define DEFINE_VARIADIC_HOOK(name, twin, words, work, ...)                                         \
	static int hook_##name(WORDS_##words, ...)                                                 \
	{                                                                                          \
		static struct traffic_name frame = { .text = #name };                              \
		va_list list;                                                                      \
		va_start(list, LAST_##words);                                                      \
		const long args[IO_ARGUMENTS] = { NAMES_##words, (long)&list };                    \
		long result = work(NEXT_NAMED(#twin), args, &frame, ##__VA_ARGS__, ARCH_CALLER()); \
		va_end(list);                                                                      \
		return (int)result;                                                                \
	}                                                                                          \
	HOOK_BY_TWIN(io, name, twin)

DEFINE_VARIADIC_HOOK(printf, vprintf, 1, on_stream, stdout, WRITES_RESULT);
DEFINE_VARIADIC_HOOK(__printf_chk, __vprintf_chk, 2, on_stream, stdout, WRITES_RESULT);
DEFINE_VARIADIC_HOOK(fprintf, vfprintf, 2, on_stream, (FILE *)a, WRITES_RESULT);
DEFINE_VARIADIC_HOOK(__fprintf_chk, __vfprintf_chk, 3, on_stream, (FILE *)a, WRITES_RESULT);
DEFINE_VARIADIC_HOOK(dprintf, vdprintf, 2, on_descriptor);
DEFINE_VARIADIC_HOOK(__dprintf_chk, __vdprintf_chk, 3, on_descriptor);
DEFINE_VARIADIC_HOOK(scanf, vscanf, 1, on_stream, stdin, NOTHING);
DEFINE_VARIADIC_HOOK(__isoc99_scanf, __isoc99_vscanf, 1, on_stream, stdin, NOTHING);
DEFINE_VARIADIC_HOOK(__isoc23_scanf, __isoc23_vscanf, 1, on_stream, stdin, NOTHING);
DEFINE_VARIADIC_HOOK(fscanf, vfscanf, 2, on_stream, (FILE *)a, NOTHING);
DEFINE_VARIADIC_HOOK(__isoc99_fscanf, __isoc99_vfscanf, 2, on_stream, (FILE *)a, NOTHING);
DEFINE_VARIADIC_HOOK(__isoc23_fscanf, __isoc23_vfscanf, 2, on_stream, (FILE *)a, NOTHING);

/* freopen() keeps the number, by a dup3() that passes no hook. Its flush of the old file is a call of its
 * own, and if there is one, freopen() counts for that file too. */
static NOINLINE long reopen(io_function *next, const long *args, struct traffic_name *frame,
			    struct position caller)
{
	const int fd = streams_fd((FILE *)args[2]);
	struct traffic_call call;

	descriptors_begin_open(&call, caller, frame, fd);

	const long result = io_forward(next, args);

	streams_lose_descriptor(fd);
	descriptors_forget(fd, fd);
	descriptors_end_open(&call, streams_fd((FILE *)result), AT_FDCWD, (const char *)args[0]);
	return result;
}

IO_FUNCTION(freopen, reopen(next, args, &frame, ARCH_CALLER()))
HOOK_WITH(io, freopen, hook_freopen);
IO_FUNCTION(freopen64, reopen(next, args, &frame, ARCH_CALLER()))
HOOK_WITH(io, freopen64, hook_freopen64);

HOOK_ALIAS(io, _IO_fwrite, fwrite);
HOOK_ALIAS(io, _IO_fputs, fputs);
HOOK_ALIAS(io, _IO_puts, puts);
HOOK_ALIAS(io, _IO_putc, putc);
HOOK_ALIAS(io, _IO_printf, printf);
HOOK_ALIAS(io, _IO_fprintf, fprintf);
HOOK_ALIAS(io, _IO_vfprintf, vfprintf);
HOOK_ALIAS(io, _IO_fread, fread);
HOOK_ALIAS(io, _IO_fgets, fgets);
HOOK_ALIAS(io, _IO_gets, gets);
HOOK_ALIAS(io, _IO_getc, getc);
HOOK_ALIAS(io, __vfscanf, vfscanf);
HOOK_ALIAS(io, _IO_fflush, fflush);
HOOK_ALIAS(io, _IO_fsetpos, fsetpos);
HOOK_ALIAS(io, _IO_fsetpos64, fsetpos64);
HOOK_ALIAS(io, _IO_fclose, fclose);
