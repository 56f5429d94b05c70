/* groups.c - --groups: time by group of regions, and its spread over MPI ranks. */
#include <inttypes.h>
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/model/amount_text.h"
#include "analyse/report/terminal/region_tree.h"
#include "analyse/transform/member_costs.h"

enum time_kind { TIME_SELF, TIME_TOTAL, TIME_KINDS };

struct time_spread {
	uint64_t min, max, sum;
	int64_t min_rank, max_rank;
};

struct group_row {
	const char *name; /* interned; the key */
	uint64_t rank_ns[TIME_KINDS];
	struct time_spread spreads[TIME_KINDS];
};

struct ranked_place {
	int64_t rank; /* the sort key; never negative */
	uint32_t place;
};

struct groups_report {
	struct region_tree tree;
	struct region_query query;
	struct strings *strings;
	TABLE(struct group_row) rows;
	TABLE(struct region_node) names;
	uint32_t shown; /* only so many rows, from the first, are written */
	uint32_t ranks;
	int64_t unranked_ns;   /* the time in regions that belongs to no rank */
	const char *title_end; /* says which side of a comparison this is */
};

static struct group_row *row_of(struct groups_report *state, const struct region_row *row)
{
	struct group_row key = { .name = strings_format(state->strings, "%.*s", (int)row->length,
							row->name) };

	return table_entry(&state->rows, &key, sizeof(key.name));
}

static void time_spread_add(struct time_spread *spread, uint64_t ns, int64_t rank, bool is_first)
{
	if (is_first || ns < spread->min) {
		spread->min = ns;
		spread->min_rank = rank;
	}
	if (is_first || ns > spread->max) {
		spread->max = ns;
		spread->max_rank = rank;
	}
	spread->sum += ns;
}

/* Adds one rank to the spreads. The tree must hold that rank's amounts alone. A group that the rank never
 * entered counts as 0. */
static void add_rank(struct groups_report *state, int64_t rank)
{
	struct region_table table = region_tree_table(&state->tree, &state->query);

	for (const struct region_row *row = table.rows; row < table.rows + table.count; row++) {
		struct group_row *group = row_of(state, row);

		group->rank_ns[TIME_SELF] = row->self.ns;
		group->rank_ns[TIME_TOTAL] = row->total.ns;
	}
	for (struct group_row *group = state->rows.items; group < state->rows.items + state->shown; group++) {
		for (enum time_kind kind = 0; kind < TIME_KINDS; kind++) {
			time_spread_add(&group->spreads[kind], group->rank_ns[kind], rank, !state->ranks);
			group->rank_ns[kind] = 0;
		}
	}
	state->ranks++;
}

static int64_t rank_of_place(const struct profile *profile, uint32_t place)
{
	int64_t process = profile->labels.items[profile->places.items[place].labels].process;

	return process == ABSENT ? ABSENT : profile->processes.items[process].mpi_rank;
}

/* Adds every rank to the spreads, and returns the time in regions that belongs to no rank. */
static int64_t add_each_rank(struct groups_report *state)
{
	const struct profile *profile = state->tree.profile;
	ARRAY(struct ranked_place) places = { 0 };
	int64_t unranked_ns = 0;

	for (uint32_t i = 0; i < profile->processes.count; i++)
		if (profile->processes.items[i].mpi_rank != ABSENT)
			*array_push(&places) =
				(struct ranked_place){ profile->processes.items[i].mpi_rank, NO_INDEX };
	for (uint32_t place = 0; place < profile->places.count; place++) {
		if (!state->tree.indices[profile->places.items[place].node])
			continue;
		if (rank_of_place(profile, place) == ABSENT)
			unranked_ns += column_amount(state->tree.time, place).value;
		else
			*array_push(&places) = (struct ranked_place){ rank_of_place(profile, place), place };
	}
	array_sort(&places, compare_first_uint64, NULL);
	for (uint32_t i = 0; i < places.count;) {
		int64_t rank = places.items[i].rank;

		region_tree_clear(&state->tree);
		for (; i < places.count && places.items[i].rank == rank; i++)
			if (places.items[i].place != NO_INDEX)
				region_tree_add(&state->tree, places.items[i].place);
		add_rank(state, rank);
	}
	array_free(&places);
	return unranked_ns;
}

static int compare_differences(const void *left, const void *right, void *context)
{
	const struct group_row *a = left, *b = right;
	const struct time_spread *x = &a->spreads[*(enum time_kind *)context],
				 *y = &b->spreads[*(enum time_kind *)context];

	return COMPARE(y->max - y->min, x->max - x->min) ?: strcmp(a->name, b->name);
}

