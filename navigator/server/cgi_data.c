#include "navigator/server/cgi_data.h"

#include <ftw.h>
#include <limits.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "navigator/widgets/layout.h"

enum { MOST_LISTED = 10000, OPEN_FOLDERS = 16 };

bool cgi_data_has(const char *path, mode_t type)
{
	char root[PATH_MAX], real[PATH_MAX];
	struct stat file;
	return realpath(CGI_DATA, root) && realpath(path, real) && string_starts(real, root) &&
	       (!real[strlen(root)] || real[strlen(root)] == '/') && stat(real, &file) == 0 &&
	       (file.st_mode & S_IFMT) == type;
}

/* The databases that nftw() has found. They are static because it passes no context to its callback. */
static ARRAY(char *) found;

static int note_database(const char *path, const struct stat *file __attribute__((unused)),
			 int type __attribute__((unused)), struct FTW *place __attribute__((unused)))
{
	if (string_ends(path, CGI_SUFFIX) && cgi_data_has(path, S_IFREG))
		*array_push(&found) = xstrndup(path, strlen(path) - strlen(CGI_SUFFIX));
	return found.count == MOST_LISTED;
}

static int compare_paths(const void *left, const void *right, void *unused __attribute__((unused)))
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* igprof's sites put a run's facts in its path, between slashes and triple underscores. Each fact gets a
 * cell. */
static void write_entry(struct html *out, const char *path)
{
	html_printf(out, "<tr><td><a href=\".");
	char *copy = xstrdup(path);
	for (char *rest = copy; rest;) {
		html_printf(out, "/");
		html_query_value(out, strsep(&rest, "/"));
	}
	free(copy);
	html_printf(out, "/" HOME_PAGE "\">Open</a></td>");
	while (*path) {
		const size_t to_slash = strcspn(path, "/"),
			     to_gap = (size_t)((strstr(path, "___") ?: strchr(path, '\0')) - path);
		const size_t length = to_slash < to_gap ? to_slash : to_gap;
		html_printf(out, "<td class=\"left\">%.*s</td>", (int)length, path);
		path += length;
		path += *path == '/' ? 1 : *path ? strlen("___") : 0;
	}
	html_printf(out, "</tr>\n");
}

void cgi_data_list(const char *folder, struct html *out)
{
	struct page page = { .target.page = "", .out = out };
	const bool is_cut = nftw(folder, note_database, OPEN_FOLDERS, FTW_PHYS) > 0;
	array_sort(&found, compare_paths, NULL);
	layout_begin(&page, "Profiles");
	if (!found.count || is_cut)
		layout_message(&page, is_cut ? "There are too many to list them all; ask for a folder."
					     : "There is no profile here.");
	html_printf(page.out, "<table class=\"profiles\">\n<tbody>\n");
	for (uint32_t i = 0; i < found.count; i++) {
		write_entry(page.out, found.items[i] + strlen(folder) + 1);
		free(found.items[i]);
	}
	html_printf(page.out, "</tbody>\n</table>\n");
	layout_end(&page);
	array_free(&found);
}
