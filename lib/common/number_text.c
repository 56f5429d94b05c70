#include "lib/common/number_text.h"

#include <stddef.h>

static void append(struct number_text *number, size_t *length, char character)
{
	if (*length + 1 < sizeof(number->text))
		number->text[(*length)++] = character;
}

struct number_text number_text_from_digits(const char *digits, struct number_look look)
{
	struct number_text number = { "" };
	size_t length = 0, whole_digits = 0;

	while (digits[whole_digits] && digits[whole_digits] != '.')
		whole_digits++;
	while (look.prefix && *look.prefix)
		append(&number, &length, *look.prefix++);
	for (size_t i = 0; digits[i]; i++) {
		if (look.separator && i > 0 && i < whole_digits && (whole_digits - i) % 3 == 0)
			append(&number, &length, look.separator);
		append(&number, &length, digits[i]);
	}
	while (look.suffix && *look.suffix)
		append(&number, &length, *look.suffix++);
	return number;
}

struct number_text number_text_fixed(uint64_t scaled, unsigned decimals, struct number_look look)
{
	char digits[sizeof("1844674407370955161.5")] = "", *first = digits + sizeof(digits) - 1;

	for (unsigned place = 0; scaled || place <= decimals; place++, scaled /= 10) {
		if (place && place == decimals)
			*--first = '.';
		*--first = (char)('0' + scaled % 10);
	}
	return number_text_from_digits(first, look);
}