static void write_spreads(struct groups_report *state, enum time_kind kind, FILE *out)
{
	struct region_sink sink = region_sink_of(out);

	sort(state->rows.items, state->shown, sizeof(struct group_row), compare_differences, &kind);
	fprintf(out, "\n%s time across %" PRIu32 " MPI ranks%s\n", kind == TIME_SELF ? "Self" : "Total",
		state->ranks, state->title_end);
	fprintf(out, "%*s%7s%*s%*s%7s%*s  group\n", REGION_TIME_WIDTH, "min", "rank", REGION_TIME_WIDTH,
		"mean", REGION_TIME_WIDTH, "max", "rank", REGION_TIME_WIDTH, "max-min");
	for (const struct group_row *group = state->rows.items; group < state->rows.items + state->shown;
	     group++) {
		const struct time_spread *spread = &group->spreads[kind];

		region_print_time(&sink, spread->min);
		fprintf(out, " %6" PRId64, spread->min_rank);
		region_print_time(&sink, spread->sum / state->ranks);
		region_print_time(&sink, spread->max);
		fprintf(out, " %6" PRId64, spread->max_rank);
		region_print_time(&sink, spread->max - spread->min);
		fputs("  ", out);
		region_print_name(&sink, group->name, strlen(group->name));
		fputc('\n', out);
	}
}

/* Records the groups of each region's name, since the flat profiles of summed ranks know a region only by
 * name. Returns false if two regions of one name are in different groups. */
static bool list_names(struct groups_report *state)
{
	for (uint32_t i = 1; i < state->tree.nodes.count; i++) {
		const struct region_node *node = &state->tree.nodes.items[i];

		if (node->self_ns &&
		    table_entry(&state->names, node, sizeof(node->name))->groups != node->groups)
			return false;
	}
	return true;
}

/* Adds ranks whose trees were summed. Their flat profiles give only self times, so for each rank in turn the
 * tree is replaced by a flat list of its regions. */
static int add_summed_ranks(struct groups_report *state, const struct report *report, struct error *err)
{
	struct region_tree *tree = &state->tree;
	struct member_costs per_member;
	int rc = member_costs_open(&per_member, report->spec, KEY_RANK, err);

	for (uint32_t member = 0; rc == 0 && member < per_member.members.count; member++) {
		member_costs_load(&per_member, member);
		tree->nodes.count = 1;
		for (uint32_t i = 0; i < per_member.present.count; i++) {
			uint32_t function = per_member.present.items[i];
			struct region_node node = {
				.name = tree->profile->frames.items[per_member.frames[function]].name
			};

			if (!function || !node.name)
				continue;

			node.groups = table_entry(&state->names, &node, sizeof(node.name))->groups;
			node.self_ns =
				(uint64_t)(per_member.shares[function].self * tree->time->counter.period);
			*array_push(&tree->nodes) = node;
		}
		add_rank(state, per_member.members.items[member].mpi_rank);
	}
	member_costs_close(&per_member);
	return rc;
}

static bool is_summed(const struct groups_report *state)
{
	return state->tree.profile->summed_ranks.ranges.count;
}

/* Leaves the tree with the amounts of the last rank. */
static int find_spreads(struct groups_report *state, const struct report *report, struct error *err)
{
	struct region_table table = region_tree_table(&state->tree, &state->query);

	for (uint32_t i = 0; i < table.count; i++)
		row_of(state, &table.rows[i]);
	state->shown = state->rows.count;
	state->query.min_percent = 0;
	if (!state->shown)
		return 0;
	if (is_summed(state))
		return add_summed_ranks(state, report, err);
	state->unranked_ns = add_each_rank(state);
	return 0;
}

static void write_comparison(struct groups_report *state, const struct report *report, FILE *out)
{
	struct region_sink sink = region_sink_of(out);

	if (state->ranks < 2)
		return;
	if (report->options->sort != SORT_TOTAL)
		write_spreads(state, TIME_SELF, out);
	if (report->options->sort != SORT_SELF && !is_summed(state))
		write_spreads(state, TIME_TOTAL, out);
	if (report->options->sort != SORT_SELF && is_summed(state))
		fputs("\nTotal time across ranks needs the original dumps.\n", out);
	if (state->unranked_ns) {
		fputs("\nLeft out, as it belongs to no MPI rank:", out);
		region_print_time(&sink, (uint64_t)state->unranked_ns);
		fputc('\n', out);
	}
}

