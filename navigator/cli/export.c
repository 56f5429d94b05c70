#include "navigator/cli/export.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/libiberty.h"
#include "analyse/base/progress.h"
#include "analyse/base/text.h"
#include "navigator/pages/pages.h"
#include "navigator/pages/routes.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/tabs.h"

/* Lists the files of an export, so that the next one into that folder removes those and no others. */
#define MANIFEST "ipp-export.txt"

struct exporter {
	struct store *store;
	const struct run *run;
	const char *folder;
	struct export_index export;
	ARRAY(struct target) targets; /* their strings are the store's */
	uint32_t functions;           /* of the main counter */
	int64_t bytes;
};

int export_check(const char *folder, struct error *err)
{
	DIR *entries = opendir(folder);
	if (!entries)
		return errno == ENOENT ? 0 : error_set(err, "%s: cannot export there: %m", folder);
	bool is_empty = true, is_export = false;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		is_empty &= entry->d_name[0] == '.';
		is_export |= strcmp(entry->d_name, MANIFEST) == 0;
	}
	closedir(entries);
	return is_empty || is_export ? 0
				     : error_set(err, "%s: is neither empty nor an earlier export", folder);
}

static void add(struct exporter *e, struct target target)
{
	*array_push(&e->targets) = target;
}

static void add_both_ways(struct exporter *e, struct target target)
{
	add(e, target);
	add(e, target_with(target, PARAMETER_DIRECTION, "up"));
}

static void add_overviews(struct exporter *e, const struct target *scope)
{
	const struct run *run = e->run;
	add(e, target_to(scope, "cumulative", NULL));
	add(e, target_to(scope, "self", NULL));
	add(e, target_to(scope, "libraries", NULL));
	add(e, target_to(scope, "path", NULL));
	if (!run->has_tree)
		return;
	add(e, target_with(target_to(scope, "path", NULL), PARAMETER_DIRECTION, "up"));
	add_both_ways(e, target_to(scope, "tree", NULL));
	add_both_ways(e, target_to(scope, "flame", NULL));
	add(e, target_to(scope, "source", NULL));
	for (enum facet facet = 0; facet < FACETS; facet++)
		if (run->varies[facet])
			add(e, target_to(scope, splits[facet].page, NULL));
	if (run_find_counter(run, "MEM_TOTAL") != NO_INDEX)
		add(e, target_to(scope, "heap", NULL));
	static const char *const measures[] = { NULL, "cumulative", "mpi" };
	for (size_t i = 0; i < LENGTH(measures); i++) {
		if (run->rank_count > 1)
			add(e,
			    target_with(target_to(scope, "imbalance", NULL), PARAMETER_MEASURE, measures[i]));
		if (run->has_ratios && i < 2)
			add(e, target_with(target_to(scope, "ratios", NULL), PARAMETER_MEASURE, measures[i]));
	}
}

/* Returns, for free(), whether each function of the tree has a source line. */
static bool *functions_with_lines(const struct stacks *stacks)
{
	bool *has_lines = allocate(stacks->functions.count, sizeof *has_lines);
	for (uint32_t i = 0; i < stacks->lines.count; i++)
		has_lines[stacks->lines.items[i].function] = true;
	return has_lines;
}

/* Only the main counter has hot paths and source for each function; they would triple the rest. */
static void add_functions(struct exporter *e, const struct target *scope, const struct ranking *ranking,
			  const struct slice *tree)
{
	const bool is_main = !scope->values[PARAMETER_COUNTER];
	bool *has_lines = tree ? functions_with_lines(tree->stacks) : NULL;
	for (uint32_t i = 0; i < ranking->rows.count && i < e->export.limit; i++) {
		const struct row *row = &ranking->rows.items[i];
		const struct row *in_tree =
			tree ? ranking_find_function(&tree->ranking, row->name, row->function) : NULL;
		add(e, target_to(scope, "function", row));
		if (is_main && (in_tree || !tree))
			add_both_ways(e, target_to(scope, "path", in_tree ?: row));
		if (is_main && in_tree && has_lines[in_tree->function])
			add(e, target_to(scope, "source", in_tree));
	}
	if (is_main)
		e->functions = ranking->rows.count;
	free(has_lines);
}

static int add_counter(struct exporter *e, uint32_t counter, struct error *err)
{
	const struct target scope = { .values[PARAMETER_COUNTER] =
					      counter == e->run->reported
						      ? NULL
						      : e->run->counters.items[counter].counter.name };
	const struct slice *slices[2] = { 0 };
	int rc = 0;
	for (int with_tree = 0; rc == 0 && with_tree <= e->run->has_tree; with_tree++)
		rc = (slices[with_tree] =
			      store_slice(e->store, &(struct scope){ .counter = counter }, with_tree, err))
			     ? 0
			     : -1;
	if (rc == 0) {
		add_overviews(e, &scope);
		add_functions(e, &scope, &slices[0]->ranking, slices[1]);
	}
	for (size_t i = 0; i < LENGTH(slices) && slices[i]; i++)
		store_drop(e->store, slices[i]);
	return rc;
}

