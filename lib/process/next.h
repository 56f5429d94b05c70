/* next.h - the functions that the library's hooks stand in front of.
 * All are looked up together, by the first hook that runs or at the start, so never in a signal handler. */
#ifndef LIB_PROCESS_NEXT_H
#define LIB_PROCESS_NEXT_H

#include "lib/base/base.h"

#include <dlfcn.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/gmon.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <threads.h>
#include <unistd.h>

EXPORT void moncontrol(int on); /* glibc has it in no header */
#if !__GLIBC_PREREQ(2, 34)
EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags);
#endif

// clang-format off
#define REAL_FUNCTIONS(X) \
	X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) \
	X(pvalloc) X(reallocarray) X(malloc_usable_size) \
	X(mmap) X(munmap) X(mremap) X(sbrk) X(brk) \
	X(pthread_create) X(thrd_create) X(pthread_setname_np) X(dlclose) X(confstr) \
	X(sigaction) X(sigaltstack) X(pthread_sigmask) X(sigtimedwait) \
	X(fork) X(daemon) X(execve) X(execvpe) X(fexecve) X(execveat) X(posix_spawn) X(posix_spawnp) \
	X(system) X(popen) X(sigsuspend) X(ppoll) X(pselect) X(epoll_pwait) \
	X(kill) X(__monstartup) X(moncontrol) X(_mcleanup) X(profil)
// clang-format on

struct real {
#define REAL_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
	REAL_FUNCTIONS(REAL_MEMBER)
	void (*_exit)(int);
	void (*abort)(void);
};

extern HIDDEN struct real real;

/* While this runs, real.malloc and its kin may be null: dlsym() in glibc before 2.34 calls calloc(). */
void real_resolve(void);

/* Like dlsym(), but dlerror() shows nothing afterwards. */
void *real_look_up(void *scope, const char *name);

/* The next definition of each name, or NULL. Returns whether all have one. Keeps errno. */
bool real_look_up_all(const char *const *names, void *_Atomic *definitions, size_t count);

/* The definition that `caller` would have bound to without this library, or NULL. It also finds one that came
 * with a plugin and is in no global scope. This takes the loader's lock. */
void *real_look_up_for(const void *caller, const char *name);

#define REAL(name) (likely(real.name) ? real.name : (real_resolve(), real.name))

#endif
