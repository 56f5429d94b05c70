#include "lib/modes/regions/regions.h"

#include <string.h>

/* Goes back from the end of a name over its qualifiers, as in "ns::Grid<std::pair<int, int> >::solve". */
static const char *qualified_start(const char *signature, const char *at)
{
	for (unsigned brackets = 0; at > signature; at--) {
		if (strchr(">)", at[-1]))
			brackets++;
		else if (brackets && strchr("<(", at[-1]))
			brackets--;
		else if (!brackets && strchr(" *&(", at[-1]))
			break;
	}
	return at;
}

static const char *find_last(const char *text, const char *end, const char *wanted)
{
	const char *last = NULL;

	for (; (text = memmem(text, (size_t)(end - text), wanted, strlen(wanted))); text++)
		last = text;
	return last;
}

/* Where the name of a lambda's surroundings ends, or NULL if this is no lambda's signature. gcc writes
 * "f()::<lambda(int)> mutable [with ...]", and clang "auto f()::(anonymous class)::operator()(int) const". */
static const char *lambda_start(const char *signature)
{
	const char *end = strstr(signature, " [with ") ?: signature + strlen(signature);
	const char *call = find_last(signature, end, "operator()("),
		   *lambda = find_last(signature, end, "<lambda(");
	static const char *const classes[] = { "(anonymous class)::", "(lambda)::" };

	/* An operator() may also take a lambda, and the lambda's type is then inside its brackets. */
	if (lambda) {
		int brackets = 0;

		for (const char *at = signature; at < lambda; at++)
			brackets += (*at == '(') - (*at == ')');
		return !brackets && (!call || call < lambda) ? lambda : NULL;
	}
	for (size_t i = 0; call && i < COUNT(classes); i++)
		if ((size_t)(call - signature) >= strlen(classes[i]) &&
		    text_starts_with(call - strlen(classes[i]), classes[i]))
			return call - strlen(classes[i]);
	return NULL;
}

/* Leaves out the parameters of the functions around, as for any other name. */
static void add_scopes(struct text *text, const char *start, const char *end)
{
	unsigned brackets = 0;

	for (const char *at = start; at < end; at++) {
		if (!brackets && text_starts_with(at, "operator()")) {
			text_add(text, "operator()");
			at += strlen("operator()") - 1;
		} else if (*at == '(' && (brackets || (at > start && !strchr(":< ", at[-1])))) {
			brackets++;
		} else if (!brackets) {
			text_add_bytes(text, at, 1);
		} else if (*at == ')' && !--brackets && text_starts_with(at, ") const::")) {
			at += strlen(" const");
		}
	}
}

/* Compilers give all the lambdas of a function one name, so the line has to tell them apart. */
static bool add_lambda(struct text *text, const char *signature, const char *function, unsigned line)
{
	const char *end =
		function && text_starts_with(function, "operator()") ? lambda_start(signature) : NULL;

	if (!end)
		return false;
	if (text_starts_with(signature, "auto "))
		signature += strlen("auto ");
	add_scopes(text, signature, end);
	text_format(text, "lambda:%u", line);
	return true;
}

/* Of "void A<T>::f(int) [with T = int]", keeps "A<T>::f". What is no signature is kept whole. */
static void add_name(struct text *text, const char *name, const char *function)
{
	size_t length = function ? strlen(function) : 0;

	/* gcc gives a function template's instance its arguments, which the signature lacks. */
	if (length && !text_starts_with(function, "operator"))
		length = strcspn(function, "<");
	for (const char *at = name; length && (at = memmem(at, strlen(at), function, length)); at++) {
		if (at[length] == '(' && (at == name || strchr(" :*&(", at[-1]))) {
			const char *start = qualified_start(name, at);

			text_add_bytes(text, start, (size_t)(at - start) + length);
			return;
		}
	}
	text_add(text, name);
}

void signature_add_name(struct text *text, const char *signature, const char *function, unsigned line)
{
	if (!add_lambda(text, signature, function, line))
		add_name(text, signature, function);
}
