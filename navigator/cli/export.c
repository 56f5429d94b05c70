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
#include "navigator/cli/export_plan.h"
#include "navigator/pages/routes.h"
#include "navigator/widgets/format_number.h"

/* Lists the files of an export, so that the next one into that folder removes those and no others. */
#define MANIFEST "ipp-export.txt"

struct exporter {
	struct export_plan plan;
	const char *folder;
	int64_t bytes; /* written so far */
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
		mkdir(path, 0777); /* if this fails, so does the mkdir() below */
	}
	free(path);
	if (mkdir(e->folder, 0777) != 0 && errno != EEXIST)
		return error_set(err, "%s: cannot make the folder: %m", e->folder);
	remove_earlier_pages(e->folder);

	struct html manifest = { 0 };
	for (uint32_t i = 0; i < e->plan.targets.count; i++)
		html_printf(&manifest, "%s\n", target_file(&e->plan.targets.items[i]).text);
	const int rc = write_file(e, MANIFEST, &manifest, err);
	html_clear(&manifest);
	return rc;
}

static int write_target(struct exporter *e, const struct target *target, const char *name, struct error *err)
{
	struct response response;
	routes_respond(e->plan.store, &e->plan.index, target, &response);
	int rc = write_file(e, name, &response.body, err);
	if (rc == 0 && response.status != HTTP_OK)
		rc = error_set(err, "%s/%s: this page failed, and says why", e->folder, name);
	html_clear(&response.body);
	return rc;
}

static int write_all(struct exporter *e, struct error *err)
{
	if (export_plan_make(&e->plan, err) || prepare_folder(e, err))
		return -1;
	for (size_t i = 0; asset_name(i); i++)
		if (write_target(e, &(struct target){ .page = asset_name(i) }, asset_name(i), err))
			return -1;
	progress_step("writing", e->folder);
	for (uint32_t i = 0; i < e->plan.targets.count; i++) {
		progress_update(i, e->plan.targets.count);
		if (write_target(e, &e->plan.targets.items[i], target_file(&e->plan.targets.items[i]).text,
				 err))
			return -1;
	}
	return 0;
}

int export_write(struct store *store, const char *folder, uint32_t limit, FILE *out, struct error *err)
{
	const struct run *run = store_run(store, SIDE_RUN);
	struct exporter e = { { store, run, .index.limit = limit }, .folder = folder };
	const char *counter = run->counters.items[run->reported].counter.name;
	progress_enable(false);
	const int rc = write_all(&e, err);
	progress_end();
	if (rc == 0) {
		fprintf(out, "Wrote %s pages, %s; open %s/index.html\n",
			format_count(e.plan.targets.count).text, format_bytes(e.bytes).text, folder);
		if (e.plan.functions > limit)
			fprintf(out, "Left out: %s of %s functions; --limit takes more.\n",
				format_count(e.plan.functions - limit).text,
				format_count(e.plan.functions).text);
		fputs("Left out: sorting, call graphs, the profiles of single threads and ranks, and each "
		      "function's own tree and flame graph.\n",
		      out);
		if (run->has_tree && run->counters.count > 1) {
			fputs("Left out: each function's hot paths and source, for all counters but ", out);
			text_put(counter, out);
			fputs(".\n", out);
		}
		if (run->has_source)
			fputs("The pages hold source code.\n", out);
	}
	array_free(&e.plan.index.hashes);
	array_free(&e.plan.targets);
	return rc;
}
