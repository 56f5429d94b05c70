#include "navigator/data/store.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "navigator/base/attempt.h"
#include "navigator/base/hash.h"
#include "navigator/data/range.h"
#include "navigator/data/slice_cache.h"

enum slice_kind { FROM_IGPROF_TABLES, FROM_TREE, HOLDINGS_FROM_TREE, FROM_RANK_TABLE };

struct store {
	atomic_uint holders;
	struct store_file files[SIDES];
	struct stat statuses[SIDES];
	struct run runs[SIDES];
	const char *_Atomic trouble;

	struct strings *strings;

	pthread_mutex_t stacks_lock; /* held while the stacks are read; they never change afterwards */
	struct stacks stacks;

	struct slice_cache cache;
	const struct slice *first_slice; /* it stays in use, so that the lists never need more memory */
};

/* What a slice is built from. */
struct order {
	struct store *store;
	const struct scope *scope;
	enum slice_kind kind;
	struct error *err;
};

const struct run *store_run(const struct store *store, enum side side)
{
	return store->runs[side].db ? &store->runs[side] : NULL;
}

void store_set_followed(struct store *store, const char *trouble)
{
	store->trouble = trouble;
}

const char *store_followed(const struct store *store)
{
	return store->trouble;
}

static bool has_label(const struct run *run, const char *const values[FACETS])
{
	for (uint32_t i = 0; i < run->labels.count; i++)
		if (label_matches(&run->labels.items[i], values))
			return true;
	return false;
}

bool store_has_value(const struct store *store, enum facet facet, const char *value)
{
	const char *values[FACETS] = { 0 };
	values[facet] = value;
	return store->runs[SIDE_RUN].has_tree &&
	       (has_label(&store->runs[SIDE_RUN], values) || has_label(&store->runs[SIDE_BASELINE], values) ||
		(facet == FACET_RANK && run_find_rank(&store->runs[SIDE_RUN], value)));
}

static bool lacks_rank_tree(const struct store *store, const struct scope *scope)
{
	const struct mpi_rank *rank = run_find_rank(&store->runs[SIDE_RUN], scope->values[FACET_RANK]);
	return rank && !rank->has_tree;
}

const char *store_why_no_tree(const struct store *store, const struct scope *scope)
{
	if (!store->runs[SIDE_RUN].has_tree)
		return "This database has only igprof’s tables, which hold no call tree. Open the dump "
		       "instead.";
	if (lacks_rank_tree(store, scope))
		return "Of this MPI rank only the cost of each function was kept. For its call tree, open "
		       "its original dump.";
	return NULL;
}

const char *store_why_no_range(const struct store *store, const struct scope *scope, struct strings *strings)
{
	const struct run_counter *own = &store->runs[SIDE_RUN].counters.items[scope->counter];
	if (!scope_has_range(scope))
		return NULL;
	if (!own->is_timed)
		return strings_format(strings, "%s has no times, so it is known only for the whole run.",
				      own->counter.name);
	if (lacks_rank_tree(store, scope))
		return "The cost of this MPI rank’s functions was kept only for the whole run. For a range, "
		       "open its original dump.";
	return NULL;
}

static enum slice_kind choose_kind(const struct store *store, const struct scope *scope, enum slice_need need)
{
	const struct run *run = &store->runs[SIDE_RUN];
	if (lacks_rank_tree(store, scope))
		return FROM_RANK_TABLE;
	if (need == NEED_HOLDINGS)
		return HOLDINGS_FROM_TREE;
	return need == NEED_TREE || scope_filters(scope) || scope_has_range(scope) ||
			       scope->counter != run->reported ||
			       (run->has_tree && store->runs[SIDE_BASELINE].has_tree)
		       ? FROM_TREE
		       : FROM_IGPROF_TABLES;
}

/* Returns why the baseline cannot be compared, or NULL. */
static const char *baseline_fault(const struct store *store, const struct scope *scope, enum slice_kind kind,
				  struct strings *strings)
{
	const struct run *baseline = &store->runs[SIDE_BASELINE];
	const struct counter *counter = &store->runs[SIDE_RUN].counters.items[scope->counter].counter;
	const uint32_t old = run_find_counter(baseline, counter->name);
	if (old == NO_INDEX || (kind == FROM_IGPROF_TABLES && old != baseline->reported))
		return strings_format(strings, "it has no report on %s", counter->name);
	if (baseline->counters.items[old].counter.unit != counter->unit ||
	    baseline->counters.items[old].counter.combine != counter->combine)
		return strings_format(strings, "its %s measures something else", counter->name);
	if (kind == FROM_RANK_TABLE)
		return "the call tree of this MPI rank was not kept";
	if (kind != FROM_IGPROF_TABLES && !baseline->has_tree)
		return "it has no call tree";
	struct error ignored;
	if (scope_has_range(scope) && !baseline->counters.items[old].is_timed)
		return "it has no times";
	if (scope_has_range(scope) && range_find(&(struct bin_range){ 0 }, baseline, scope, &ignored))
		return "it did not last as long as this range";
	return kind != FROM_IGPROF_TABLES && !has_label(baseline, scope->values) ? "it has no such part"
										 : NULL;
}

