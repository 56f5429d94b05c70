/* hold_query.c - preloaded into the navigator, it holds up chosen queries for as long as a test likes.
 * While the file `hold` exists, a statement that contains $HELD_SQL adds a byte to the file `held` and waits.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int sqlite3_prepare_v2(sqlite3 *db, const char *sql, int size, sqlite3_stmt **statement, const char **tail)
{
	typeof(sqlite3_prepare_v2) *next = dlsym(RTLD_NEXT, "sqlite3_prepare_v2");
	const char *held = getenv("HELD_SQL");
	if (held && strstr(sql, held) && access("hold", F_OK) == 0) {
		const int fd = open("held", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
		if (write(fd, "x", 1) != 1 || close(fd) != 0)
			abort();
		while (access("hold", F_OK) == 0)
			usleep(10000);
	}
	return next(db, sql, size, statement, tail);
}
