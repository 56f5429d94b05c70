/* signals.h - the library's signal handler, and the host's view of its own actions. Signal-safe.
 *
 * sigaction() shows the host only what the host has set, which is called the view. The kernel has the
 * library's handler instead in three cases: for a fatal signal with the default action, for SIGPROF and
 * SIGTRAP while they carry samples, and for those of the host's handlers that the library must see first or
 * move to another stack.
 *
 * The signal of --dump-signal has no handler. It is ignored, and every child and new program inherits that,
 * so it can end none of them and interrupts no call. It is also blocked in the host's threads, and the kernel
 * keeps a blocked signal pending even if it is ignored. The snapshot thread takes it from there. */
#ifndef LIB_SIGNALS_SIGNALS_H
#define LIB_SIGNALS_SIGNALS_H

#include "lib/base/sys.h"

enum { KERNEL_SA_RESTORER = 0x04000000 };

/* A source of samples that arrive as signals. */
struct signal_sampler {
	bool (*owns)(const siginfo_t *info);
	void (*sample)(const siginfo_t *info, const ucontext_t *context);

	/* Stops or restarts the calling thread's samples. They are stopped around an exec. For SIGPROF they
	 * are also stopped while the signal is really blocked, since a pending sample would swallow a SIGPROF
	 * of the host's. */
	void (*suspend)(bool suspended);
};

/* The samplers of SIGPROF and SIGTRAP, or null. Profilers set them before signals_start(). */
extern HIDDEN const struct signal_sampler *signals_prof_sampler, *signals_trap_sampler;

/* The sampler that this signal is for, or NULL if it is the host's. */
const struct signal_sampler *signals_sampler_of(const siginfo_t *info);

/* What the library's handler calls, in the layers above this one. */
struct signal_callbacks {
	void (*die)(int sig, siginfo_t *info, ucontext_t *context); /* the signal is to end the process */
	void (*may_die)(const char *end); /* the process may end without passing any hook */
};

/* Installs the handler. `callbacks` is kept. */
void signals_start(const struct signal_callbacks *callbacks);
void signals_after_fork(void);

/* Lets pending samples arrive while the library's alternate stack is still installed, since the host's may
 * have been freed. The caller is a thread that is ending, has stopped its samples and has blocked all
 * signals. `mask` is its mask from before that. */
void signals_take_last_samples(uint64_t mask);

/* Takes the place of signals_start() in a process that is not profiled. There the signal of
 * --dump-signal is ignored unless the program has a handler for it. */
void signals_start_passive(void);

/* Records as the host's an action that glibc has installed without passing the hook on sigaction(). */
void signals_adopt(int sig);

/* The signals that would end the process, and for which the library's handler is installed. */
uint64_t signals_deadly(void);

/* The signals that must reach the library's handler even where the host blocks them; see masks.h. */
uint64_t signals_kept_open(void);

/* The bit of --dump-signal in a profiled process, or else 0. */
uint64_t signals_reserved(void);

/* Whether SIGTERM has reached a handler of the host's, or sigwait(). The host may be ending because of it. */
extern HIDDEN _Atomic bool signals_host_took_sigterm;

/* Signals that the host has set to be ignored. */
uint64_t signals_ignored(void);

/* Sets the kernel's action and leaves the view as it is. This is for a process that is about to end or
 * exec. */
void signals_install_plain(int sig, void (*handler)(int));

/* How a new program is started. */
enum successor {
	SUCCESSOR_BY_EXEC,
	SUCCESSOR_SPAWNED,
	SUCCESSOR_AWAITED, /* spawned by a call that lasts until it ends, such as system() */
};

/* signals_before_exec() puts the host's view into effect, for a new program to inherit. signals_after_exec()
 * undoes that once the call has returned. Both keep errno. */
struct exec_signals {
	uint64_t ignored;
	bool mask, suspends_traps;
	/* In a process that is not profiled: what was done about --dump-signal, and the program's action for
	 * it. */
	bool needs_dump_signal_blocked, blocks_dump_signal, ignores_dump_signal;
	struct sigaction dump_action;
};

struct exec_signals signals_before_exec(enum successor successor);
void signals_after_exec(const struct exec_signals *shown);

/* legacy.c is written in terms of these hooks. Their exports may lead to unrelated functions of the host's.
 */
int hook_sigaction(int sig, const struct sigaction *action, struct sigaction *old);
int hook_sigprocmask(int how, const sigset_t *set, sigset_t *old);
int hook_sigsuspend(const sigset_t *mask);

/* The rest is shared by signals.c and dispatch.c only. */
extern HIDDEN const struct signal_callbacks *signals_callbacks;

/* The library's handler. */
void signals_dispatch(int sig, siginfo_t *info, void *context);

/* Returns what the kernel would do with a signal that it delivers to the host: SIG_IGN for nothing, SIG_DFL
 * to end the process, or a handler with the signals that it is really to block. Resets a one-shot handler. */
struct sigaction signals_take_action(int sig, bool is_fault);

#endif
