#include "analyse/model/notes.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/model/endings.h"
#include "analyse/model/jit_advice.h"
#include "analyse/model/overhead.h"
#include "analyse/model/ratios.h"
#include "analyse/model/traffic.h"

/* Code without names or lines gets a note from this share on. */
enum { LEAST_PERCENT = 5 };

/* The path may be NULL. */
static void add_about_object(struct notes *notes, const char *path, const char *interned)
{
	if (table_intern(&notes->sentences, &interned, sizeof(interned)) == notes->objects.count)
		*array_push(&notes->objects) = path;
}

void notes_add_sentence(struct notes *notes, const char *interned)
{
	add_about_object(notes, NULL, interned);
}

void notes_free(struct notes *notes)
{
	table_free(&notes->sentences);
	array_free(&notes->objects);
}

void notes_keep_objects(struct notes *notes, const char *const *paths, uint32_t count)
{
	struct notes all = *notes;

	notes->sentences = (typeof(notes->sentences)){ 0 };
	notes->objects = (typeof(notes->objects)){ 0 };
	for (uint32_t i = 0; i < all.sentences.count; i++) {
		bool is_kept = !all.objects.items[i];

		for (uint32_t k = 0; k < count && !is_kept; k++)
			is_kept = paths[k] == all.objects.items[i];
		if (is_kept)
			add_about_object(notes, all.objects.items[i], all.sentences.items[i]);
	}
	notes_free(&all);
}

void notes_on_endings(struct notes *notes, const struct profile *profile, enum noted_endings noted,
		      const char *prefix)
{
	struct endings endings =
		endings_find(profile->processes.items, profile->processes.count, notes->strings);

	for (uint32_t i = 0; i < endings.count; i++) {
		const struct ending *ending = &endings.items[i];

		if (noted == NOTED_FOR_LEAKS && ending->kind < ENDING_FAILURE)
			notes_add(notes, "%s%s, so blocks that were still in use count as leaks.", prefix,
				  ending->clause);
		else if (ending->kind == ENDING_ABORT ||
			 (ending->kind == ENDING_SNAPSHOT && noted != NOTED_ABORTS && ending->has_unranked))
			notes_add(notes, "%s%s, so only the work up to then is here.", prefix,
				  ending->clause);
		else if (ending->kind == ENDING_FAILURE && noted == NOTED_FAILURES && ending->has_most_work)
			notes_add(notes, "%s%s, so work may be missing.", prefix, ending->clause);
	}
	free(endings.items);
}

/* Counters of different families never come from the same events. A loss names only the first counter of its
 * mode, so the counters that are not listed here count as one family. */
static unsigned family_of(const char *counter)
{
	return string_starts(counter, "MEM_") || string_starts(counter, "MMAP_") ? 1
	       : string_starts(counter, "FD_")                                   ? 2
	       : !strcmp(counter, "THROWS")                                      ? 3
	       : string_starts(counter, "MPI_")                                  ? 4
	       : string_starts(counter, "IO_")                                   ? 5
										 : 0;
}

/* Whether a report on the column also has figures of that counter. */
static bool is_shown_beside(const char *counter, const struct profile *profile, uint32_t column,
			    enum notes_scope scope)
{
	const char *own = profile->columns.items[column].counter.name;

	return scope == NOTES_RELATED_COUNTERS &&
	       (traffic_of_counter(own) == TRAFFICS ? counter_is_related(counter)
						    : traffic_shares_mode(counter, own));
}

static bool loss_concerns_report(const struct loss *loss, const struct profile *profile, uint32_t column,
				 enum notes_scope scope)
{
	return scope == NOTES_EVERY_COUNTER || !loss->counter ||
	       !profile_find_column(profile, loss->counter) ||
	       is_shown_beside(loss->counter, profile, column, scope) ||
	       family_of(loss->counter) == family_of(profile->columns.items[column].counter.name);
}

/* The losses of all processes are summed by counter and cause, so that a large job does not get a note per
 * rank. */
