/* event_kinds.c - the table of events, and the parser for the values of -e. */
#include "lib/options/event_kinds.h"

#include "lib/options/values.h"

#include <string.h>

/* Each of these is a default period and the least that is allowed. The defaults are primes, so that samples
 * do not fall in step with a loop. For frequent events they give some hundred samples a second. */
#define OFTEN 10000019, 100000
#define AT_TIMES 1000003, 10000
#define SELDOM 100003, 1000

/* Each of these is a row's type, config and in_scheduler. */
#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, false
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name, false
#define SCHEDULER(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name, true
#define READS(cache, result) \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16, false

#define MAX_PERIOD (UINT64_C(1) << 40)

const struct event_kind_row event_kind_rows[] = {
	{ "cycles", "cpu-cycles", "CPU cycles", HARDWARE(CPU_CYCLES), OFTEN },
	{ "instructions", NULL, "instructions retired", HARDWARE(INSTRUCTIONS), OFTEN },
	{ "cache-references", NULL, "accesses, usually to the last cache", HARDWARE(CACHE_REFERENCES),
	  SELDOM },
	{ "cache-misses", NULL, "those that missed", HARDWARE(CACHE_MISSES), SELDOM },
	{ "branches", "branch-instructions", "branches retired", HARDWARE(BRANCH_INSTRUCTIONS), AT_TIMES },
	{ "branch-misses", NULL, "those that were mispredicted", HARDWARE(BRANCH_MISSES), SELDOM },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", "cycles without an instruction to issue",
	  HARDWARE(STALLED_CYCLES_FRONTEND), OFTEN },
	{ "stalled-cycles-backend", "idle-cycles-backend", "cycles spent waiting for data or a unit",
	  HARDWARE(STALLED_CYCLES_BACKEND), OFTEN },
	{ "ref-cycles", NULL, "cycles at the nominal frequency", HARDWARE(REF_CPU_CYCLES), OFTEN },
	{ "bus-cycles", NULL, "bus cycles", HARDWARE(BUS_CYCLES), AT_TIMES },
	{ "L1-dcache-loads", NULL, "loads from the first data cache", READS(L1D, ACCESS), AT_TIMES },
	{ "L1-dcache-load-misses", NULL, "those that missed", READS(L1D, MISS), SELDOM },
	{ "LLC-loads", NULL, "loads from the last cache", READS(LL, ACCESS), SELDOM },
	{ "LLC-load-misses", NULL, "those that missed", READS(LL, MISS), SELDOM },
	{ "dTLB-loads", NULL, "translations of data addresses", READS(DTLB, ACCESS), AT_TIMES },
	{ "dTLB-load-misses", NULL, "those that missed", READS(DTLB, MISS), SELDOM },
	{ "page-faults", "faults", "page faults", SOFTWARE(PAGE_FAULTS), 101, 1 },
	{ "minor-faults", NULL, "those served from memory", SOFTWARE(PAGE_FAULTS_MIN), 101, 1 },
	{ "major-faults", NULL, "those that waited for a disk", SOFTWARE(PAGE_FAULTS_MAJ), 1, 1 },
	{ "context-switches", "cs", "times that a thread left its CPU", SCHEDULER(CONTEXT_SWITCHES), 1, 1 },
	{ "cpu-migrations", "migrations", "moves to another CPU", SCHEDULER(CPU_MIGRATIONS), 1, 1 },
	{ "task-clock", NULL, "nanoseconds on a CPU", SOFTWARE(TASK_CLOCK), 1000003, EVENT_SHORTEST_NS },
	{ 0 },
};

static const struct event_kind_row raw = { NULL, NULL, NULL, PERF_TYPE_RAW, 0, false, AT_TIMES };

/* Spells a character as in a counter's name: page-faults becomes PAGE_FAULTS. Names are compared in this
 * form. */
