#include "analyse/base/option_parser.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "analyse/base/array.h"
#include "analyse/base/digits.h"
#include "analyse/base/pattern.h"
#include "analyse/base/strings.h"

/* Replaces *argument by the choice that equals it but for case. */
static int match_choice(const char **argument, const char *const *choices, struct error *err)
{
	for (const char *const *choice = choices; *choice; choice++)
		if (!strcasecmp(*argument, *choice)) {
			*argument = *choice;
			return 0;
		}
	error_set(err, "'%s' is none of", *argument);
	for (const char *const *choice = choices; *choice; choice++)
		error_append(err, "%s %s", choice == choices ? "" : ",", *choice);
	return -1;
}

static enum option_result take_option(struct option_parser *parser, struct error *err)
{
	const char *word = parser->word, *equals = word[1] == '-' ? strchr(word, '=') : NULL;
	const struct option_spec *option = parser->options, *end = option + parser->count;

	snprintf(parser->name, sizeof(parser->name), "%.*s",
		 equals ? (int)(equals - word) : (int)strlen(word), word);
	while (option < end && strcmp(parser->name, option->name) != 0 &&
	       string_compare(parser->name, option->alias))
		option++;
	if (option == end)
		return OPTION_UNKNOWN;
	parser->option = option;
	if (equals && !option->argument)
		return OPTION_UNWANTED_ARGUMENT;
	if (!equals && option->argument && !*parser->words)
		return OPTION_MISSING_ARGUMENT;
	if (option->argument)
		parser->argument = equals ? equals + 1 : *parser->words++;
	if (option->argument && option->choices && match_choice(&parser->argument, option->choices, err) < 0)
		return OPTION_WRONG_ARGUMENT;
	if (option->set && option->set((char *)parser->settings + option->offset, parser->argument, err) < 0)
		return OPTION_WRONG_ARGUMENT;
	return OPTION_SET;
}

enum option_result option_parser_next(struct option_parser *parser, struct error *err)
{
	parser->option = NULL;
	parser->argument = NULL;
	if (!parser->options_ended && !string_compare(*parser->words, "--")) {
		parser->options_ended = true;
		parser->words++;
	}
	if (!*parser->words)
		return OPTION_END;
	parser->word = *parser->words++;
	if (parser->options_ended || parser->word[0] != '-' || (parser->dash_is_operand && !parser->word[1]))
		return OPTION_OPERAND;
	return take_option(parser, err);
}

int option_set_flag(void *member, const char *argument, struct error *err)
{
	(void)argument;
	(void)err;
	*(bool *)member = true;
	return 0;
}

int option_set_text(void *member, const char *argument, struct error *err)
{
	if (*(const char **)member)
		return error_set(err, "can be given only once");
	*(const char **)member = argument;
	return 0;
}

int option_set_pattern(void *member, const char *argument, struct error *err)
{
	return pattern_validate(argument, err) ?: option_set_text(member, argument, err);
}

int option_set_number(void *member, const char *argument, struct error *err)
{
	if (!digits_parse_decimal(argument, member))
		return error_set(err, "'%s' is not a whole number of 0 or more", argument);
	return 0;
}

int option_add_word(void *member, const char *argument, struct error *err)
{
	(void)err;
	*array_push((struct words *)member) = argument;
	return 0;
}