static void read_stacks(void *context)
{
	const struct order *order = context;
	struct stacks stacks;
	if (stacks_read(&stacks, order->store->runs, order->err) == 0)
		order->store->stacks = stacks;
}

static void unlock(void *lock)
{
	pthread_mutex_unlock(lock);
}

/* Returns NULL on failure. */
static const struct stacks *get_stacks(struct order *order)
{
	struct store *store = order->store;
	struct attempt_cleanup cleanup;
	pthread_mutex_lock(&store->stacks_lock);
	attempt_push(&cleanup, unlock, &store->stacks_lock);
	if (!store->stacks.strings)
		attempt_keep(read_stacks, order);
	const struct stacks *stacks = store->stacks.strings ? &store->stacks : NULL;
	attempt_pop();
	unlock(&store->stacks_lock);
	return stacks;
}

static int read_slice(struct slice *slice, struct order *order)
{
	const struct store *store = order->store;
	const struct scope *scope = order->scope;
	const enum slice_kind kind = order->kind;
	struct error *err = order->err;
	const struct run *runs[SIDES] = { &store->runs[SIDE_RUN], store_run(store, SIDE_BASELINE) };
	slice->strings = strings_create();
	const char *fault = runs[SIDE_BASELINE] ? baseline_fault(store, scope, kind, slice->strings) : NULL;
	if (fault) {
		slice->caveat =
			strings_format(slice->strings, "This is not compared with the baseline: %s.", fault);
		runs[SIDE_BASELINE] = NULL;
	}
	struct counter *counter = &slice->view.counter;
	const struct run *baseline = runs[SIDE_BASELINE];
	*counter = runs[SIDE_RUN]->counters.items[scope->counter].counter;
	slice->view.has_baseline = baseline;
	if (baseline)
		counter->period = common_period(
			counter->period,
			baseline->counters.items[run_find_counter(baseline, counter->name)].counter.period);
	if (kind == FROM_IGPROF_TABLES)
		return slice_read_igprof_tables(slice, runs, err);
	if (kind != FROM_RANK_TABLE) {
		const struct stacks *stacks = get_stacks(order);
		return stacks ? (kind == FROM_TREE ? slice_read_call_tree
						   : slice_read_holdings)(slice, stacks, runs, scope, err)
			      : -1;
	}
	if (scope_filters(scope) > 1)
		return error_set(err, "%s", store_why_no_tree(store, scope));
	return slice_read_rank(slice, runs[SIDE_RUN], scope->counter,
			       run_find_rank(runs[SIDE_RUN], scope->values[FACET_RANK])->number, err);
}

static int build(struct slice *slice, void *context)
{
	struct order *order = context;
	const struct run *run = &order->store->runs[SIDE_RUN];
	if (read_slice(slice, order))
		return -1;
	/* The id of a function without a cost in the run may be the baseline's. */
	for (uint32_t i = 0; i < slice->keys.count; i++)
		if (slice->graph.rows[i].total[SIDE_RUN].value &&
		    run_is_python(run, (uint64_t)slice->keys.items[i].id + 1))
			slice->view.functions.items[i].kind = FRAME_PYTHON;
	return 0;
}

/* Ranges that are spelled differently share a slice if they come to the same bins. */
static uint64_t hash_range(uint64_t key, const struct store *store, const struct scope *scope)
{
	struct bin_range bins[SIDES];
	struct error ignored;
	for (enum side side = 0; side < SIDES; side++)
		if (range_find(&bins[side], &store->runs[side], scope, &ignored))
			bins[side] = (struct bin_range){ 0 };
	return key ^ hash_bytes((const char *)bins, sizeof bins);
}

const struct slice *store_slice(struct store *store, const struct scope *scope, enum slice_need need,
				struct error *err)
{
	const enum slice_kind kind = choose_kind(store, scope, need);
	uint64_t key = hash_text(HASH_START + kind,
				 store->runs[SIDE_RUN].counters.items[scope->counter].counter.name);
	for (enum facet facet = 0; facet < FACETS; facet++)
		key = hash_text(key, scope->values[facet] ?: "");
	if (scope_has_range(scope))
		key = hash_range(key, store, scope);
	return slice_cache_use(&store->cache, key, build, &(struct order){ store, scope, kind, err });
}

