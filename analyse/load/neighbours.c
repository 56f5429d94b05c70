/* neighbours.c - looks at the dumps that lie beside the inputs and were not named: those of other processes
 * of the same run, and those of a later run with the same -o. */
#include "analyse/load/steps.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "analyse/load/dump_file.h"
#include "analyse/model/runs.h"

/* A folder may hold the dumps of a whole batch, and opening each is slow on a shared file system. */
enum { MOST_FILES_OPENED = 5000 };

/* The inputs that belong to one ipp command, and the processes of it that are not among them. */
struct family {
	const char *run; /* the key */
	const struct dump_head *first;
	struct rank_set ranks;
	bool has_unranked, has_elder;
	double cpu_ns, others_cpu_ns;
	int64_t max_rss, others_max_rss;
	uint32_t others;
	const struct dump_head *busiest; /* of the others */
};

struct known_process {
	const char *run, *host;
	int64_t pid, start_ns;
	/* The members above are the key. */
	const struct dump_head *head; /* its latest dump, or NULL if it is among the inputs */
};

/* A name in a folder, or the start of one. */
struct folder_entry {
	const char *folder, *name;
};

struct search {
	struct strings *strings;
	const struct dump_head *inputs;
	uint32_t count;
	TABLE(struct folder_entry) files, prefixes;
	bool has_prefix_of_length[NAME_MAX + 1];
	ARRAY(struct dump_head) found;
	uint32_t opened;
};

/* Returns what the names of all dumps of the input's rank start with. They may differ in the pid and in the
 * program's name, which default names have and -o may ask for. */
static const char *shared_prefix(const struct dump_head *head, struct strings *strings)
{
	const char *pid = strstr(head->stem, strings_format(strings, "%" PRId64, head->process.pid));
	const char *program = head->process.program ? strstr(head->stem, head->process.program) : NULL;
	const char *end = pid && (!program || pid < program) ? pid : program;

	if (!head->is_named && string_starts(head->stem, "ipp."))
		return strings_intern(strings, "ipp.");
	return end ? strings_format(strings, "%.*s", (int)(end - head->stem), head->stem)
		   : strings_format(strings, "%s%s", head->stem,
				    strcmp(head->stem, path_base(head->path)) != 0 ? "." : "");
}

static bool has_known_prefix(const struct search *search, struct folder_entry entry)
{
	for (int length = (int)strnlen(entry.name, NAME_MAX); length >= 0; length--) {
		if (!search->has_prefix_of_length[length])
			continue;
		const struct folder_entry prefix = { entry.folder, strings_format(search->strings, "%.*s",
										  length, entry.name) };

		if (table_find(&search->prefixes, &prefix, sizeof(prefix)))
			return true;
	}
	return false;
}

static void search_folder(struct search *search, const struct dump_head *input)
{
	const char *folder = strings_format(search->strings, "%.*s",
					    (int)(path_base(input->path) - input->path), input->path);
	struct dirent **names = NULL;
	int count = scandir(*folder ? folder : ".", &names, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		struct folder_entry entry = { input->folder,
					      strings_intern(search->strings, names[i]->d_name) };
		uint32_t known = search->files.count;

		free(names[i]);
		if (*entry.name == '.' ||
		    (string_ends(entry.name, ".gz") != string_ends(input->output, ".gz") &&
		     !dump_file_is_checkpoint(entry.name)) ||
		    table_intern(&search->files, &entry, sizeof(entry)) < known ||
		    !has_known_prefix(search, entry) || search->opened++ >= MOST_FILES_OPENED)
			continue;
		struct dump_head head = dump_head_read(
			strings_format(search->strings, "%s%s", folder, entry.name), search->strings);
		if (dump_head_is_known(&head) && head.process.run)
			*array_push(&search->found) = head;
	}
	free(names);
}

static bool is_used(const struct dump_head *head)
{
	return dump_head_is_known(head) && head->process.run && !head->is_needless;
}

static void search_folders(struct search *search)
{
	TABLE(const char *) searched = { 0 };

	for (const struct dump_head *in = search->inputs; in < search->inputs + search->count; in++) {
		struct folder_entry entry = { in->folder,
					      strings_intern(search->strings, path_base(in->path)) };

		table_intern(&search->files, &entry, sizeof(entry));
		if (!is_used(in))
			continue;
		entry.name = shared_prefix(in, search->strings);
		table_intern(&search->prefixes, &entry, sizeof(entry));
		search->has_prefix_of_length[strnlen(entry.name, NAME_MAX)] = true;
	}
	for (const struct dump_head *in = search->inputs; in < search->inputs + search->count; in++) {
		uint32_t known = searched.count;

		if (is_used(in) && table_intern(&searched, &in->folder, sizeof(in->folder)) == known)
			search_folder(search, in);
	}
	table_free(&searched);
}

static void add_input(struct family *family, const struct dump_head *head)
{
	const struct process *process = &head->process;

	if (process->start_ns < family->first->process.start_ns)
		family->first = head;
	if (process->mpi_rank != ABSENT)
		rank_set_add(&family->ranks, process->mpi_rank, process->mpi_rank);
	family->has_unranked |= process->mpi_rank == ABSENT;
	family->cpu_ns += process_cpu_ns(process);
	family->max_rss = combined(COMBINE_MAX, family->max_rss, process->max_rss);
}