static void note_losses(struct notes *notes, const struct profile *profile, uint32_t column,
			enum notes_scope scope, const char *prefix)
{
	struct cause {
		const char *counter, *cause;
		int64_t count;
	};
	TABLE(struct cause) causes = { 0 };

	for (uint32_t i = 0; i < profile->losses.count; i++) {
		const struct loss *loss = &profile->losses.items[i];
		struct cause cause = { loss->counter, loss->cause, 0 };

		if (!loss_concerns_report(loss, profile, column, scope))
			continue;
		int64_t *sum = &table_entry(&causes, &cause, offsetof(struct cause, count))->count;
		if (loss->count > 0 && __builtin_add_overflow(*sum, loss->count, sum))
			*sum = INT64_MAX;
	}
	for (uint32_t i = 0; i < causes.count; i++) {
		const struct cause *cause = &causes.items[i];

		notes_add(notes, "%s%" PRId64 " %s of %s %s lost%s and %s in no total: %s.", prefix,
			  cause->count, cause->count == 1 ? "event" : "events", cause->counter ?: "a counter",
			  cause->count == 1 ? "was" : "were",
			  profile_is_ranged(profile) ? " at some time in the whole run" : "",
			  cause->count == 1 ? "is" : "are", cause->cause ?: "cause unknown");
	}
	table_free(&causes);
}

static void note_counter(struct notes *notes, const struct profile *profile, const struct column *column,
			 bool is_shown, const char *prefix)
{
	const struct counter *counter = &column->counter;

	if (counter->interval > 0)
		notes_add(notes, "%s%s is an estimate: the heap was sampled about once in %" PRId64 " bytes.",
			  prefix, counter->name, counter->interval);
	else if (counter->method == METHOD_SAMPLED &&
		 (counter->unit == UNIT_BYTES || counter->unit == UNIT_COUNT))
		notes_add(notes, "%s%s is an estimate from samples.", prefix, counter->name);
	if (counter->error > 0 && is_shown)
		notes_add(notes, "%sThe total of %s is within %" PRId64 " %s of the true one.", prefix,
			  counter->name, counter->error,
			  counter->unit == UNIT_COUNT ? "events" : unit_names[counter->unit]);
	/* A merged dump does not record that the periods of its inputs differed, but it then has more ticks
	 * than samples. */
	if (column->periods_differ || (profile->processes.count > 1 && counter->unit == UNIT_NANOSECONDS &&
				       counter->method == METHOD_SAMPLED &&
				       column->total.value / counter->period > column->total.count))
		notes_add(notes,
			  "%sThe inputs have different periods for %s, so one tick here is %" PRId64 " %s.",
			  prefix, counter->name, counter->period,
			  counter->unit == UNIT_COUNT ? "events" : unit_names[counter->unit]);
	if (column->dumps < profile->dumps && (is_shown || strcmp(counter->name, COUNTER_THREAD_STACKS) != 0))
		notes_add(notes, "%s%s is in only %u of the %u dumps.", prefix, counter->name, column->dumps,
			  profile->dumps);
	if (!strcmp(counter->name, "MEM_PEAK") && profile->heap_peaks.count > 1)
		notes_add(notes,
			  "%sMEM_PEAK adds up the peaks of %u processes, which need not have coincided.",
			  prefix, profile->heap_peaks.count);
}

/* Maxima do not add up, so the share of such a counter is measured by its counts. A fall counts by its size.
 */
static int64_t summable(const struct column *column, struct amount amount)
{
	return column->counter.combine == COMBINE_SUM ? llabs(amount.value) : amount.count;
}

/* What the place adds to the total that the report states. */
static int64_t counted_at(const struct notes *notes, const struct profile *profile,
			  const struct column *column, uint32_t place)
{
	int64_t amount = summable(column, column->amounts.items[place]);

	return amount && (notes->keeps_overhead || !place_is_overhead(profile, place)) ? amount : 0;
}

/* Picks a frame of a stack. `caller` is NULL for the outermost frame, and `marker` is an interned name. */
typedef bool frame_test(const struct frame *frame, const struct frame *caller, const char *marker);

