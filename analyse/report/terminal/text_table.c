#include "analyse/report/terminal/text_table.h"

enum { INNER_NAME_WIDTH = 36 };

static void add_cell(struct text_table *table, const char *title, const char *text, bool is_name)
{
	*array_push(&table->cells) =
		(struct text_cell){ title, strings_intern(table->report->profile->strings, text), is_name };
}

void text_table_count(struct text_table *table, const char *title, int64_t count)
{
	add_cell(table, title, count ? text_thousands(count).text : "-", false);
}

void text_table_amount(struct text_table *table, const char *title, enum unit unit, struct cost cost)
{
	add_cell(table, title, cost.calls || cost.value ? amount_text(unit, (double)cost.value).text : "-",
		 false);
}

void text_table_mean(struct text_table *table, struct cost bytes)
{
	add_cell(table, "mean",
		 bytes.calls ? amount_text(UNIT_BYTES, (double)bytes.value / (double)bytes.calls).text : "-",
		 false);
}

void text_table_percent(struct text_table *table, const char *title, double part, double whole)
{
	add_cell(table, title, part > 0 && whole > 0 ? text_number(100 * part / whole, 1, 0, "%").text : "-",
		 false);
}

void text_table_name(struct text_table *table, const char *title, const char *name)
{
	add_cell(table, title, name, true);
}

static void put_line(const struct text_cell *cells, const size_t *widths, uint32_t columns, bool is_titles,
		     FILE *out)
{
	for (uint32_t i = 0; i < columns; i++) {
		const char *text = is_titles ? cells[i].title : cells[i].text;
		const int padding = (int)(widths[i] - text_width(text));

		fprintf(out, "%s%*s%s%*s", i ? "  " : "", cells[i].is_name ? 0 : padding, "", text,
			cells[i].is_name && i + 1 < columns ? padding : 0, "");
	}
}

/* Shortens the names, and returns the width of each column, for free(). */
static size_t *fit_columns(struct text_table *table, uint32_t columns, const struct screen *screen)
{
	size_t *widths = allocate(columns, sizeof(*widths)), used = 0;

	for (uint32_t column = 0; column < columns; used += widths[column++] + 2) {
		widths[column] = text_width(table->cells.items[column].title);
		for (uint32_t i = column; i < table->cells.count; i += columns) {
			struct text_cell *cell = &table->cells.items[i];

			if (cell->is_name)
				cell->text = style_name(table->report, cell->text,
							column + 1 < columns ? INNER_NAME_WIDTH
									     : screen_room(screen, used));
			if (text_width(cell->text) > widths[column])
				widths[column] = text_width(cell->text);
		}
	}
	return widths;
}

void text_table_put(struct text_table *table, uint32_t all_rows, const struct screen *screen)
{
	if (!table->rows)
		return;
	const uint32_t columns = table->cells.count / table->rows;
	size_t *widths = fit_columns(table, columns, screen);

	fputc('\n', screen->out);
	screen_colour(screen, COLOUR_BOLD);
	put_line(table->cells.items, widths, columns, true, screen->out);
	screen_colour(screen, COLOUR_PLAIN);
	fputc('\n', screen->out);
	for (uint32_t i = 0; i < table->cells.count; i += columns) {
		put_line(&table->cells.items[i], widths, columns, false, screen->out);
		fputc('\n', screen->out);
	}
	if (table->rows < all_rows)
		fprintf(screen->out, "(%u of %s rows)\n", table->rows, text_thousands(all_rows).text);
	free(widths);
	array_free(&table->cells);
}
