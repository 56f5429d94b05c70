/* calls-library.h - the shared library of calls.c. */
#ifndef T_SUBJECTS_CALLS_LIBRARY_H
#define T_SUBJECTS_CALLS_LIBRARY_H

/* An argument of this type is passed in the widest vector registers that the build allows. */
typedef double wide __attribute__((vector_size(64)));

void library_leaf(void);
void library_work(int leaves);
wide library_add_wide(wide a, wide b, wide c);
double library_many(int a, int b, int c, int d, int e, int f, int g, double h, double i, double j, double k,
		    double l, double m, double n, double o, double p);
double library_sum(int count, ...);
int library_versioned(void), library_chosen(void), library_alias(void);
void library_pointed(void);
void (*library_call_pointed(void))(void);

#if !defined(LIBRARY) && !defined(PLUGIN)
__asm__(".symver library_versioned, library_versioned@OLD");
#endif

#endif
