/* level_sum.h - adds up the memory of processes in each bin of a time axis. A process counts with the most
 * that it had in the bin. ipp-analyse and ipp-navigator both take their figures from here. */
#ifndef ANALYSE_MODEL_LEVEL_SUM_H
#define ANALYSE_MODEL_LEVEL_SUM_H

#include "analyse/model/time_axis.h"

/* The caller sets the first two members, and leaves the rest 0. */
struct level_sum {
	const struct time_axis *axis;
	double *levels;     /* by bin; they start as 0 */
	uint32_t processes; /* how many have been met */

	const struct process *process;
	uint32_t bin, last_bin; /* of the process's latest point, and the last that the size is held for */
	double latest, highest; /* its latest size, and its highest in that bin */
};

/* Returns the bin of a time that counts from the start of a process, which was `offset_ns` after that of the
 * job. A process that has only a checkpoint is taken to live on, since its next one may be due. */
uint32_t level_bin(const struct time_axis *axis, const struct process *process, int64_t offset_ns,
		   int64_t time_ns);

/* A reading of the resident size holds until the next, while a point of the heap stands for the time before
 * it. The points of one process must come together, and in the order of time. */
void level_sum_add_reading(struct level_sum *sum, const struct process *process, int64_t offset_ns,
			   int64_t time_ns, int64_t size);
void level_sum_add_heap(struct level_sum *sum, const struct process *process, int64_t offset_ns,
			int64_t time_ns, int64_t heap);

/* Adds what is left of the last process. */
void level_sum_finish(struct level_sum *sum);

#endif
