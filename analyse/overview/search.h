/* search.h - what the files that look for findings share. */
#ifndef ANALYSE_OVERVIEW_SEARCH_H
#define ANALYSE_OVERVIEW_SEARCH_H

#include "analyse/overview/findings.h"

enum { NAME_WIDTH = 60 };

#define USUAL_MPI_START_NS 1e9 /* any job takes a while in MPI_Init(), mostly asleep */

struct search {
	struct findings *findings;
	const struct job *job;
	const struct culprits *culprits;
	const struct balance *balance;
	const struct constructs *constructs;
	/* The waiting that these causes explain, however small they are. */
	double of_late_start, of_members, of_sleeping_rank, of_openmp, of_critical;
};

#define SAY(search, ...) strings_format((search)->job->profile->strings, __VA_ARGS__)
#define TIME(search, ns) (search)->job->spell(UNIT_NANOSECONDS, ns).text
#define BYTES(search, bytes) (search)->job->spell(UNIT_BYTES, bytes).text
#define NUMBER(search, count) (search)->job->spell(UNIT_COUNT, count).text

/* Whether a saving is worth a finding, and beyond noise. */
bool search_matters(const struct search *search, double saving);

/* Keeps the finding if it is among the largest. */
void search_add(struct search *search, struct finding finding);

/* A function's name, short enough for a sentence. */
const char *search_name(const struct search *search, const struct function *function);

/* The place with the most time, or one of zeros. */
struct culprit search_worst(const struct search *search, struct culprit_search wanted);

/* Returns a sentence that begins with a blank, or "". `whole` is the time of one thread. */
const char *search_blame(const struct search *search, const struct culprit *culprit, double whole);

/* Returns "The program" or "The average thread". */
const char *search_subject(const struct search *search);

/* The time of a thread that calls MPI, which need not be every thread. */
double search_mean_of_callers(const struct search *search, enum spending spending);

/* Each of these looks for one kind of fault. They are in find_imbalance.c, find_openmp.c and find_sleep.c. */
void find_late_start(struct search *search);
void find_imbalance(struct search *search);
void find_constructs(struct search *search);
void find_serial_code(struct search *search);
void find_unseen(struct search *search);

#endif