void store_drop(struct store *store, const struct slice *slice)
{
	slice_cache_drop(&store->cache, slice);
}

void store_free_slices(struct store *store)
{
	slice_cache_empty(&store->cache);
	malloc_trim(0);
}

static void read_main_tree(void *context)
{
	struct store *store = context;
	struct error ignored; /* the first page that needs the tree fails in the same way, and says why */
	const struct slice *slice = store_slice(
		store, &(struct scope){ .counter = store->runs[SIDE_RUN].reported }, NEED_TREE, &ignored);
	if (slice)
		store_drop(store, slice);
}

static void *prepare(void *store)
{
	attempt_run(ATTEMPT_PATIENT, read_main_tree, store);
	store_release(store);
	return NULL;
}

void store_prepare(struct store *store)
{
	pthread_t thread;
	store_hold(store);
	if (store->runs[SIDE_RUN].has_tree && pthread_create(&thread, NULL, prepare, store) == 0)
		pthread_detach(thread);
	else
		store->holders--;
}

/* This also builds the slice of the first page, so that a damaged database is reported on the terminal. */
static int open_runs(struct store *store, struct error *err)
{
	for (enum side side = 0; side < SIDES && store->files[side].path; side++) {
		stat(store->files[side].path, &store->statuses[side]);
		struct database *db = database_open(store->files[side].path, store->files[side].name, err);
		if (!db || run_open(&store->runs[side], db, store->strings, err))
			return -1;
	}
	const struct scope scope = { .counter = store->runs[SIDE_RUN].reported };
	const char *fault =
		store_run(store, SIDE_BASELINE)
			? baseline_fault(store, &scope, choose_kind(store, &scope, NEED_ROWS), store->strings)
			: NULL;
	if (fault)
		return error_set(err, "%s: cannot be the baseline: %s", store->files[SIDE_BASELINE].name,
				 fault);
	store->first_slice = store_slice(store, &scope, NEED_ROWS, err);
	return store->first_slice ? 0 : -1;
}

struct opening {
	const struct store_file *files;
	struct error *err;
	struct store *store; /* NULL after a failure */
};

static void undo_opening(void *context)
{
	struct opening *opening = context;
	store_release(opening->store);
	opening->store = NULL;
}

static void open_store(void *context)
{
	struct opening *opening = context;
	struct store *store = opening->store = allocate(1, sizeof *store);
	struct attempt_cleanup cleanup;
	*store = (struct store){ 1, .stacks_lock = PTHREAD_MUTEX_INITIALIZER, .cache = SLICE_CACHE_EMPTY };
	attempt_push(&cleanup, undo_opening, opening);
	store->strings = strings_create();
	for (enum side side = 0; side < SIDES; side++) {
		store->files[side] = opening->files[side];
		store->files[side].path = strings_intern(store->strings, opening->files[side].path);
		store->files[side].name = strings_intern(store->strings, opening->files[side].name);
	}
	const int rc = open_runs(store, opening->err);
	attempt_pop();
	if (rc)
		undo_opening(opening);
}

struct store *store_open(const struct store_file files[SIDES], struct error *err)
{
	struct opening opening = { files, .err = err };
	if (!attempt_run(ATTEMPT_PATIENT, open_store, &opening))
		error_set(err, "%s: cannot read the profile: out of memory", files[SIDE_RUN].name);
	return opening.store;
}

void store_hold(struct store *store)
{
	store->holders++;
}

void store_release(struct store *store)
{
	if (--store->holders)
		return;
	if (store->first_slice)
		store_drop(store, store->first_slice);
	slice_cache_empty(&store->cache);
	stacks_free(&store->stacks);
	for (enum side side = 0; side < SIDES; side++)
		run_close(&store->runs[side]);
	strings_destroy(store->strings);
	free(store);
}

bool store_is_stale(const struct store *store)
{
	bool changed = false;
	for (enum side side = 0; side < SIDES && store->files[side].path; side++) {
		const struct stat *old = &store->statuses[side];
		struct stat now;
		if (store->files[side].is_temporary || stat(store->files[side].path, &now) != 0)
			return false;
		changed |= now.st_ino != old->st_ino || now.st_size != old->st_size ||
			   now.st_mtim.tv_sec != old->st_mtim.tv_sec ||
			   now.st_mtim.tv_nsec != old->st_mtim.tv_nsec;
	}
	return changed;
}
