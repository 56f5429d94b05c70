/* subject.h - what the recorder's test subjects share. Each takes the name of a scene as its first argument.
 */
#ifndef T_SUBJECTS_SUBJECT_H
#define T_SUBJECTS_SUBJECT_H

#include "t/hazards/hazard.h"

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

/* Like burn(), but without allocating, and with the time in the caller itself. It reads the clock seldom: on
 * a busy core the kernel switches threads at such reads, and may then never find this one running at a
 * scheduler tick. */
static inline __attribute__((always_inline)) void compute(double seconds)
{
	double end = cpu_seconds() + seconds;

	while (seconds > 0) {
		spin(20000 + (unsigned)(seconds * 2e8));
		seconds = end - cpu_seconds();
	}
}

#endif