/* Whether `process` may have started `first`. What a script has run before it called exec is older too. */
static bool is_above(const struct process *process, const struct process *first)
{
	return process->start_ns < first->start_ns && process->pid != first->pid &&
	       process->ppid != first->pid &&
	       (process->pid == first->ppid || process->duration_ns >= first->start_ns - process->start_ns);
}

/* Ranks that are missing altogether have a warning of their own. */
static void add_other(struct family *family, const struct dump_head *head)
{
	const struct process *process = &head->process, *first = &family->first->process;

	if (!family->has_unranked && !rank_set_has(&family->ranks, process->mpi_rank))
		return;
	if (!family->others++ || process_cpu_ns(process) > process_cpu_ns(&family->busiest->process))
		family->busiest = head;
	family->has_elder |= is_above(process, first);
	family->others_max_rss = combined(COMBINE_MAX, family->others_max_rss, process->max_rss);
	/* The time of a program that called exec is also in that of the program that followed it. */
	if (process->pid != first->pid || process->start_ns > first->start_ns)
		family->others_cpu_ns += process_cpu_ns(process);
}

static double missing_share(const struct family *family)
{
	return family->others_cpu_ns > 0 ? family->others_cpu_ns / (family->cpu_ns + family->others_cpu_ns)
					 : 0;
}

static void report_families(struct profile *profile, const struct family *families, uint32_t count,
			    struct neighbours *neighbours)
{
	const struct family *worst = NULL;
	uint32_t others = 0;
	double cpu_ns = 0, others_cpu_ns = 0;

	for (const struct family *family = families; family < families + count; family++) {
		others += family->others;
		cpu_ns += family->cpu_ns;
		others_cpu_ns += family->others_cpu_ns;
		if (!family->others)
			continue;
		if (!worst || family->others_cpu_ns > worst->others_cpu_ns)
			worst = family;
		if (!family->has_elder && missing_share(family) > 0.5)
			neighbours->busier = family->busiest->path;
		if (!family->has_elder && family->others_max_rss / 2 > family->max_rss)
			neighbours->larger = family->busiest->path;
	}
	if (worst)
		profile_warn_locally(profile,
				     "The run has %u more %s, with %.0f%% of its CPU time: %s%s (%s). Name "
				     "%s too, to see the whole run.",
				     others, others == 1 ? "process" : "processes",
				     others_cpu_ns > 0 ? 100 * others_cpu_ns / (cpu_ns + others_cpu_ns) : 0,
				     others == 1 ? "" : "most of all ", worst->busiest->path,
				     worst->busiest->process.program ?: "?",
				     others == 1 ? "that dump" : "their dumps");
}

static struct known_process identify(const struct dump_head *head)
{
	const struct process *process = &head->process;

	return (struct known_process){ process->run, process->host, process->pid, process->start_ns, NULL };
}

static void find_other_processes(struct profile *profile, const struct search *search,
				 struct neighbours *neighbours)
{
	const size_t key_size = offsetof(struct known_process, head);
	TABLE(struct family) families = { 0 };
	TABLE(struct known_process) processes = { 0 };

	for (const struct dump_head *in = search->inputs; in < search->inputs + search->count; in++) {
		struct family fresh = { in->process.run, .first = in };
		struct known_process process = identify(in);

		table_intern(&processes, &process, key_size);
		if (is_used(in))
			add_input(table_entry(&families, &fresh, sizeof(fresh.run)), in);
	}
	for (uint32_t i = 0; i < search->found.count; i++) {
		struct known_process process = identify(&search->found.items[i]);

		process.head = &search->found.items[i];
		struct known_process *known = table_entry(&processes, &process, key_size);
		if (known->head && process.head->process.duration_ns > known->head->process.duration_ns)
			known->head = process.head;
	}
	uint32_t count = families.count;
	for (uint32_t i = 0; i < processes.count; i++) {
		struct family wanted = { .run = processes.items[i].run };
		uint32_t family = table_intern(&families, &wanted, sizeof(wanted.run));

		if (processes.items[i].head && family < count)
			add_other(&families.items[family], processes.items[i].head);
	}
	report_families(profile, families.items, count, neighbours);
	for (uint32_t i = 0; i < count; i++)
		rank_set_free(&families.items[i].ranks);
	table_free(&families);
	table_free(&processes);
}

static void find_later_run(struct profile *profile, const struct search *search,
			   struct neighbours *neighbours)
{
	const struct dump_head *earlier = NULL, *later = NULL;

	for (const struct dump_head *in = search->inputs; in < search->inputs + search->count; in++)
		for (uint32_t i = 0; is_used(in) && in->is_named && i < search->found.count; i++) {
			const struct dump_head *other = &search->found.items[i];

			if (other->output == in->output && other->process.mpi_rank == in->process.mpi_rank &&
			    other->process.run != in->process.run &&
			    dump_head_ended_before(in, other->process.start_ns, 0) &&
			    (!later || other->process.duration_ns > later->process.duration_ns)) {
				earlier = in;
				later = other;
			}
		}
	if (!later)
		return;
	neighbours->later = later->path;
	profile_warn_locally(profile,
			     "%s is left from an earlier run: a later one with the same -o has written %s.",
			     earlier->path, later->path);
}

void neighbours_find(struct profile *profile, const struct dump_head *heads, uint32_t count,
		     struct neighbours *neighbours)
{
	struct search search = { profile->strings, heads, .count = count };

	search_folders(&search);
	find_other_processes(profile, &search, neighbours);
	find_later_run(profile, &search, neighbours);
	table_free(&search.files);
	table_free(&search.prefixes);
	array_free(&search.found);
}
