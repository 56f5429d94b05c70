/* imbalance_in_time.c - what --imbalance adds for a counter of time: an imbalance that moves, and OpenMP's
 * constructs. */
#include "analyse/report/terminal/imbalance.h"

#include "analyse/overview/balance.h"
#include "analyse/overview/constructs.h"

enum { DEFAULT_LIMIT = 10, LEAST_PERCENT = 5, WIDTH = 9 };

#define TIME(ns) amount_text(UNIT_NANOSECONDS, ns).text

static void put_movement(const struct imbalance_report *table, const struct job *job)
{
	struct balance balance;

	balance_find(&balance, job);
	if (balance.is_of_ranks == (table->over == KEY_RANK) && table->over != KEY_PROCESS &&
	    balance.stretches[0].excess > 0 &&
	    100 * balance_hidden(&balance) > LEAST_PERCENT * job->duration) {
		fputs(table->report->options->csv ? "" : "\n", table->screen.out);
		report_remark(table->report, table->screen.out,
			      "The totals hide an imbalance that moves: balance at every moment would save "
			      "%s of %s, and not %s.",
			      TIME(balance.max_over_time - balance.mean), TIME(job->duration),
			      TIME(balance.max - balance.mean));
		report_remark(table->report, table->screen.out,
			      "In it, %s; --from and --to choose such a stretch.",
			      balance_movement(&balance, job));
	}
	balance_free(&balance);
}

static void put_construct(struct imbalance_report *table, const struct job *job,
			  const struct construct *construct)
{
	const char *name = construct_name(construct, 0, job->profile->strings);
	struct csv *csv = &table->csv;

	if (!table->report->options->csv) {
		int used = fprintf(
			table->screen.out, "%*s%c %*s %*s %*s %*s %*s %7.0f %*s  ", WIDTH,
			TIME(construct->saving), construct->is_noise ? '~' : ' ', WIDTH, TIME(construct->min),
			WIDTH, TIME(construct->mean), WIDTH, TIME(construct->max), WIDTH,
			TIME(construct->barrier), WIDTH, TIME(construct->critical), construct->threads, WIDTH,
			construct->openings > 0 ? amount_text(UNIT_COUNT, construct->openings).text : "?");

		name = construct_name(
			construct,
			table->report->options->full_names ? 0 : screen_room(&table->screen, (size_t)used),
			job->profile->strings);
		text_put_line("", name, table->screen.out);
		table->has_noise |= construct->is_noise;
		return;
	}
	csv_text(csv, "part", "openmp");
	csv_text(csv, "function", name);
	csv_amount(csv, "saving", UNIT_NANOSECONDS, construct->saving);
	csv_amount(csv, "min", UNIT_NANOSECONDS, construct->min);
	csv_amount(csv, "mean", UNIT_NANOSECONDS, construct->mean);
	csv_amount(csv, "max", UNIT_NANOSECONDS, construct->max);
	csv_text(csv, "min_member", NULL);
	csv_text(csv, "max_member", NULL);
	csv_text(csv, "member_kind", key_names[KEY_THREAD]);
	csv_number(csv, "members", construct->threads, 0);
	csv_flag(csv, "saving_is_noise", construct->is_noise);
	csv_object(csv, &job->view, construct->function);
	csv_end_row(csv);
}

static void put_constructs(struct imbalance_report *table, const struct job *job)
{
	const struct report_options *options = table->report->options;
	const int64_t limit = report_limit(table->report, DEFAULT_LIMIT);
	struct constructs constructs;

	constructs_find(&constructs, job);
	if (constructs.list.count && !options->csv) {
		screen_print(&table->screen, COLOUR_BOLD,
			     "\n%*s  %*s %*s %*s %*s %*s %7s %*s  OpenMP constructs, per thread", WIDTH,
			     "saving", WIDTH, "min work", WIDTH, "mean work", WIDTH, "max work", WIDTH,
			     "barrier", WIDTH, "critical", "threads", WIDTH, "opened");
		fputc('\n', table->screen.out);
	}
	for (uint32_t i = 0; i < constructs.list.count && i < limit; i++)
		put_construct(table, job, &constructs.list.items[i]);
	if (constructs.list.count > limit && !options->csv)
		fprintf(table->screen.out, "and %u more; --limit shows them\n",
			constructs.list.count - (uint32_t)limit);
	if (constructs.list.count && !job->sees_waiting)
		report_remark(table->report, table->screen.out,
			      "CPU time lacks the waits that threads sleep through; -pr has them.");
	constructs_free(&constructs);
}

/* A sum of ranks that cannot be taken apart has neither, and the tables above stand without them. */
void imbalance_put_times(struct imbalance_report *table)
{
	const struct report *report = table->report;
	struct rank_rows rows;
	struct error unused;
	struct job job;

	if (report->spec->baseline || !job_can_be_of(&table->sides[SIDE_RUN].per_member.view.counter))
		return;
	rows = rank_rows_find(report->profile);
	if (job_open(&job, report->spec, &rows, &unused) == 0) {
		put_constructs(table, &job);
		if (!report->spec->picks_stacks)
			put_movement(table, &job);
	}
	job_close(&job);
	array_free(&rows);
}