static char counter_letter(char c)
{
	return (char)(c == '-' ? '_' : c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static bool is_spelled(const char *name, const char *word, size_t length)
{
	size_t same = 0;

	while (name && same < length && name[same] &&
	       counter_letter(name[same]) == counter_letter(word[same]))
		same++;
	return name && same == length && !name[same];
}

static bool read_number(const char *word, size_t length, unsigned base, uint64_t *number)
{
	*number = 0;
	return length && values_take_digits(&word, base, number) == (int)length;
}

static const struct event_kind_row *read_name(const char *word, size_t length, struct event *event)
{
	const struct event_kind_row *row = event_kind_rows;
	struct text name = TEXT_IN(event->name);

	while (row->name && !is_spelled(row->name, word, length) && !is_spelled(row->alias, word, length))
		row++;
	event->config = row->config;
	if (row->name) {
		text_add(&name, row->name);
		return row;
	}
	size_t prefix = length > 3 && is_spelled("r0x", word, 3) ? 3 : 1;

	if (counter_letter(*word) != 'R' || !read_number(word + prefix, length - prefix, 16, &event->config))
		return NULL;
	text_format(&name, "r%lx", event->config);
	return &raw;
}

/* Parses an event's name, followed by any of :u, :k and :PERIOD. */
static int read_event(const char *word, struct event *event, struct text *error)
{
	size_t length = strcspn(word, ":,");
	const struct event_kind_row *row = read_name(word, length, event);

	if (!row) {
		text_format(error, "-e: there is no event '%.*s'; see --list-events", (int)length, word);
		return -1;
	}
	event->type = row->type;
	event->period = row->period;
	event->in_scheduler = row->in_scheduler;
	for (size_t i = 0; event->name[i]; i++)
		event->counter[i] = counter_letter(event->name[i]);
	for (word += length; *word == ':'; word += length) {
		length = strcspn(++word, ":,");
		if (is_spelled("u", word, length)) {
			event->in_user = true;
		} else if (is_spelled("k", word, length)) {
			event->in_kernel = true;
		} else if (!read_number(word, length, 10, &event->period) ||
			   event->period < row->least_period || event->period > MAX_PERIOD) {
			text_format(error, "-e %s: '%.*s' is not u, k or a period from %lu to %lu",
				    event->name, (int)length, word, row->least_period, MAX_PERIOD);
			return -1;
		}
	}
	if (!event->in_user && !event->in_kernel)
		event->in_user = event->in_kernel = true;
	if (event->in_scheduler && !event->in_kernel)
		text_format(error, "-e %s:u could only count zero: it happens in the kernel", event->name);
	return error->length ? -1 : 0;
}

static int add_event(const char *word, struct event_list *list, struct text *error)
{
	struct event event = { 0 };

	if (read_event(word, &event, error) < 0)
		return -1;
	for (unsigned i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].name, event.name))
			text_format(error, "-e: %s is given twice", event.name);
	if (!error->length && list->count == EVENTS_MAX)
		text_format(error, "-e: there are more than %d events", EVENTS_MAX);
	if (error->length)
		return -1;
	list->items[list->count++] = event;
	return 0;
}

int event_kinds_parse(const struct option_list *words, struct event_list *list, struct text *error)
{
	list->count = 0;
	for (unsigned i = 0; i < words->count; i++) {
		const char *word = words->items[i];

		do {
			if (add_event(word + strspn(word, " "), list, error) < 0)
				return -1;
			word += strcspn(word, ",");
		} while (*word++);
	}
	return 0;
}

struct perf_event_attr event_kinds_attributes(const struct event *event)
{
	return (struct perf_event_attr){ .size = sizeof(struct perf_event_attr),
					 .type = event->type,
					 .config = event->config,
					 .sample_period = event->period,
					 .exclude_user = !event->in_user,
					 .exclude_kernel = !event->in_kernel,
					 .exclude_hv = !event->in_user || !event->in_kernel };
}

struct event event_kinds_clock(uint64_t period_ns, bool in_user)
{
	return (struct event){ .name = "task-clock",
			       .type = PERF_TYPE_SOFTWARE,
			       .config = PERF_COUNT_SW_TASK_CLOCK,
			       .period = period_ns,
			       .in_user = in_user,
			       .in_kernel = !in_user };
}
