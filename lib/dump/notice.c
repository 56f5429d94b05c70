/* notice.c - looks for the run's other dumps, and words the closing line. */
#include "lib/dump/notice.h"

#include "lib/base/sys.h"
#include "lib/options/run.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/profiler.h"

#include <dirent.h>
#include <string.h>
#include <sys/resource.h>

static struct destination own;
static const char *own_side_file;

static struct {
	unsigned count, of_ranks;
	uint64_t most_cpu_ns;
	char busiest[PATH_MAX];
} others;

void notice_own_dump(const struct destination *destination, const char *side_file)
{
	own = *destination;
	own_side_file = side_file;
	dump_names_release_main();
}

static bool names_rank(const char *rest)
{
	for (const char *mark = rest; (mark = strstr(mark, ".r")); mark++)
		if (mark[2] >= '0' && mark[2] <= '9')
			return true;
	return false;
}

/* Adds the file to `others` if it is another dump of this run. `rest` is the part of its name after the
 * stem. */
static void count_if_dump(const char *path, const char *rest)
{
	struct stat file;

	if (!strcmp(path, own.path) || sys_stat(path, &file) < 0 || !S_ISREG(file.st_mode))
		return;

	struct dump_head head = dump_names_read_head(path);

	if (head.run_id != process.options.run.id)
		return;
	others.of_ranks += names_rank(rest);
	if (!others.count++ || head.cpu_ns > others.most_cpu_ns) {
		struct text text = TEXT_IN(others.busiest);

		text_add(&text, path);
		others.most_cpu_ns = head.cpu_ns;
	}
}

static void find_others(void)
{
	static _Alignas(struct dirent64) char entries[32 << 10];
	static char stem[PATH_MAX], path[PATH_MAX];
	struct text text = TEXT_IN(stem);

	dump_names_add_stem(&text);

	const char *prefix = text_base_name(stem);
	int folder_length = (int)(prefix - stem);

	text = TEXT_IN(path);
	text_format(&text, "%.*s", folder_length, stem);

	int fd = sys_open(path, O_RDONLY | O_DIRECTORY);

	for (long size; fd >= 0 && (size = SYS(getdents64, fd, entries, sizeof(entries))) > 0;) {
		for (const char *at = entries; at < entries + size;
		     at += ((const struct dirent64 *)at)->d_reclen) {
			const char *name = ((const struct dirent64 *)at)->d_name;

			text = TEXT_IN(path);
			text_format(&text, "%.*s%s", folder_length, stem, name);
			if (text_starts_with(name, prefix))
				count_if_dump(path, name + strlen(prefix));
		}
	}
	if (fd >= 0)
		SYS(close, fd);
}

/* Listing a folder is slow on a cluster's file system, so it is done only if there can be something to find.
 */
static bool may_have_others(void)
{
	return process.has_written || !process.profiled || sys_children_usage().ru_maxrss;
}

/* Returns `path` as the user would type it in the folder where the run was started. */
static const char *as_typed(const char *path, char buffer[PATH_MAX])
{
	const char *folder = process.options.run.folder;
	size_t length = strlen(folder);
	struct text text = text_start(buffer, PATH_MAX);

	if (text_starts_with(path, folder) && path[length] == '/')
		path += length + 1;
	text_add(&text, *path == '-' ? "./" : "");
	text_add_word(&text, path);
	return buffer;
}

/* A process that has no dump of its own names the dump that has the main name. If there is none,
 * notice_print() names the busiest. */
static void use_main_dump(void)
{
	struct text text = TEXT_IN(own.path);

	if (process.options.output && *process.options.output != '|')
		run_add_path(&process.options.run, process.options.output, &text);
	own.kind = OUTPUT_FILE;
	if (text.length && (output_target_kind(own.path) != OUTPUT_FILE || !dump_names_is_of_run(own.path)))
		*own.path = '\0';
}

static const char *report_for_job(void)
{
	const struct options *options = &process.options;

	return options->cpu || options->wall || options->mpi || options->io ? "--overview " : "--imbalance ";
}

static void print_for_job(const char *what)
{
	static char wildcard[PATH_MAX];
	struct text text = TEXT_IN(wildcard);

	dump_names_add_job_wildcard(&text);
	log_notice("%s; next: ipp-analyse %s%s | less", what, report_for_job(), wildcard);
}

