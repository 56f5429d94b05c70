/* output_pattern.c - finds and expands the fields of -o. */
#include "lib/options/output_pattern.h"

#include "lib/base/sys.h"

#include <string.h>
#include <sys/utsname.h>

/* The letter of the field that starts here, or 0. Any other percent sign stands for itself. */
static char field_at(const struct options *options, const char *at)
{
	bool has_fields = !options->as_igprof && *options->output != '|';

	return (char)(has_fields && at[0] == '%' && at[1] && strchr("rphn%", at[1]) ? at[1] : 0);
}

bool output_pattern_has(const struct options *options, char field)
{
	for (const char *at = options->output; at && *at; at += field_at(options, at) ? 2 : 1)
		if (field_at(options, at) == field)
			return true;
	return false;
}

static void add_field(char field, const struct output_pattern_owner *owner, struct text *text)
{
	struct utsname system = { 0 };

	if (field == '%') {
		text_add(text, "%");
	} else if (!owner) {
		text_add(text, "*");
	} else if (field == 'h') {
		SYS(uname, &system);
		text_add(text, text_base_name(system.nodename));
	} else if (field == 'n') {
		text_format(text, "%.*s", PATTERN_PROGRAM_BYTES, text_base_name(owner->argv0));
	} else {
		text_format(text, "%lu", field == 'r' ? owner->job->rank : (uint64_t)owner->pid);
	}
}

void output_pattern_add(const struct options *options, size_t length,
			const struct output_pattern_owner *owner, struct text *text)
{
	for (const char *at = options->output; at < options->output + length; at++) {
		if (field_at(options, at)) {
			add_field(*++at, owner, text);
			continue;
		}
		if (!owner && strchr(" !\"#$&'()*;<>?[\\]^`{|}~", *at))
			text_add(text, "\\");
		text_add_bytes(text, at, 1);
	}
}
