/* ipp-navigator - shows a profile in a web browser. */
#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "analyse/base/libiberty.h"
#include "analyse/base/text.h"
#include "navigator/cli/banner.h"
#include "navigator/cli/export.h"
#include "navigator/cli/inputs.h"
#include "navigator/cli/options.h"
#include "navigator/server/cgi.h"
#include "navigator/server/server.h"

enum { DEFAULT_PORT = 8080, EXPORTED_FUNCTIONS = 2000, RETURNED_BYTES = 4 << 20 };

static int flush_output(struct error *err)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		return error_set(err, "cannot write to standard output: %s", strerror(errno));
	return 0;
}

/* After a failure the pages keep the data that they have, and say what went wrong. */
static void take_news(struct server *server, struct inputs *inputs, struct strings *strings)
{
	struct error err;
	struct store *store = NULL;
	if (inputs_read_news(inputs, &err) == 0) {
		server_free_slices(server);
		store = inputs_renew(inputs, &err);
	}
	if (store)
		server_replace_store(server, store);
	else
		server_set_trouble(server, strings_intern(strings, err.message));
}

/* Returns when a signal can be read from `signal_fd`, or when the server has been idle for too long. */
static void wait_for_end(struct server *server, struct inputs *inputs, int signal_fd, int64_t idle_seconds,
			 struct strings *strings)
{
	for (;;) {
		const int64_t left_ms = idle_seconds * 1000 - server_idle_ms(server);
		if (idle_seconds && left_ms <= 0) {
			printf("Stopped after %lld s without a request.\n", (long long)idle_seconds);
			return;
		}
		const struct timespec left = { .tv_sec = left_ms / 1000,
					       .tv_nsec = left_ms % 1000 * 1000000 };
		struct pollfd events[] = { { signal_fd, POLLIN, 0 }, { inputs->follower.fd, POLLIN, 0 } };
		ppoll(events, inputs->follower.pid ? 2 : 1, idle_seconds ? &left : NULL, NULL);
		if (events[0].revents)
			return;
		if (events[1].revents)
			take_news(server, inputs, strings);
	}
}

/* The port is taken first, so that a busy one is not found out only after a long analysis. */
static int serve(const struct options *options, struct strings *strings, struct error *err)
{
	union address address = options->address;
	address_set_port(&address, options->port == ABSENT ? DEFAULT_PORT : (uint16_t)options->port);
	const int listener = listener_open(&address, options->port == ABSENT, err);
	if (listener < 0)
		return -1;
	struct access access;
	struct inputs inputs;
	struct store *store = access_init(&access, listener, &address, options->token, err)
				      ? NULL
				      : inputs_open(&inputs, options, strings, err);
	if (!store) {
		close(listener);
		return -1;
	}

	/* By default malloc() gives each thread an arena, and every arena would keep the memory of its
	 * largest page. Each would also count with 64 MiB against a limit on the address space. */
	mallopt(M_ARENA_MAX, 1);
	/* Left alone, malloc() raises these two limits as large blocks are freed, and then keeps such blocks.
	 */
	mallopt(M_MMAP_THRESHOLD, RETURNED_BYTES);
	mallopt(M_TRIM_THRESHOLD, 2 * RETURNED_BYTES);
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	store_prepare(store);
	struct server *server = server_start(listener, &access, store, inputs.files, err);
	if (!server) {
		inputs_close(&inputs);
		return -1;
	}

	const int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
	banner_write(stdout, options, &address, &access, inputs.follower.pid);
	const int rc = signal_fd < 0 ? error_set(err, "cannot wait for signals: %m") : flush_output(err);
	if (rc == 0)
		wait_for_end(server, &inputs, signal_fd, options->idle_seconds, strings);
	server_stop(server);
	inputs_close(&inputs);
	return rc;
}

static int export(const struct options *options, struct strings *strings, struct error *err)
{
	struct inputs inputs;
	struct store *store = export_check(options->export_folder, err)
				      ? NULL
				      : inputs_open(&inputs, options, strings, err);
	if (!store)
		return -1;
	const int rc = export_write(store, options->export_folder,
				    (uint32_t)options->limit ?: EXPORTED_FUNCTIONS, stdout, err);
	store_release(store);
	return rc ? -1 : flush_output(err);
}

static int run(const struct options *options, struct error *err)
{
	if (options->help) {
		options_write_help(stdout);
		return flush_output(err);
	}
	if (options->version) {
		puts("ipp-navigator " IPP_VERSION);
		return flush_output(err);
	}

	struct strings *strings = strings_create();
	const int rc = (options->export_folder ? export : serve)(options, strings, err);
	strings_destroy(strings);
	return rc;
}

static enum exit_status print_error(enum exit_status status, const struct error *err)
{
	text_put_line("ipp-navigator: ", err->message, stderr);
	if (status == EXIT_USAGE)
		fputs("Try 'ipp-navigator --help'.\n", stderr);
	return status;
}

int main(int argc, char *argv[])
{
	struct options options = { 0 };
	struct error err;
	enum exit_status status = EXIT_DONE;
	xmalloc_set_program_name("ipp-navigator");
	/* A web server may pass the query of a CGI request as arguments, which must never be taken for
	 * options. */
	if (getenv("SCRIPT_NAME") && (argc < 2 || getenv("GATEWAY_INTERFACE"))) {
		cgi_respond();
		if (flush_output(&err))
			status = print_error(EXIT_FAILED, &err);
	} else if (options_read(&options, argc, argv, &err)) {
		status = print_error(EXIT_USAGE, &err);
	} else if (run(&options, &err)) {
		status = print_error(EXIT_FAILED, &err);
	}
	array_free(&options.inputs);
	return (int)status;
}