/* Returns the percentage of the column whose stacks hold a frame that the test picks. */
static double percent_under(const struct notes *notes, const struct profile *profile,
			    const struct column *column, frame_test *picks, const char *marker)
{
	const struct frame *frames = profile->frames.items;
	const struct node *nodes = profile->tree.nodes.items;
	bool occurs = false;
	int64_t sum = 0, total = 0;

	marker = strings_intern(profile->strings, marker);
	/* Frame 0 stands in for any caller, so that most profiles need no pass over their stacks. */
	for (uint32_t i = 1; i < profile->frames.count; i++)
		occurs |= picks(&frames[i], &frames[0], marker);
	if (!occurs)
		return 0;

	bool *marked = allocate(profile->tree.nodes.count, sizeof(*marked));
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
		uint32_t parent = nodes[node].parent;

		marked[node] = marked[parent] || picks(&frames[nodes[node].key],
						       parent ? &frames[nodes[parent].key] : NULL, marker);
	}
	for (uint32_t place = 0; place < column->amounts.count; place++) {
		int64_t amount = counted_at(notes, profile, column, place);

		total += amount;
		sum += marked[profile->places.items[place].node] ? amount : 0;
	}
	free(marked);
	return total ? 100 * (double)sum / (double)total : 0;
}

static bool is_marker(const struct frame *frame, const struct frame *caller, const char *marker)
{
	(void)caller;
	return frame->name == marker;
}

/* Directly under [broken stack], the guess has failed and no caller is shown. */
static bool has_guessed_caller(const struct frame *frame, const struct frame *caller, const char *broken)
{
	return frame->is_guessed && caller && caller->name != broken;
}

static bool is_unnamed_generated(const struct frame *frame, const struct frame *caller, const char *unused)
{
	(void)caller;
	(void)unused;
	return frame->kind == FRAME_GENERATED && !frame->name;
}

double notes_marked_percent(const struct notes *notes, const struct profile *profile,
			    const struct column *column, const char *marker)
{
	return percent_under(notes, profile, column, is_marker, marker);
}

double notes_guessed_percent(const struct notes *notes, const struct profile *profile,
			     const struct column *column)
{
	return percent_under(notes, profile, column, has_guessed_caller, "[broken stack]");
}

/* The library leaves these two out of the stacks of the regions that it follows. */
static bool is_run_by_unfollowed_team(const struct frame *frame, const struct frame *caller,
				      const char *unused)
{
	(void)unused;
	return frame_is_outlined(frame) && caller &&
	       (caller->parent_mark || !string_compare(caller->name, "gomp_thread_start") ||
		!string_compare(caller->name, "__kmp_invoke_microtask"));
}

/* Markers such as [broken stack] are rows of every report. They get a note only if they are large enough to
 * mislead. */
static void note_markers(struct notes *notes, const struct profile *profile, const struct column *column,
			 const char *prefix)
{
	static const struct {
		const char *marker, *meaning;
	} markers[] = {
		{ "[broken stack]", "has unknown callers" },
		{ "[stack gap]", "lacks the middle of a very deep stack" },
		{ "[unsampled]", "was caught by no sample" },
	};

	for (size_t i = 0; i < LENGTH(markers); i++) {
		double percent = notes_marked_percent(notes, profile, column, markers[i].marker);

		if (percent >= 1)
			notes_add(notes, "%s%.1f%% of %s %s; see %s.", prefix, percent, column->counter.name,
				  markers[i].meaning, markers[i].marker);
	}

	double guessed = notes_guessed_percent(notes, profile, column);
	if (guessed >= 1)
		notes_add(notes,
			  "%s%.1f%% of %s is in stacks through code without unwind tables, whose callers "
			  "were guessed.",
			  prefix, guessed, column->counter.name);
	if (percent_under(notes, profile, column, is_run_by_unfollowed_team, "") >= 1)
		notes_add(notes,
			  "%sOpenMP's workers stand apart from the stacks that gave them work, and their "
			  "waits count as "
			  "work, as with a runtime that is linked statically.",
			  prefix);
}