static int compare_hashes(const void *left, const void *right, void *unused __attribute__((unused)))
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int make_export_index(struct exporter *e, struct error *err)
{
	for (uint32_t counter = 0; counter < e->run->counters.count; counter++)
		if ((e->run->has_tree || counter == e->run->reported) && add_counter(e, counter, err))
			return -1;
	e->export.count = e->targets.count;
	e->export.hashes = allocate(e->targets.count, sizeof(uint64_t));
	for (uint32_t i = 0; i < e->targets.count; i++)
		e->export.hashes[i] = target_hash(&e->targets.items[i]);
	sort(e->export.hashes, e->export.count, sizeof(uint64_t), compare_hashes, NULL);
	return 0;
}

static int write_file(struct exporter *e, const char *name, const struct html *body, struct error *err)
{
	char *path = xasprintf("%s/%s", e->folder, name);
	FILE *file = fopen(path, "we");
	const bool written = file && fwrite(body->bytes, 1, body->size, file) == body->size;
	const int rc =
		!file || fclose(file) != 0 || !written ? error_set(err, "%s: cannot write: %m", path) : 0;
	e->bytes += (int64_t)body->size;
	free(path);
	return rc;
}

static void remove_earlier_pages(const char *folder)
{
	char *path = xasprintf("%s/" MANIFEST, folder), name[sizeof(struct file_name) + 1];
	FILE *manifest = fopen(path, "re");
	free(path);
	while (manifest && fgets(name, sizeof name, manifest)) {
		name[strcspn(name, "\r\n")] = '\0';
		path = xasprintf("%s/%s", folder, name);
		if (fnmatch("*.html", name, FNM_PATHNAME) == 0)
			unlink(path);
		free(path);
	}
	if (manifest)
		fclose(manifest);
}

static int prepare_folder(struct exporter *e, struct error *err)
{
	char *path = xstrdup(e->folder);
	for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0777); /* a failure shows in the last step */
	}
	free(path);
	if (mkdir(e->folder, 0777) != 0 && errno != EEXIST)
		return error_set(err, "%s: cannot make the folder: %m", e->folder);
	remove_earlier_pages(e->folder);

	struct html manifest = { 0 };
	for (uint32_t i = 0; i < e->targets.count; i++)
		html_printf(&manifest, "%s\n", target_file(&e->targets.items[i]).text);
	const int rc = write_file(e, MANIFEST, &manifest, err);
	html_clear(&manifest);
	return rc;
}

static int write_target(struct exporter *e, const struct target *target, const char *name, struct error *err)
{
	struct response response;
	routes_respond(e->store, &e->export, target, &response);
	int rc = write_file(e, name, &response.body, err);
	if (rc == 0 && response.status != HTTP_OK)
		rc = error_set(err, "%s/%s: this page failed, and says why", e->folder, name);
	html_clear(&response.body);
	return rc;
}

static int write_all(struct exporter *e, struct error *err)
{
	if (make_export_index(e, err) || prepare_folder(e, err))
		return -1;
	for (size_t i = 0; asset_name(i); i++)
		if (write_target(e, &(struct target){ .page = asset_name(i) }, asset_name(i), err))
			return -1;
	progress_step("writing", e->folder);
	for (uint32_t i = 0; i < e->targets.count; i++) {
		progress_update(i, e->targets.count);
		if (write_target(e, &e->targets.items[i], target_file(&e->targets.items[i]).text, err))
			return -1;
	}
	return 0;
}

int export_write(struct store *store, const char *folder, uint32_t limit, FILE *out, struct error *err)
{
	struct exporter e = {
		.store = store, .run = store_run(store, SIDE_RUN), .folder = folder, .export.limit = limit
	};
	const char *counter = e.run->counters.items[e.run->reported].counter.name;
	progress_enable(false);
	const int rc = write_all(&e, err);
	progress_end();
	if (rc == 0) {
		fprintf(out, "Wrote %s pages, %s; open %s/index.html\n", format_count(e.targets.count).text,
			format_bytes(e.bytes).text, folder);
		if (e.functions > limit)
			fprintf(out, "Left out: %s of %s functions; --limit takes more.\n",
				format_count(e.functions - limit).text, format_count(e.functions).text);
		fputs("Left out: sorting, call graphs, the profiles of single threads and ranks, and each "
		      "function's own tree and flame graph.\n",
		      out);
		if (e.run->has_tree && e.run->counters.count > 1) {
			fputs("Left out: each function's hot paths and source, for all counters but ", out);
			text_put(counter, out);
			fputs(".\n", out);
		}
		if (e.run->has_source)
			fputs("The pages hold source code.\n", out);
	}
	free(e.export.hashes);
	array_free(&e.targets);
	return rc;
}
