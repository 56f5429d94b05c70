#include "analyse/model/checkpoint_age.h"

#include <math.h>
#include <time.h>

#include "analyse/model/endings.h"
#include "analyse/model/profile.h"

bool process_is_checkpoint(const struct process *process)
{
	return !string_compare(process->end, "checkpoint");
}

static const char *span_text(int64_t ns, struct strings *strings)
{
	static const struct {
		const char *name;
		double seconds, below;
	} units[] = {
		{ "s", 1, 120 }, { " minutes", 60, 120 }, { " hours", 3600, 48 }, { " days", 86400, INFINITY }
	};
	double seconds = ns > 0 ? (double)ns / 1e9 : 0;
	size_t i = 0;

	while (seconds / units[i].seconds >= units[i].below)
		i++;
	double number = seconds / units[i].seconds;
	return strings_format(strings, "%.*f%s", number < 10, number, units[i].name);
}

static const char *date_text(int64_t time_ns, struct strings *strings)
{
	time_t seconds = time_ns / 1000000000;
	struct tm parts;
	char text[64] = "";

	if (gmtime_r(&seconds, &parts))
		strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S UTC", &parts);
	return strings_intern(strings, text);
}

static const char *between(const char *first, const char *last, struct strings *strings)
{
	return first == last ? first : strings_format(strings, "%s to %s", first, last);
}

/* A checkpoint's time counts from the start of the earliest process that shares its run id, which a wrapper
 * does. The ranks of a job start together, so it does not matter that each may have an id of its own. */
static const char *ages_text(const struct process *processes, uint32_t count, int64_t now_ns,
			     struct strings *strings)
{
	struct launch {
		const char *run;
		int64_t start_ns;
	};
	TABLE(struct launch) launches = { 0 };
	int64_t oldest = INT64_MAX, newest = 0, shortest = INT64_MAX, longest = 0;

	for (int pass = 0; pass < 2; pass++)
		for (const struct process *process = processes; process < processes + count; process++) {
			struct launch own = { process->run, process->start_ns };

			if (!process_has_times(process))
				continue;
			struct launch *launch = table_entry(&launches, &own, sizeof(own.run));
			int64_t end_ns = process->start_ns + process->duration_ns;
			launch->start_ns = own.start_ns < launch->start_ns ? own.start_ns : launch->start_ns;
			if (!pass || !process_is_checkpoint(process))
				continue;
			oldest = end_ns < oldest ? end_ns : oldest;
			newest = end_ns > newest ? end_ns : newest;
			shortest =
				end_ns - launch->start_ns < shortest ? end_ns - launch->start_ns : shortest;
			longest = end_ns - launch->start_ns > longest ? end_ns - launch->start_ns : longest;
		}
	table_free(&launches);
	if (!newest)
		return "";
	const char *into = between(span_text(shortest, strings), span_text(longest, strings), strings);
	if (now_ns == ABSENT)
		return strings_format(strings, " from %s into the run, written by %s", into,
				      date_text(newest, strings));
	return strings_format(
		strings, " from %s into the run, written %s ago", into,
		between(span_text(now_ns - newest, strings), span_text(now_ns - oldest, strings), strings));
}

const char *checkpoint_age_sentence(const struct process *processes, uint32_t count, int64_t now_ns,
				    struct strings *strings)
{
	struct endings endings = endings_find(processes, count, strings);
	const char *sentence = NULL;
	uint32_t checkpoints = 0;

	for (uint32_t i = 0; i < count; i++)
		checkpoints += process_is_checkpoint(&processes[i]);
	for (uint32_t i = 0; i < endings.count; i++)
		if (endings.items[i].kind == ENDING_CHECKPOINT)
			sentence = strings_format(strings, "The job did not end: %s. What is here %s%s.",
						  endings.items[i].clause,
						  checkpoints > 1 ? "are checkpoints" : "is a checkpoint",
						  ages_text(processes, count, now_ns, strings));
	free(endings.items);
	return sentence;
}