/* Generated code often spends its time in the libraries that it calls, so those count too. */
static void note_generated_code(struct notes *notes, const struct profile *profile,
				const struct column *column, const char *prefix)
{
	double percent = percent_under(notes, profile, column, is_unnamed_generated, "");

	if (percent >= LEAST_PERCENT)
		notes_add(notes, "%s%.1f%% of %s is in or under generated code without a name. %s", prefix,
			  percent, column->counter.name, jit_advice(profile));
}

static bool lacks_name(const struct profile *profile, uint32_t frame)
{
	return !profile_outer_frame(profile, frame)->name;
}

static bool lacks_line(const struct profile *profile, uint32_t frame)
{
	return !profile->frames.items[frame].source;
}

static bool starts_with_word(const char *warning, const char *word)
{
	return string_starts(warning, word) && warning[strlen(word)] == ' ';
}

static bool has_warning(const struct profile *profile, const char *path)
{
	for (uint32_t i = 0; i < profile->warnings.count; i++)
		if (starts_with_word(profile->warnings.items[i].text, path))
			return true;
	return false;
}

/* A warning that starts with the path of an object is about that one alone. Returns the path, or NULL. */
static const char *object_of_warning(const struct profile *profile, const char *warning)
{
	for (uint32_t i = 1; *warning == '/' && i < profile->objects.count; i++)
		if (starts_with_word(warning, profile->objects.items[i].path))
			return profile->objects.items[i].path;
	return NULL;
}

/* Adds a note for each object in which the frames that lacks() picks, such as those without a name, have at
 * least 5% of the column as self cost. */
static void note_objects(struct notes *notes, const struct profile *profile, const struct column *column,
			 bool (*lacks)(const struct profile *, uint32_t), const char *what,
			 const char *prefix)
{
	int64_t *sums = allocate(profile->objects.count, sizeof(*sums));
	double total = 0;
	uint32_t *originals = profile_originals(profile);

	for (uint32_t place = 0; place < column->amounts.count; place++) {
		uint32_t frame = profile->tree.nodes.items[profile->places.items[place].node].key;
		int64_t amount = counted_at(notes, profile, column, place);

		total += (double)amount;
		if (lacks(profile, frame))
			sums[originals[profile->frames.items[frame].object]] += amount;
	}
	for (uint32_t i = 1; i < profile->objects.count; i++) {
		const char *path = profile->objects.items[i].path;

		if (sums[i] && 100 * (double)sums[i] >= LEAST_PERCENT * total && *path != '[' &&
		    !has_warning(profile, path))
			add_about_object(notes, path,
					 strings_format(notes->strings, "%s%.1f%% of %s is in code of %s %s.",
							prefix, 100 * (double)sums[i] / total,
							column->counter.name, path, what));
	}
	free(originals);
	free(sums);
}

void notes_on_lines(struct notes *notes, const struct profile *profile, uint32_t column)
{
	note_objects(notes, profile, &profile->columns.items[column], lacks_line,
		     profile->has_lineless_input
			     ? "without source lines; perf script prints them with -F +srcline, and none are "
			       "read from gmon.out"
			     : "without source lines or inlined functions; those need a build with -g, or a "
			       "debug file",
		     "");
}

/* Whether the other profile has objects with this base name, but none of this build. */
static bool is_rebuilt(const struct object *object, const struct profile *other)
{
	const char *build = object_identity(object, other->strings);
	bool has_duplicate = false;

	for (uint32_t i = 1; build && i < other->objects.count; i++)
		if (!strcmp(path_base(object->path), path_base(other->objects.items[i].path))) {
			if (object_identity(&other->objects.items[i], other->strings) == build)
				return false;
			has_duplicate = true;
		}
	return has_duplicate;
}

