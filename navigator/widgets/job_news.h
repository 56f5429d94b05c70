/* job_news.h - tells the reader that the job has not ended, and how old the data is. */
#ifndef NAVIGATOR_WIDGETS_JOB_NEWS_H
#define NAVIGATOR_WIDGETS_JOB_NEWS_H

#include "navigator/widgets/page.h"

/* Writes one paragraph if the job is followed, and otherwise nothing. */
void job_news_write(const struct page *page);

/* Writes that paragraph for any profile. An open page fetches it, and compares its edition with its own. */
void job_news_write_always(const struct page *page);

/* Whether a note of the database says less than that paragraph. */
bool job_news_replaces(const struct page *page, const char *note);

#endif
