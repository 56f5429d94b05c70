#include "navigator/cli/options.h"

#include "analyse/base/strings.h"

#include "analyse/base/option_parser.h"
#include "navigator/base/number.h"

enum { IGPROF_IDLE_SECONDS = 900 };

/* These setters leave `err` alone, since options_read() words the message from the option's `valid`. */
static int set_port(void *port, const char *argument, struct error *err __attribute__((unused)))
{
	return number_parse(argument, UINT16_MAX, port) ? 0 : -1;
}

static int set_seconds(void *seconds, const char *argument, struct error *err __attribute__((unused)))
{
	return number_parse(argument, INT32_MAX, seconds) ? 0 : -1;
}

static int set_limit(void *limit, const char *argument, struct error *err __attribute__((unused)))
{
	return number_parse(argument, INT32_MAX, limit) && *(int64_t *)limit > 0 ? 0 : -1;
}

static int set_address(void *address, const char *argument, struct error *err __attribute__((unused)))
{
	return address_parse(argument, address) ? 0 : -1;
}

static int set_path(void *path, const char *argument, struct error *err __attribute__((unused)))
{
	*(const char **)path = argument;
	return *argument ? 0 : -1;
}

#define AT(member) .offset = offsetof(struct options, member)

static const struct option_spec table[] = {
	{ "--port", "-p", "PORT", "listen on this port; 0 is any (default: 8080 or the next free one)",
	  set_port, AT(port), "a port from 0 to 65535" },
	{ "--timeout", "-t", "SECONDS", "stop after this long without a request (default: 0, never)",
	  set_seconds, AT(idle_seconds), "a whole number of seconds" },
	{ "--bind", NULL, "ADDRESS", "listen here (default: 127.0.0.1); beyond loopback, implies --token",
	  set_address, AT(address), "a numeric IPv4 or IPv6 address" },
	{ "--token", NULL, NULL, "admit whoever has the printed address, instead of only you",
	  option_set_flag, AT(token) },
	{ "--baseline", "-b", "FILE", "show the change from this database or dump", set_path, AT(baseline),
	  "a database or a dump" },
	{ "--native", NULL, NULL, "show the frames of Python's interpreter too; needs dumps", option_set_flag,
	  AT(native) },
	{ "--export", NULL, "DIR", "write static pages into this folder, and serve nothing", set_path,
	  AT(export_folder), "a folder" },
	{ "--limit", NULL, "N", "export this many functions (default: 2000)", set_limit, AT(limit),
	  "a number of functions" },
	{ "--help", "-h", NULL, "print this help", option_set_flag, AT(help) },
	{ "--version", NULL, NULL, "print the version", option_set_flag, AT(version) },
};

int options_read(struct options *options, int argc, char *const argv[], struct error *err)
{
	*options = (struct options){ .port = ABSENT };
	address_parse("localhost", &options->address);
	/* igprof also installs its navigator with ".py" at the end. */
	if (argc > 0 && string_starts(path_base(argv[0]), "igprof-navigator"))
		options->idle_seconds = IGPROF_IDLE_SECONDS;

	struct option_parser parser = { table, LENGTH(table), options, .words = argv + (argc > 0) };
	while (!options->help && !options->version) {
		const enum option_result result = option_parser_next(&parser, err);
		if (result == OPTION_END && !options->inputs.count)
			return error_set(err, "no database or dump given");
		if (result == OPTION_END)
			break;
		if (result == OPTION_OPERAND)
			*array_push(&options->inputs) = parser.word;
		else if (result == OPTION_MISSING_ARGUMENT)
			return error_set(err, "%s needs %s", parser.name, parser.option->valid);
		else if (result == OPTION_WRONG_ARGUMENT)
			return error_set(err, "%s needs %s, not '%s'", parser.name, parser.option->valid,
					 parser.argument);
		else if (result != OPTION_SET)
			return error_set(err, "unknown option '%s'", parser.word);
	}
	if (options->limit && !options->export_folder)
		return error_set(err, "--limit needs --export");
	if (options->export_folder && (options->port != ABSENT || options->token))
		return error_set(err, "--export serves nothing, so it takes neither a port nor a token");
	return 0;
}

void options_write_help(FILE *out)
{
	fputs("Usage: ipp-navigator [OPTION...] DATABASE | DUMP...\n"
	      "Shows a profile in a web browser. A DUMP may also be a folder of dumps, or @LISTFILE.\n\n",
	      out);
	for (const struct option_spec *option = table; option < table + LENGTH(table); option++) {
		char form[32];
		snprintf(form, sizeof form, "%s %s", option->name, option->argument ?: "");
		fprintf(out, "  %2s%c %-18s %s\n", option->alias ?: "", option->alias ? ',' : ' ', form,
			option->help);
	}
}