static void note_unmatched_code(struct notes *notes, const struct profile *profile,
				const struct profile *other)
{
	bool *unnamed = allocate(profile->objects.count, sizeof(*unnamed));

	for (uint32_t i = 1; i < profile->frames.count; i++)
		unnamed[profile->frames.items[i].object] |= !profile->frames.items[i].name;
	for (uint32_t i = 1; i < profile->objects.count; i++) {
		const struct object *object = &profile->objects.items[i];

		if (unnamed[i] && is_rebuilt(object, other))
			notes_add(notes,
				  "The runs have different builds of %s, and its unnamed code cannot be "
				  "matched, so changes there mean nothing. Keep the old binary under "
				  "--symbol-path, or --merge the baseline before rebuilding.",
				  path_base(object->path));
	}
	free(unnamed);
}

void notes_on_comparison(struct notes *notes, const struct profile *run, const struct profile *baseline)
{
	note_unmatched_code(notes, run, baseline);
	note_unmatched_code(notes, baseline, run);
}

void notes_on_compared_lines(struct notes *notes, const struct profile *run, const struct profile *baseline)
{
	for (uint32_t i = 1; i < run->objects.count; i++)
		if (is_rebuilt(&run->objects.items[i], baseline))
			notes_add(notes,
				  "The runs have different builds of %s. Lines are matched by number, so "
				  "one that has moved shows as a fall and a growth.",
				  path_base(run->objects.items[i].path));
}

void notes_on_paths(struct notes *notes, const struct profile *profile, const char *prefix)
{
	const char *sentence = path_groups_sentence(&profile->paths, notes->strings);

	if (sentence)
		notes_add(notes, "%s%s", prefix, sentence);
}

void notes_on_traffic(struct notes *notes, const struct profile *profile)
{
	if (profile->lacks_pairs)
		notes_add(notes,
			  "Some pairs of ranks are left out, since --ranks picks only a part of the block "
			  "that they were merged into; use the original dumps.");
	if (profile->lacks_traffic)
		notes_add(
			notes,
			"The histograms of sizes, and any pairs of ranks, are left out: they are known only "
			"for all calls of the whole run, and cannot follow a filter or a range.");
}

/* A warning whose first word is the name of a counter is about that one alone. */
static bool concerns_report(const char *warning, const struct profile *profile, uint32_t column,
			    enum notes_scope scope)
{
	for (uint32_t i = 0; i < profile->left_out.count; i++)
		if (starts_with_word(warning, profile->left_out.items[i]))
			return false;
	for (uint32_t i = 0; scope != NOTES_EVERY_COUNTER && i < profile->columns.count; i++) {
		const char *name = profile->columns.items[i].counter.name;

		if (starts_with_word(warning, "MEM_*"))
			return string_starts(profile->columns.items[column].counter.name, "MEM_");
		if (starts_with_word(warning, name))
			return i == column || is_shown_beside(name, profile, column, scope);
	}
	return true;
}

void notes_collect(struct notes *notes, const struct profile *profile, uint32_t column,
		   enum notes_scope scope, const char *prefix)
{
	note_losses(notes, profile, column, scope, prefix);
	for (uint32_t i = 0; i < profile->warnings.count; i++)
		if (concerns_report(profile->warnings.items[i].text, profile, column, scope))
			add_about_object(notes, object_of_warning(profile, profile->warnings.items[i].text),
					 strings_format(notes->strings, "%s%s", prefix,
							profile->warnings.items[i].text));
	for (uint32_t i = 0; i < profile->columns.count; i++)
		if (scope == NOTES_EVERY_COUNTER || i == column)
			note_counter(notes, profile, &profile->columns.items[i], i == column, prefix);
	if (profile->lacks_stacks &&
	    strcmp(profile->columns.items[column].counter.name, COUNTER_THREAD_STACKS) != 0)
		notes_add(notes,
			  "%sThe merge has only flat profiles of these ranks, so this report lacks counts of "
			  "events, "
			  "and cannot say how much ipp itself took or had to guess; the original dumps can.",
			  prefix);
	note_markers(notes, profile, &profile->columns.items[column], prefix);
	note_generated_code(notes, profile, &profile->columns.items[column], prefix);
	note_objects(notes, profile, &profile->columns.items[column], lacks_name,
		     "without a name; that needs its symbols, or a debug file under --symbol-path", prefix);
}
