/* job.h - a profile as the threads of a job, and what each spent its time on. The rest of overview/ works
 * from this. All times are in nanoseconds. */
#ifndef ANALYSE_OVERVIEW_JOB_H
#define ANALYSE_OVERVIEW_JOB_H

#include "analyse/model/amount_text.h"
#include "analyse/model/times.h"
#include "analyse/overview/bodies.h"
#include "analyse/transform/rank_rows.h"
#include "analyse/transform/spending.h"
#include "analyse/transform/view_spec.h"

/* One thread or, for ranks whose trees are summed, the threads of one number. */
struct lane {
	int64_t process, thread; /* ABSENT where unknown */
	const char *name;        /* of threads that have no number */
	/* The members above are the key. */
	double spent[SPENDINGS]; /* they add up to `span` */
	double span;
	double running;            /* as far as the modes can tell */
	double threads;            /* that it stands for */
	struct bin_range bins;     /* in which it has samples; empty if that is unknown */
	bool is_openmp, is_opener; /* an opener is the oldest of a process's OpenMP threads */
	bool is_loner;             /* nothing else runs the function with which it starts */
	bool is_counted;           /* it is not one of the threads that hardly do anything but wait */
};

/* Spells an amount with its unit, as amount_text() does. */
typedef struct number_text job_spelling_fn(enum unit unit, double amount);

struct job {
	job_spelling_fn *spell; /* for sentences; job_open() chooses amount_text() */
	struct view_spec spec;  /* its counter is that of `samples`, if there are any */
	const struct profile *profile;
	const struct rank_rows *rows;
	struct view view; /* names the functions, and maps the profile's nodes */
	/* Each may be NULL. The samples are of the wall clock if there are such, and otherwise of CPU time.
	 */
	const struct column *samples, *mpi_time, *io_time, *entries;
	struct timed_list sample_times; /* empty if the samples have none */
	bool sees_waiting;              /* the samples are of the wall clock */
	bool was_paused; /* they cover much less than the CPU time that the processes have used */
	bool has_ranks;  /* the processes without one are then left out */
	uint32_t rank_count;
	uint32_t runs;            /* amounts are the sums of so many */
	double duration;          /* of one run, or of the range */
	bool *is_principal;       /* by process: no other of its rank has used more CPU time */
	enum spending *spendings; /* by node */
	struct bodies bodies;
	TABLE(struct lane) lanes;
	uint32_t *lanes_of_labels; /* NO_INDEX for one that is left out */
	double threads;            /* the sum over the lanes that are counted */
};

/* The names of the counters that an overview is made from, up to a NULL. */
extern const char *const job_counters[];

/* Whether the counter is one that can tell how busy a thread or a rank is. */
bool job_can_be_of(const struct counter *counter);

/* The job borrows the spec's profile and the rows, which are those of the summed ranks. Counters that have no
 * amounts are passed over, so it follows a report that has loaded only one. Call job_close() even after a
 * failure. */
int job_open(struct job *job, const struct view_spec *spec, const struct rank_rows *rows, struct error *err);
void job_close(struct job *job);

/* Returns the lane of a place, or NULL. */
struct lane *job_lane(const struct job *job, uint32_t place);

/* What the column's amount at a place was spent on. Where an exact counter has the same time, the samples' is
 * SPENT_UNSEEN. */
enum spending job_spending(const struct job *job, const struct column *column, uint32_t place);

/* For how long a process lived within some bins or, if there is no axis, at all. */
double job_life(const struct job *job, int64_t process, struct bin_range bins);

/* When a process began, but not before the range; 0 if there is no axis. */
double job_start(const struct job *job, int64_t process);

/* The time that a thread that is counted spent on it, on average. */
double job_mean(const struct job *job, enum spending spending);

static inline int64_t job_rank(const struct job *job, int64_t process)
{
	return process == ABSENT ? ABSENT : job->profile->processes.items[process].mpi_rank;
}

static inline bool job_is_timed(const struct job *job, const struct column *column)
{
	return job->profile->axis.bins && column && column->timed_dumps == column->dumps;
}

/* Returns a list for array_free(). */
static inline struct timed_list job_times(const struct job *job, const struct column *column)
{
	return times_list(job->profile, (uint32_t)(column - job->profile->columns.items), NULL);
}

static inline bool lane_is_worker(const struct lane *lane)
{
	return lane->is_openmp && !lane->is_opener;
}

/* The time in which a thread did what a run on one thread would have to do too. */
static inline double lane_useful(const struct lane *lane)
{
	double sum = 0;

	for (unsigned spending = 0; spending <= SPENT_QUEUED; spending++)
		sum += lane->spent[spending];
	return sum;
}

#endif
