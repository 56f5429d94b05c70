/* option_parser.h - reads a command line by a table of options, for ipp-analyse and ipp-navigator.
 * Options match as whole words and may stand between the operands. An argument is the next word, or follows
 * the = in --name=ARGUMENT. The word "--" ends the options. Each tool words its own errors and help. */
#ifndef ANALYSE_BASE_OPTION_PARSER_H
#define ANALYSE_BASE_OPTION_PARSER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analyse/base/error.h"

/* Stores an option's argument, which is NULL for a flag, in a member of the tool's settings. Returns 0, or -1
 * if the argument is wrong. */
typedef int option_setter(void *member, const char *argument, struct error *err);

struct option_spec {
	const char *name, *alias; /* such as "--output" and "-o"; the alias may be NULL */
	const char *argument;     /* its name in the help, such as "FILE"; NULL for a flag */
	const char *help;
	option_setter *set; /* may be NULL */
	size_t offset;      /* of the setter's member in the settings */
	const char *valid;  /* describes a valid argument, for a tool whose errors do so */
	/* NULL, or the only valid arguments, up to a NULL. Case does not matter, and the setter is given the
	 * spelling that stands here. */
	const char *const *choices;
};

struct option_parser {
	/* The caller sets these and zeroes the rest. */
	const struct option_spec *options;
	size_t count;
	void *settings;
	char *const *words;   /* those not yet read, up to a NULL */
	bool dash_is_operand; /* otherwise "-" is an unknown option */

	/* These describe what option_parser_next() has just read. */
	const char *word;
	char name[128];                   /* the word without its =ARGUMENT, cut to fit */
	const struct option_spec *option; /* NULL for an operand or an unknown option */
	const char *argument;

	bool options_ended;
};

enum option_result {
	OPTION_END,
	OPTION_OPERAND,
	OPTION_SET,
	OPTION_UNKNOWN,
	OPTION_UNWANTED_ARGUMENT, /* --flag=ARGUMENT */
	OPTION_MISSING_ARGUMENT,
	OPTION_WRONG_ARGUMENT, /* it is none of the choices, or the setter failed; `err` may say why */
};

/* Reads the next operand, or the next option with its argument, and calls that option's setter. */
enum option_result option_parser_next(struct option_parser *parser, struct error *err);

/* An array, for array_free(), of strings that it does not own. */
struct words {
	const char **items;
	uint32_t count, capacity;
};

option_setter option_set_flag;    /* sets a bool */
option_setter option_set_text;    /* sets a const char *, and refuses to do so twice */
option_setter option_set_pattern; /* likewise, and refuses what is no regular expression */
option_setter option_set_number;  /* sets an int64_t to a whole number of 0 or more */
option_setter option_add_word;    /* appends to a struct words */

#endif
