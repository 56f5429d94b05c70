/* ipp-navigator - shows a profile database in a web browser. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "navigator/data/profile.h"
#include "navigator/greeting.h"
#include "navigator/options.h"
#include "navigator/server/listener.h"
#include "navigator/server/server.h"

static int flush_output(struct error *err)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		return error_set(err, "cannot write to standard output: %s", strerror(errno));
	return 0;
}

/* Returns on one of the blocked `signals`, or when the server has been idle for too long. */
static void wait_for_end(const struct server *server, const sigset_t *signals, int64_t idle_seconds)
{
	for (;;) {
		const int64_t left_ms = idle_seconds * 1000 - server_idle_ms(server);
		if (idle_seconds && left_ms <= 0) {
			printf("Stopped after %lld s without a request.\n", (long long)idle_seconds);
			return;
		}
		const struct timespec left = { .tv_sec = left_ms / 1000,
					       .tv_nsec = left_ms % 1000 * 1000000 };
		if (sigtimedwait(signals, NULL, idle_seconds ? &left : NULL) > 0)
			return;
	}
}

static int serve(const struct options *options, struct database *db, struct error *err)
{
	union address address = options->address;
	address_set_port(&address, options->port);
	const int listener = listener_open(&address, !options->port_given, err);
	if (listener < 0)
		return -1;
	struct access access;
	if (access_init(&access, listener, &address, options->token, err)) {
		close(listener);
		return -1;
	}

	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	struct server *server = server_start(listener, &access, db, err);
	if (!server)
		return -1;

	greeting_write(stdout, options, &address, &access);
	const int rc = flush_output(err);
	if (rc == 0)
		wait_for_end(server, &signals, options->idle_seconds);
	server_stop(server);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	if (options->action == ACTION_HELP) {
		options_write_help(stdout);
		return flush_output(err);
	}
	if (options->action == ACTION_VERSION) {
		puts("ipp-navigator " IPP_VERSION);
		return flush_output(err);
	}

	struct database *db = database_open(options->database, err);
	if (!db)
		return -1;
	const int rc = profile_check(db, err) ? -1 : serve(options, db, err);
	database_close(db);
	return rc;
}

int main(int argc, char *argv[])
{
	struct options options;
	struct error err;
	if (options_parse(&options, argc, argv, &err)) {
		fprintf(stderr, "ipp-navigator: %s\nTry 'ipp-navigator --help'.\n", err.message);
		return EXIT_USAGE;
	}
	if (run(&options, &err)) {
		fprintf(stderr, "ipp-navigator: %s\n", err.message);
		return EXIT_FAILED;
	}
	return EXIT_DONE;
}