/* The cells are empty where the side has no ranks, lacks the group, or does not know that kind of time. */
static void put_csv_spread(struct csv *csv, struct groups_report *state, const struct group_row *group,
			   enum time_kind kind, const char *side)
{
	const struct time_spread *spread = &group->spreads[kind];
	const char *stem = kind == TIME_SELF ? "self" : "total";
	bool is_known = state->ranks && group < state->rows.items + state->shown &&
			(kind == TIME_SELF || !is_summed(state));
	long double factor = is_known ? 1 : NAN;

	csv_amount(csv, strings_format(state->strings, "%s_min%s", stem, side), UNIT_NANOSECONDS,
		   factor * spread->min);
	csv_amount(csv, strings_format(state->strings, "%s_mean%s", stem, side), UNIT_NANOSECONDS,
		   factor * spread->sum / (state->ranks ?: 1));
	csv_amount(csv, strings_format(state->strings, "%s_max%s", stem, side), UNIT_NANOSECONDS,
		   factor * spread->max);
	csv_number(csv, strings_format(state->strings, "%s_min%s_rank", stem, side),
		   factor * spread->min_rank, 0);
	csv_number(csv, strings_format(state->strings, "%s_max%s_rank", stem, side),
		   factor * spread->max_rank, 0);
}

static void put_csv_spreads(struct csv *csv, const char *name, void *context)
{
	struct groups_report *states = context;

	for (enum side side = 0; side < SIDES && states[side].tree.profile; side++) {
		struct groups_report *state = &states[side];
		const struct group_row *group =
			row_of(state, &(struct region_row){ .name = name, .length = (uint32_t)strlen(name) });

		csv_number(csv, side == SIDE_RUN ? "ranks" : "ranks_baseline", state->ranks, 0);
		for (enum time_kind kind = 0; kind < TIME_KINDS; kind++)
			put_csv_spread(csv, state, group, kind, side == SIDE_RUN ? "" : "_baseline");
	}
}

static int write_tables(struct groups_report states[SIDES], const struct report *report, FILE *out,
			struct error *err)
{
	struct region_tree whole;
	int rc = region_tree_load(&whole, report->profile, err)
			 ?: region_tree_write(&whole, report, REGIONS_GROUPS,
					      &(struct region_columns){ put_csv_spreads, states }, out, err);

	for (struct groups_report *state = states; rc == 0 && state < states + SIDES; state++)
		if (!report->options->csv)
			write_comparison(state, report, out);
		else if (state->ranks && state->unranked_ns)
			notes_add(report->notes, "The spreads%s leave out %s that belongs to no MPI rank.",
				  state->title_end,
				  amount_text(UNIT_NANOSECONDS, (double)state->unranked_ns).text);
	region_tree_free(&whole);
	return rc;
}

static int open_side(struct groups_report *state, const struct report *report, const char *title_end,
		     struct error *err)
{
	const struct report_options *options = report->options;

	state->query = (struct region_query){ .layout = REGIONS_GROUPS,
					      .root = options->root,
					      .min_percent = options->csv ? 0 : options->min_share.percent };
	state->strings = report->profile->strings;
	state->title_end = title_end;
	if (region_tree_load(&state->tree, report->profile, err) < 0)
		return -1;
	if (is_summed(state) && (options->root || options->sort == SORT_TOTAL || !list_names(state)))
		return profile_refuse_summed(report->profile, err);
	return find_spreads(state, report, err);
}

static int groups_write(const struct report *report, struct output *out, struct error *err)
{
	struct groups_report states[SIDES] = { 0 };
	struct view_spec old_spec = *report->spec;
	struct report old = *report;

	if (report->options->sort == SORT_HITS)
		return error_set(err, "--groups takes --sort self or total");
	old.profile = old_spec.run = report->spec->baseline;
	old_spec.baseline = NULL;
	old.spec = &old_spec;
	int rc = open_side(&states[SIDE_RUN], report, old.profile ? " in the new run" : "", err);
	if (rc == 0 && old.profile)
		rc = open_side(&states[SIDE_BASELINE], &old, " in the baseline", err);
	if (rc == 0)
		rc = write_tables(states, report, out->stream, err);
	for (enum side side = 0; side < SIDES; side++) {
		region_tree_free(&states[side].tree);
		table_free(&states[side].rows);
		table_free(&states[side].names);
	}
	return rc;
}

const struct format groups_format = {
	.option = { "--groups", .help = "time by group of regions, and its spread over ranks" },
	.write = groups_write,
	.data = DATA_REGIONS,
	.view = VIEW_NONE,
	.ranks = RANKS_SEPARATE,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_csv = true,
};
