#include "navigator/cli/options.h"

#include <string.h>

#include "navigator/base/number.h"

enum { DEFAULT_PORT = 8080, IGPROF_IDLE_SECONDS = 900 };

static bool set_port(struct options *options, const char *value)
{
	int64_t port;
	if (!number_parse(value, UINT16_MAX, &port))
		return false;
	options->port = (uint16_t)port;
	options->port_given = true;
	return true;
}

static bool set_timeout(struct options *options, const char *value)
{
	return number_parse(value, INT32_MAX, &options->idle_seconds);
}

static bool set_address(struct options *options, const char *value)
{
	return address_parse(value, &options->address);
}

static bool set_baseline(struct options *options, const char *value)
{
	options->baseline = value;
	return *value;
}

static bool set_export(struct options *options, const char *value)
{
	options->export_folder = value;
	return *value;
}

static bool set_limit(struct options *options, const char *value)
{
	int64_t limit = 0;
	number_parse(value, INT32_MAX, &limit);
	options->limit = (uint32_t)limit;
	return limit > 0;
}

static void want_token(struct options *options)
{
	options->token = true;
}

static void want_help(struct options *options)
{
	options->action = ACTION_HELP;
}

static void want_version(struct options *options)
{
	options->action = ACTION_VERSION;
}

/* An option has either `turn_on`, or else `set` with a name for its value and a description of it. */
static const struct option {
	const char *brief, *name, *help;
	void (*turn_on)(struct options *options);
	bool (*set)(struct options *options, const char *value);
	const char *value, *valid;
} table[] = {
	{ "-p", "--port", "listen on this port; 0 is any (default: 8080 or the next free one)",
	  .set = set_port, .value = "PORT", .valid = "a port from 0 to 65535" },
	{ "-t", "--timeout", "stop after this long without a request (default: 0, never)", .set = set_timeout,
	  .value = "SECONDS", .valid = "a whole number of seconds" },
	{ NULL, "--bind", "listen here (default: 127.0.0.1); beyond loopback, implies --token",
	  .set = set_address, .value = "ADDRESS", .valid = "a numeric IPv4 or IPv6 address" },
	{ NULL, "--token", "admit whoever has the printed address, instead of only you",
	  .turn_on = want_token },
	{ "-b", "--baseline", "show the change from this database or dump", .set = set_baseline,
	  .value = "FILE", .valid = "a database or a dump" },
	{ NULL, "--export", "write static pages into this folder, and serve nothing", .set = set_export,
	  .value = "DIR", .valid = "a folder" },
	{ NULL, "--limit", "export this many functions (default: 2000)", .set = set_limit, .value = "N",
	  .valid = "a number of functions" },
	{ "-h", "--help", "print this help", .turn_on = want_help },
	{ NULL, "--version", "print the version", .turn_on = want_version },
};

/* Also sets *value, to what follows the = of --name=VALUE, or to NULL. */
static const struct option *find_option(const char *word, const char **value)
{
	*value = NULL;
	for (const struct option *option = table; option < table + sizeof table / sizeof *table; option++) {
		if (strcmp(word, option->name) == 0 || (option->brief && strcmp(word, option->brief) == 0))
			return option;
		const size_t length = strlen(option->name);
		if (option->set && strncmp(word, option->name, length) == 0 && word[length] == '=') {
			*value = word + length + 1;
			return option;
		}
	}
	return NULL;
}

/* Applies the option that `words` starts with. Returns the number of words it took, or -1. */
static int apply_option(struct options *options, char *const words[], struct error *err)
{
	const char *attached;
	const struct option *option = find_option(words[0], &attached);
	if (!option)
		return error_set(err, "unknown option '%s'", words[0]);
	if (option->turn_on) {
		option->turn_on(options);
		return 1;
	}
	const char *value = attached ? attached : words[1];
	const char *name = attached ? option->name : words[0];
	if (!value)
		return error_set(err, "%s needs %s", name, option->valid);
	if (!option->set(options, value))
		return error_set(err, "%s needs %s, not '%s'", name, option->valid, value);
	return attached ? 1 : 2;
}

int options_read(struct options *options, int argc, char *const argv[], struct error *err)
{
	*options = (struct options){ .port = DEFAULT_PORT };
	address_parse("localhost", &options->address);
	static const char igprof_name[] = "igprof-navigator"; /* also installed with ".py" */
	if (argc > 0 && strncmp(basename(argv[0]), igprof_name, strlen(igprof_name)) == 0)
		options->idle_seconds = IGPROF_IDLE_SECONDS;

	bool options_ended = false;
	for (int i = 1, taken; i < argc && options->action == ACTION_SERVE; i += taken) {
		taken = 1;
		if (options_ended || argv[i][0] != '-') {
			*array_push(&options->inputs) = argv[i];
		} else if (strcmp(argv[i], "--") == 0) {
			options_ended = true;
		} else if ((taken = apply_option(options, argv + i, err)) < 0) {
			return -1;
		}
	}
	if (options->action == ACTION_SERVE && !options->inputs.count)
		return error_set(err, "no database or dump given");
	if (options->limit && !options->export_folder)
		return error_set(err, "--limit needs --export");
	if (options->export_folder && (options->port_given || options->token))
		return error_set(err, "--export serves nothing, so it takes neither a port nor a token");
	return 0;
}

void options_write_help(FILE *out)
{
	fputs("Usage: ipp-navigator [OPTION...] DATABASE | DUMP...\n"
	      "Shows a profile in a web browser. A DUMP may also be a folder of dumps, or @LISTFILE.\n\n",
	      out);
	for (const struct option *option = table; option < table + sizeof table / sizeof *table; option++) {
		char form[32];
		snprintf(form, sizeof form, "%s %s", option->name, option->set ? option->value : "");
		fprintf(out, "  %2s%c %-18s %s\n", option->brief ? option->brief : "",
			option->brief ? ',' : ' ', form, option->help);
	}
}