static const char *with_side_file(void)
{
	static char phrase[PATH_MAX + 16], name[PATH_MAX];
	struct text text = TEXT_IN(phrase);

	if (own_side_file)
		text_format(&text, " with %s", as_typed(own_side_file, name));
	return phrase;
}

static const char *best_report(void)
{
	static char option[64];
	struct text text = TEXT_IN(option);

	FOR_EACH_PROFILER(profiler) {
		if (!text.length && profiler->report && profiler_has_data(profiler))
			text_format(&text, "%s ", profiler->report);
	}
	return option;
}

static uint64_t used_ns(int who)
{
	struct rusage usage = { 0 };

	SYS(getrusage, who, &usage);
	return sys_timeval_ns(usage.ru_utime) + sys_timeval_ns(usage.ru_stime);
}

/* The dumps that the user should look at. The launched program may be only a wrapper, or a build tool whose
 * work is spread over many children. `own_name` is that of the dump in `own`, as typed. */
static const char *where_work_is(const char *own_name)
{
	static char names[2 * PATH_MAX];
	struct text text = TEXT_IN(names);

	if (!others.count)
		return own_name;

	uint64_t own_ns = dump_names_read_head(own.path).cpu_ns;
	uint64_t all_ns = used_ns(RUSAGE_SELF) + used_ns(RUSAGE_CHILDREN);

	if (own_ns >= others.most_cpu_ns && 2 * own_ns >= all_ns)
		return own_name;
	if (others.count > 1 && 4 * others.most_cpu_ns < 3 * all_ns && process.profiled && own.is_main &&
	    dump_names_add_run_wildcard(&text))
		return names;
	return own_ns >= others.most_cpu_ns ? own_name : as_typed(others.busiest, names);
}

void notice_print(void *unused)
{
	static char first[PATH_MAX], second[PATH_MAX], more[2 * PATH_MAX + 64];
	struct text text = TEXT_IN(more);

	(void)unused;
	if (!process.launched)
		return;
	if (process.options.run.token && sys_unlink(process.options.run.token) == 0) {
		log_warning("-t %s matched no program, so nothing was profiled", process.options.target);
		return;
	}
	if (process.options.quiet || process.options.as_igprof || !job_leads(&process.job, &process.options))
		return;
	if (process.job.is_parallel && (!*own.path || own.kind == OUTPUT_FILE)) {
		if (*own.path)
			text_format(&text, "rank %lu wrote %s%s, and each other writes its own",
				    process.job.rank, as_typed(own.path, first), with_side_file());
		print_for_job(*own.path ? more : "each rank writes a dump");
		*own.path = '\0';
		return;
	}
	/* If -o has fields that differ between processes, the other dumps do not begin with this process's
	 * stem, so it cannot look for them. */
	if (!process.profiled && dump_names_add_field_wildcard(&text)) {
		log_notice("each process that matched writes a dump; next: ipp-analyse %s%s | less",
			   output_pattern_has(&process.options, 'r') ? report_for_job() : "", more);
		return;
	}
	if (!*own.path)
		use_main_dump();
	others.count = others.of_ranks = 0;
	if (may_have_others())
		find_others();
	if (others.of_ranks) {
		text_format(&text, "MPI ranks wrote %u dump%s", others.of_ranks,
			    others.of_ranks == 1 ? "" : "s");
		print_for_job(more);
		*own.path = '\0';
	} else if (!*own.path && others.count) {
		memcpy(own.path, others.busiest, sizeof(own.path));
		if (--others.count)
			text_format(&text, ", the busiest of %u", others.count + 1);
	} else if (others.count) {
		text_format(&text,
			    others.count == 1 ? " and %u more, %s" : " and %u more, the busiest being %s",
			    others.count, as_typed(others.busiest, second));
	}
	if (*own.path && own.kind == OUTPUT_FILE)
		log_notice("wrote %s%s%s; next: ipp-analyse %s%s | less", first, with_side_file(), more,
			   best_report(), where_work_is(as_typed(own.path, first)));
	else if (*own.path)
		log_notice("wrote the profile to %s%s", as_typed(own.path, first), more);
	*own.path = '\0';
}
