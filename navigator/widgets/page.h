/* page.h - what a page is given, what it gives back, and how it describes itself to the routes, the tabs and
 * the export. Pages know nothing of sockets or of the HTTP library, so the server, CGI and the export all use
 * the same code. */
#ifndef NAVIGATOR_WIDGETS_PAGE_H
#define NAVIGATOR_WIDGETS_PAGE_H

#include "analyse/transform/spread.h"
#include "navigator/base/html.h"
#include "navigator/data/store.h"
#include "navigator/widgets/name_hints.h"
#include "navigator/widgets/target.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_BAD_REQUEST = 400,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_BAD_METHOD = 405,
	HTTP_TOO_LARGE = 413,
	HTTP_SERVER_ERROR = 500,
};

struct response {
	enum http_status status;
	const char *content_type;
	bool cacheable; /* the same for every profile */
	struct html body;
};

/* The pages that an export holds. They link to no others. */
struct export_index {
	uint32_t limit;         /* of functions */
	ARRAY(uint64_t) hashes; /* of the targets, sorted */
};

struct page {
	struct target target;
	const struct page_type *type;         /* NULL if the target names none, or its scope is wrong */
	const struct page_type *const *types; /* all of them, up to a NULL */
	const struct export_index *export;    /* NULL unless the page is for an export */
	struct store *store;                  /* NULL if the profile could not be opened */
	const struct run *run;
	struct scope scope;
	const struct slice *slice;
	const struct view *view;          /* the slice's */
	const struct graph_row *function; /* a row of the slice, or NULL for a page about the whole profile */
	enum direction direction;
	struct strings *strings; /* the strings and the slices last until the page is written */
	ARRAY(const void *) slices;
	struct html *out;
	struct name_hints *hints; /* of the names in `out` */
	enum http_status failure; /* the status to send if the page fails */
};

/* Writes a page, from layout_begin() on, and returns 0; routes.c then ends the document. On failure it
 * returns -1 with a message, which is then shown in its place. */
typedef int page_fn(struct page *page, struct error *err);

enum page_trait {
	PAGE_NEEDS_TREE = 1,            /* it gets the call tree, and is refused if there is none */
	PAGE_WANTS_TREE = 2,            /* it gets the call tree if the run and any baseline have one */
	PAGE_NEEDS_FUNCTION = 4,        /* it is refused unless the address chooses a function */
	PAGE_TAKES_FUNCTION = 8,        /* it gets page->function if the address chooses one */
	PAGE_NEEDS_CALLS = 16,          /* it has no tab for an MPI rank whose calls were not kept */
	PAGE_TAKES_DIRECTION = 32,      /* an export has it in both directions */
	PAGE_IS_LIST = 64,              /* a search stays on it, and carries over to the other lists */
	PAGE_IS_SPLIT = 128,            /* it shares the tab "Split" with the others that have this trait */
	PAGE_SHOWS_LINES = 256,         /* it needs source lines, and shows the note on missing source text */
	PAGE_EXPORTS_FUNCTIONS = 512,   /* an export has it for each of the top functions */
	PAGE_SHOWS_ALL_COUNTERS = 1024, /* it has the notes of them all */
	PAGE_TAKES_COLOUR = 2048,       /* an export has it by state and by function */
	PAGE_NEEDS_NO_SLICE = 4096,     /* it is written even where a range leaves it without a slice */
	PAGE_TAKES_MESSAGES = 8192,     /* an export has it by bytes and by messages */
	PAGE_SHOWS_PATHS = 16384,       /* it has the note on grouped paths */
};

typedef void page_tab_fn(const struct page *page, const struct page_type *type);

/* Each file of pages/ defines one of these, and pages.c lists them. Only the first two members are required.
 */
struct page_type {
	const char *name; /* in addresses */
	page_fn *write;
	unsigned traits;
	const char *tab;          /* its title among the profile's tabs, or NULL */
	const char *function_tab; /* its title among a function's tabs, or NULL */
	const char *key;          /* the keyboard shortcut of those tabs */
	unsigned measures;        /* how many values of enum measure, from the first, it takes */
	unsigned variant;         /* tells apart types that have the same write() */
	/* A counter of the mode that it shows, or NULL. Its tab chooses that counter, so that the totals
	 * above the page and the tabs that lead on from it are about the mode too. It has the notes on the
	 * mode under any counter. */
	const char *counter;
	/* Whether the profile has anything for it to show. If not, it gets no tab and is not exported. */
	bool (*has_content)(const struct page *page, const struct page_type *type);
	page_tab_fn *write_tab, *write_function_tab; /* for a tab that needs more than a title */
};

/* Whether a page of that type has something to show in this page's scope. */
bool page_offers(const struct page *page, const struct page_type *type);

/* Whether the page's own type has the trait. */
bool page_has_trait(const struct page *page, enum page_trait trait);

/* The target of another page in the same scope, about a row of this page's slice unless that is NULL. */
struct target page_target(const struct page *page, const char *name, const struct graph_row *function);

/* Reads the parameter `measure`, and refuses a value that the page's type does not take. */
int page_measure(struct page *page, enum measure *measure, struct error *err);

/* Returns "" for a parameter that is absent. */
const char *page_parameter(const struct page *page, enum parameter parameter);

/* Returns the parameter `search` without the blanks around it, which come with a pasted name. */
const char *page_search(const struct page *page);

/* Returns the slice of a counter within the page's labels, or NULL with a message. It lasts until
 * page_drop_slices(), which routes.c calls once the page is written. */
const struct slice *page_slice(struct page *page, uint32_t counter, bool with_tree, struct error *err);
void page_drop_slices(struct page *page);

/* As page_slice(), for any scope. */
const struct slice *page_slice_in(struct page *page, const struct scope *scope, bool with_tree,
				  struct error *err);

/* As page_slice_in(), for a slice of holdings. */
const struct slice *page_holdings(struct page *page, const struct scope *scope, struct error *err);

/* Returns the target with another counter. The main counter needs no parameter. */
struct target page_with_counter(const struct page *page, struct target target, uint32_t counter);

/* Returns the target of a page of that type, in this page's scope and with this measure. */
struct target page_with_measure(const struct page *page, const struct page_type *type, enum measure measure);

#define page_format(page, ...) strings_format((page)->strings, __VA_ARGS__)

/* As error_set(), for a failure that is the request's fault. */
#define page_refuse(page, status, err, ...) ((page)->failure = (status), error_set(err, __VA_ARGS__))

#endif
