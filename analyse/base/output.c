#include "analyse/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyse/base/file.h"
#include "analyse/base/libiberty.h"
#include "analyse/base/strings.h"

enum { MAX_LINKS = 40 };

/* A signal handler reads this, through output_remove_temporary(). */
static const char *volatile temporary_to_remove;

/* Returns the path, for free(), of `name` in the folder of `path`. */
static char *path_beside(const char *path, const char *name)
{
	return xasprintf("%.*s%s", name[0] == '/' ? 0 : (int)(path_base(path) - path), path, name);
}

/* Unlike realpath(), this also follows a link whose target does not exist yet. */
static char *follow_links(const char *path)
{
	char *target = xstrdup(path), link[PATH_MAX];

	for (int i = 0; i < MAX_LINKS; i++) {
		ssize_t length = readlink(target, link, sizeof(link) - 1);

		if (length < 0)
			break;
		link[length] = '\0';
		char *next = path_beside(target, link);
		free(target);
		target = next;
	}
	return target;
}

static FILE *open_temporary(struct output *out, const struct stat *old)
{
	out->target = follow_links(out->name);
	if (old && access(out->target, W_OK) != 0)
		return NULL;

	mode_t mask = umask(0);
	umask(mask);
	char *name = path_beside(out->target, ".ipp-analyse.XXXXXX");
	int fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0) {
		free(name);
		return NULL;
	}
	temporary_to_remove = out->temporary = name;
	fchmod(fd, old ? old->st_mode & 0777 : 0666 & ~mask); /* some file systems have no modes */
	FILE *stream = fdopen(fd, "w");
	if (!stream)
		close(fd);
	return stream;
}

static bool is_standard_output(const struct stat *file)
{
	struct stat ours;

	return fstat(STDOUT_FILENO, &ours) == 0 && file_is_same(&ours, file);
}

int output_open(struct output *out, const char *path, struct error *err)
{
	struct stat old;

	*out = (struct output){ .stream = stdout, .name = "standard output" };
	if (!path || !strcmp(path, "-"))
		return 0;
	out->name = path;
	if (stat(path, &old) != 0)
		out->stream = errno == ENOENT && *path ? open_temporary(out, NULL) : NULL;
	else if (!is_standard_output(&old))
		out->stream = S_ISREG(old.st_mode) ? open_temporary(out, &old) : fopen(path, "we");
	if (out->stream)
		return 0;
	error_set(err, "%s: cannot write: %s", path, strerror(errno));
	output_abandon(out);
	return -1;
}

int output_commit(struct output *out, struct error *err)
{
	bool written = fflush(out->stream) == 0 && !ferror(out->stream);
	int rc = 0;

	if (written && out->stream != stdout) {
		written = fclose(out->stream) == 0;
		out->stream = NULL;
	}
	if (written && (!out->temporary || rename(out->temporary, out->target) == 0))
		temporary_to_remove = NULL;
	else
		rc = error_set(err, "%s: cannot write: %s", out->name, strerror(errno));
	output_abandon(out);
	return rc;
}

void output_abandon(struct output *out)
{
	if (out->stream && out->stream != stdout)
		fclose(out->stream);
	output_remove_temporary();
	free(out->temporary);
	free(out->target);
	*out = (struct output){ 0 };
}

void output_remove_temporary(void)
{
	const char *name = temporary_to_remove;

	if (name)
		unlink(name);
	temporary_to_remove = NULL;
}
