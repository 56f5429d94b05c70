#include "navigator/widgets/job_news.h"

#include <inttypes.h>
#include <time.h>

#include "analyse/model/checkpoint_age.h"

/* The edition changes whenever a process is added or has a later dump. */
static uint64_t edition_of(const struct run *run)
{
	uint64_t edition = 0;
	for (uint32_t i = 0; i < run->processes.count; i++) {
		const struct process *process = &run->processes.items[i];
		const int64_t facts[] = { process->pid, process->start_ns, process->duration_ns,
					  process_is_checkpoint(process) };
		edition += hash_bytes((const char *)facts, sizeof facts);
	}
	return edition;
}

static const char *describe_job(const struct page *page, bool is_followed)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return checkpoint_age_sentence(page->run->processes.items, page->run->processes.count,
				       (int64_t)now.tv_sec * 1000000000 + now.tv_nsec, page->strings)
		       ?: is_followed ? "The job has not ended: some of its processes have no final dump yet."
				      : "The job has ended.";
}

void job_news_write_always(const struct page *page)
{
	const char *trouble = store_followed(page->store);
	html_printf(page->out, "<p class=\"note\" id=\"news\" data-edition=\"%s\"",
		    page_format(page, "%" PRIx64, edition_of(page->run)));
	if (trouble)
		html_printf(page->out, " data-followed");
	html_printf(page->out, ">%s", describe_job(page, trouble));
	if (trouble && *trouble)
		html_printf(page->out, " Newer data could not be read: %s.", trouble);
	html_printf(page->out, "</p>\n");
}

void job_news_write(const struct page *page)
{
	if (store_followed(page->store))
		job_news_write_always(page);
}

bool job_news_replaces(const struct page *page, const char *note)
{
	return store_followed(page->store) && string_starts(note, "The job did not end");
}
