/* subject.h - what the recorder's test subjects share. Each takes the name of a scene as its first argument.
 */
#ifndef T_SUBJECTS_SUBJECT_H
#define T_SUBJECTS_SUBJECT_H

#include "t/hazards/hazard.h"

#include <stdbool.h>

/* A function that keeps its name and its frame. */
#ifdef __clang__
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

struct scene {
	const char *name;
	void (*play)(void);
};

/* The scene's own argument, or "". */
static const char *scene_argument = "";

static inline int play_scene(const struct scene *scenes, size_t count, int argc, char **argv)
{
	scene_argument = argc > 2 ? argv[2] : "";
	for (size_t i = 0; argc > 1 && i < count; i++) {
		if (!strcmp(scenes[i].name, argv[1])) {
			scenes[i].play();
			return 0;
		}
	}
	FAIL("no such scene");
}

static inline long scene_number(void)
{
	return strtol(scene_argument, NULL, 10);
}

static inline double wall_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The ends of a stretch of work, on the thread's CPU clock and on the wall clock. */
struct deadlines {
	double cpu, wall;
};

/* Whether the thread's CPU clock has yet to reach end->cpu. It reads that clock seldom: on a busy core the
 * kernel switches threads at such reads, and may then never find this one running at a scheduler tick. In
 * between it goes by the wall clock, which needs no system call and is never the slower. */
static inline __attribute__((always_inline)) bool has_time_left(struct deadlines *end)
{
	double now = wall_seconds();

	if (now >= end->wall)
		end->wall = now + end->cpu - cpu_seconds();
	return now < end->wall;
}

/* Repeats the statement that follows until the thread has used that much more CPU time. */
#define FOR_CPU_SECONDS(seconds) \
	for (struct deadlines end_ = { cpu_seconds() + (seconds), 0 }; has_time_left(&end_);)

/* Like burn(), but without allocating, and with the time in the caller itself. */
static inline __attribute__((always_inline)) void compute(double seconds)
{
	FOR_CPU_SECONDS(seconds)
		spin(20000);
}

#endif
