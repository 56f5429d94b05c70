/* signals.h - the library's handlers, and the host's view of its own. Signal-safe.
 *
 * The host sees only what it has set. Our handler stands in for the default action of fatal signals, for
 * SIGPROF and SIGTRAP while they carry samples, and for the few of the host's handlers that need help on
 * their way. */
#ifndef LIB_SIGNALS_SIGNALS_H
#define LIB_SIGNALS_SIGNALS_H

#include "lib/base/sys.h"

enum { KERNEL_SA_RESTORER = 0x04000000 };

/* A source of samples that arrive as signals. */
struct signal_sampler {
	bool (*owns)(const siginfo_t *info);
	void (*sample)(const siginfo_t *info, const ucontext_t *context);

	/* Stops or restarts the calling thread's samples: around an exec, and for SIGPROF also while it is
	 * blocked, when a pending signal of ours would swallow the host's. */
	void (*suspend)(bool suspended);
};

/* Those of SIGPROF and SIGTRAP. Set before signals_start(), or null. */
extern HIDDEN const struct signal_sampler *signals_prof_sampler, *signals_trap_sampler;

/* The sampler that this signal is for, or NULL if it is the host's. */
const struct signal_sampler *signals_sampler_of(const siginfo_t *info);

/* What the library's handler calls, in the layers above this one. */
struct signal_callbacks {
	void (*die)(int sig, siginfo_t *info, ucontext_t *context); /* the signal is to end the process */
	void (*may_die)(const char *end); /* the process may end without passing any hook */
	void (*dump_requested)(void);     /* the signal of --dump-signal has come */
};

/* Installs the handler. `callbacks` is kept. */
void signals_start(const struct signal_callbacks *callbacks);
void signals_after_fork(void);

/* For a thread that ends, has stopped its samples and has blocked all signals; `mask` is that from before. A
 * sample that is still pending must arrive while our stack is there: the host's may have been freed. */
void signals_take_last_samples(uint64_t mask);

/* In a process that -t leaves alone: --dump-signal must not end it. */
void signals_start_passive(void);

/* Takes an action that glibc has installed behind our back as the host's. */
void signals_adopt(int sig);

/* Signals that would end the process, and for which our handler stands in. */
uint64_t signals_deadly(void);

/* Signals that must reach our handler even where the host blocks them; see masks.h. */
uint64_t signals_kept_open(void);

/* The bit of --dump-signal, or 0. */
uint64_t signals_reserved(void);

/* Signals that the host has set to be ignored. */
uint64_t signals_ignored(void);

/* Sets the kernel's action without the host's view, for a process that is about to end or exec. */
void signals_install_plain(int sig, void (*handler)(int));

enum successor {
	SUCCESSOR_SPAWNED,
	SUCCESSOR_BY_EXEC,
	SUCCESSOR_PROFILED, /* by exec too; the reserved signal stays blocked until it is ready for it */
};

/* Puts the host's view into effect for a new program to inherit, and takes it back. Both keep errno. */
struct exec_signals {
	uint64_t ignored;
	bool mask, suspends_traps;
};

struct exec_signals signals_before_exec(enum successor successor);
void signals_after_exec(struct exec_signals shown);

/* The rest is shared by signals.c and dispatch.c only. */
extern HIDDEN const struct signal_callbacks *signals_callbacks;

/* The library's handler. */
void signals_dispatch(int sig, siginfo_t *info, void *context);

/* Returns what the kernel would do with a signal that it delivers to the host: SIG_IGN for nothing, SIG_DFL
 * to end the process, or a handler with the signals that it is really to block. Resets a one-shot handler. */
struct sigaction signals_take_action(int sig, bool is_fault);

#endif
