/* values.c - parses the values of options. */
#include "lib/options/values.h"

#include "lib/options/options.h"

#include <signal.h>
#include <string.h>

struct unit {
	const char *name;
	uint64_t factor;
};

static const struct {
	const char *name;
	bool spare;
} signals[] = {
	[SIGHUP] = { "HUP", true },    [SIGINT] = { "INT", true },     [SIGQUIT] = { "QUIT", true },
	[SIGILL] = { "ILL", false },   [SIGTRAP] = { "TRAP", false },  [SIGABRT] = { "ABRT", false },
	[SIGBUS] = { "BUS", false },   [SIGFPE] = { "FPE", false },    [SIGUSR1] = { "USR1", true },
	[SIGSEGV] = { "SEGV", false }, [SIGUSR2] = { "USR2", true },   [SIGPIPE] = { "PIPE", false },
	[SIGALRM] = { "ALRM", true },  [SIGTERM] = { "TERM", true },   [SIGURG] = { "URG", true },
	[SIGXCPU] = { "XCPU", true },  [SIGXFSZ] = { "XFSZ", false },  [SIGVTALRM] = { "VTALRM", true },
	[SIGPROF] = { "PROF", false }, [SIGWINCH] = { "WINCH", true }, [SIGIO] = { "IO", true },
	[SIGPWR] = { "PWR", true },    [SIGSYS] = { "SYS", false },
};

static char lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Returns what follows `word` at the start of `text`, or NULL. */
static const char *after(const char *text, const char *word)
{
	for (; *word; text++, word++)
		if (lower(*text) != lower(*word))
			return NULL;
	return text;
}

static bool is_word(const char *text, const char *word)
{
	text = after(text, word);
	return text && !*text;
}

int values_take_digits(const char **text, unsigned base, uint64_t *value)
{
	static const char digits[] = "0123456789abcdef";
	int count = 0;

	for (const char *digit; (digit = memchr(digits, lower(**text), base)); ++*text, count++)
		if (__builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit - digits, value))
			return -1;
	return count;
}

bool values_number(const char *text, uint64_t *value)
{
	*value = 0;
	return values_take_digits(&text, 10, value) > 0 && !*text;
}

/* Parses a decimal number followed by one of `units`, which end with a null name. The product must lie
 * between `low` and `high`. */
static bool quantity(const char *text, const struct unit *units, uint64_t low, uint64_t high, uint64_t *value)
{
	uint64_t digits = 0;
	int decimals = 0;

	text += strspn(text, " ");
	int whole = values_take_digits(&text, 10, &digits);

	if (*text == '.') {
		text++;
		decimals = values_take_digits(&text, 10, &digits);
	}
	if (whole < 0 || decimals < 0 || whole + decimals == 0)
		return false;
	text += strspn(text, " ");
	while (units->name && !is_word(text, units->name))
		units++;

	unsigned __int128 amount = (unsigned __int128)digits * units->factor;

	while (decimals--)
		amount /= 10;
	*value = (uint64_t)amount;
	return units->name && amount >= low && amount <= high;
}

bool values_frequency(const char *text, uint64_t *hertz)
{
	static const struct unit units[] = { { "", 1 }, { "Hz", 1 }, { "k", 1000 }, { "kHz", 1000 }, { 0 } };

	return quantity(text, units, 1, 100000, hertz);
}

bool values_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "K", 1UL << 10 }, { "KB", 1UL << 10 }, { "KiB", 1UL << 10 },
		{ "M", 1UL << 20 }, { "MB", 1UL << 20 }, { "MiB", 1UL << 20 },
		{ "G", 1UL << 30 }, { "GB", 1UL << 30 }, { "GiB", 1UL << 30 },
		{ "T", 1UL << 40 }, { "TB", 1UL << 40 }, { "TiB", 1UL << 40 },
		{ "B", 1 },         { "", 1 },           { 0 },
	};

	return quantity(text, units, 1, UINT64_C(1) << 50, bytes);
}

bool values_seconds(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "", NS_PER_SECOND },
		{ "s", NS_PER_SECOND },
		{ "ms", NS_PER_MS },
		{ "m", 60 * NS_PER_SECOND },
		{ "min", 60 * NS_PER_SECOND },
		{ "h", 3600 * NS_PER_SECOND },
		{ 0 },
	};

	return quantity(text, units, 10 * NS_PER_MS, UINT64_C(1) << 60, ns);
}

bool values_heap_size(const char *text, uint64_t *kind)
{
	static const char *const names[] = {
		[HEAP_SIZE_REQUESTED] = "none",
		[HEAP_SIZE_USABLE] = "include",
		[HEAP_SIZE_OVERHEAD] = "delta",
	};

	for (*kind = 0; *kind < COUNT(names); ++*kind)
		if (is_word(text, names[*kind]))
			return true;
	return false;
}

static bool take_rank(const char **text, uint64_t *rank)
{
	*rank = 0;
	*text += strspn(*text, " \t");

	bool is_number = values_take_digits(text, 10, rank) > 0 && *rank <= INT32_MAX;

	*text += strspn(*text, " \t\r\n");
	return is_number;
}

uint64_t values_next_rank(const char *text, uint64_t from)
{
	uint64_t next = UINT64_MAX;

	while (*text) {
		uint64_t low, high;

		if (!take_rank(&text, &low))
			return UINT64_MAX;
		high = low;
		if (*text == '-' && (text++, !take_rank(&text, &high) || high < low))
			return UINT64_MAX;
		if (*text && *text++ != ',')
			return UINT64_MAX;
		low = low < from ? from : low;
		if (low <= high && low < next)
			next = low;
	}
	return next;
}

static uint64_t signal_number(const char *text)
{
	const char *name = after(text, "SIG") ? text + 3 : text;
	uint64_t number = 0;

	if (values_number(text, &number))
		return number;
	if (is_word(name, "RTMIN") ||
	    (after(name, "RTMIN+") && values_number(name + 6, &number) && number < 64))
		return (uint64_t)SIGRTMIN + number;
	for (size_t sig = 1; sig < COUNT(signals); sig++)
		if (signals[sig].name && is_word(name, signals[sig].name))
			return sig;
	return 0;
}

bool values_spare_signal(const char *text, uint64_t *sig)
{
	*sig = signal_number(text);
	if (*sig < COUNT(signals))
		return signals[*sig].spare;
	return *sig >= (uint64_t)SIGRTMIN && *sig <= (uint64_t)SIGRTMAX;
}

const char *values_signal_name(int sig)
{
	return sig > 0 && (size_t)sig < COUNT(signals) ? signals[sig].name : NULL;
}
