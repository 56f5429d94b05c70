/* program.c - finds a program in PATH, and reads its ELF headers or its #! line. */
#include "lib/options/program.h"

#include "lib/base/sys.h"
#include "lib/base/text.h"

#include <elf.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_INTERPRETERS = 5 }; /* as in the kernel */

extern const ElfW(Ehdr) __ehdr_start;

int program_check(int folder, const char *path)
{
	struct stat file = { 0 };
	long rc = SYS(newfstatat, folder, path, &file, 0);

	if (rc < 0)
		return (int)-rc;
	if (!S_ISREG(file.st_mode))
		return S_ISDIR(file.st_mode) ? EISDIR : EACCES;
	/* faccessat() asks with the real ids. With the effective ones it would need Linux 5.8. */
	if (getuid() != geteuid() || getgid() != getegid())
		return file.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH) ? 0 : EACCES;
	return (int)-SYS(faccessat, folder, path, X_OK);
}

int program_find(const char *name, char path[PATH_MAX])
{
	const char *folder = getenv("PATH");
	int error = ENOENT;

	if (strchr(name, '/') || !*name) {
		struct text text = text_start(path, PATH_MAX);

		text_add(&text, name);
		return text.cut ? ENAMETOOLONG : program_check(AT_FDCWD, path);
	}
	for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
		int length = (int)strcspn(folder, ":");
		struct text text = text_start(path, PATH_MAX);

		text_format(&text, "%.*s/%s", length ? length : 1, length ? folder : ".", name);
		if (!text.cut) {
			int cause = program_check(AT_FDCWD, path);

			if (!cause)
				return 0;
			if (cause == EACCES && access(path, F_OK) == 0)
				error = cause;
		}
		folder += length;
		if (!*folder)
			return error;
	}
}

/* The loader ignores LD_PRELOAD's paths when exec gives the process privileges. */
static bool gains_privileges(const char *path)
{
	struct statvfs mount;
	struct stat file;

	if (stat(path, &file) != 0 || (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID)))
		return false;
	return ((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
	       ((file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP) && file.st_gid != getgid()) ||
	       (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* A program without PT_INTERP is statically linked, unless it is the loader itself, which has a soname. */
static bool has_soname(int fd, const ElfW(Phdr) * dynamic)
{
	ElfW(Dyn) entry = { 0 };

	for (off_t at = (off_t)dynamic->p_offset;
	     SYS(pread64, fd, &entry, sizeof(entry), at) == sizeof(entry) && entry.d_tag != DT_NULL;
	     at += (off_t)sizeof(entry))
		if (entry.d_tag == DT_SONAME)
			return true;
	return false;
}

static const char *elf_obstacle(int fd, const ElfW(Ehdr) * header)
{
	ElfW(Phdr) segment = { 0 };

	if (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
	    header->e_machine != __ehdr_start.e_machine)
		return "is built for another kind of CPU";
	for (size_t i = 0; i < header->e_phnum; i++) {
		off_t at = (off_t)(header->e_phoff + i * sizeof(segment));

		if (SYS(pread64, fd, &segment, sizeof(segment), at) != sizeof(segment) ||
		    segment.p_type == PT_INTERP || (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment)))
			return NULL;
	}
	return "is statically linked";
}

const char *program_obstacle(const char *path)
{
	union {
		ElfW(Ehdr) elf;
		char text[256];
	} start;

	for (int level = 0; level < MAX_INTERPRETERS; level++) {
		bool privileged = gains_privileges(path);
		int fd = sys_open(path, O_RDONLY | O_NONBLOCK);
		const char *obstacle = NULL;

		memset(&start, 0, sizeof(start));
		if (fd >= 0) {
			if (SYS(read, fd, &start, sizeof(start) - 1) > 0 && !memcmp(&start, ELFMAG, SELFMAG))
				obstacle = elf_obstacle(fd, &start.elf);
			SYS(close, fd);
		}
		if (strncmp(start.text, "#!", 2) != 0)
			return privileged ? "is setuid, setgid or has file capabilities" : obstacle;

		char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");

		interpreter[strcspn(interpreter, " \t\n")] = '\0';
		path = interpreter;
	}
	return NULL;
}
