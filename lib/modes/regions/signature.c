/* signature.c - makes a region's name from a C++ function's signature, as gcc and clang spell it in
 * __PRETTY_FUNCTION__. */
#include "lib/modes/regions/regions.h"

#include <string.h>

/* Returns where the qualified name begins whose last part is at `at`, as in "ns::Grid<std::pair<int, int>
 * >::solve". */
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

/* Returns the end of the scopes that enclose a lambda, or NULL if this is not a lambda's signature. gcc
 * writes "f()::<lambda(int)> mutable [with ...]", and clang writes "auto f()::(anonymous
 * class)::operator()(int) const". */
static const char *lambda_start(const char *signature)
{
	const char *end = strstr(signature, " [with ") ?: signature + strlen(signature);
	const char *call = find_last(signature, end, "operator()("),
		   *lambda = find_last(signature, end, "<lambda(");
	static const char *const classes[] = { "(anonymous class)::", "(lambda)::" };

	/* An ordinary operator() may take a lambda as a parameter. The lambda's type is then inside
	 * parentheses. */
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

/* Adds the scopes that enclose a lambda, without the parameters of the functions among them. */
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

/* Of "void A<T>::f(int) [with T = int]", this adds "A<T>::f". A name that is not a signature is added
 * whole. */
static void add_name(struct text *text, const char *name, const char *function)
{
	size_t length = function ? strlen(function) : 0;

	/* In an instance of a function template, gcc's __func__ has template arguments that the signature
	 * lacks. */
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
