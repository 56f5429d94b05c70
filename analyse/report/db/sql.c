/* sql.c - --sqlite: the tables as a script for the sqlite3 shell. */
#include <inttypes.h>
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/report/db/tables.h"

struct sql_sink {
	struct sink sink;
	FILE *out;
	bool without_quotes;
};

/* Writes text as calls of char(), for --igprof. Users' scripts rewrite the quotes in igprof's SQL, so this
 * form has none. SQLite limits the number of a function's arguments and the depth of an expression, so long
 * text is cut into pieces, and those are put in groups. */
static void put_characters(const char *text, FILE *out)
{
	enum { PIECE = 100, GROUP = 100 * PIECE };
	bool grouped = strlen(text) > GROUP;
	uint32_t character;

	fputs(grouped ? "(char(" : "char(", out);
	for (size_t i = 0; *text; i++) {
		text += text_decode(text, &character);
		if (i)
			fputs(i % PIECE ? "," : i % GROUP ? ")||char(" : "))||(char(", out);
		fprintf(out, "%" PRIu32, character);
	}
	fputs(grouped ? "))" : ")", out);
}

/* The sqlite3 shell reads by lines and drops carriage returns, so text with control bytes is written in
 * hexadecimal. */
static void put_quoted(const char *text, FILE *out)
{
	const char *at = text;

	while (!text_is_control((unsigned char)*at))
		at++;
	bool is_plain = !*at;
	fputs(is_plain ? "'" : "CAST(x'", out);
	for (at = text; *at; at++) {
		if (!is_plain)
			fprintf(out, "%02x", (unsigned char)*at);
		else if (putc_unlocked(*at, out) == '\'')
			putc_unlocked('\'', out);
	}
	fputs(is_plain ? "'" : "' AS TEXT)", out);
}

static void put_cell(const struct sql_sink *sql, const struct cell *cell)
{
	if (cell->type == CELL_INTEGER)
		fprintf(sql->out, "%" PRId64, cell->integer);
	else if (cell->type == CELL_REAL)
		fprintf(sql->out, "%.15g", cell->real);
	else if (cell->type == CELL_TEXT)
		(sql->without_quotes ? put_characters : put_quoted)(cell->text, sql->out);
	else
		fputs("NULL", sql->out);
}

/* After a failed write nothing more is written, so a script with a hole in it never commits. */
static void execute(struct sink *sink, const char *statements)
{
	FILE *out = ((struct sql_sink *)sink)->out;

	if (!ferror(out))
		fputs(statements, out);
}

/* Each row of igprof's tables gets a statement of its own, as users' scripts expect. ipp's tables get one for
 * each batch. */
static void insert(struct sink *sink, const struct batch *batch)
{
	const struct sql_sink *sql = (struct sql_sink *)sink;
	bool joined = string_starts(batch->table, "ipp_");
	const struct cell *cell = batch->cells;

	for (uint32_t row = 0; row < batch->rows && !ferror(sql->out); row++) {
		if (!row || !joined)
			fprintf(sql->out, "INSERT INTO %s VALUES ", batch->table);
		for (uint32_t column = 0; column < batch->columns; column++) {
			fputs_unlocked(column ? ", " : "(", sql->out);
			put_cell(sql, cell++);
		}
		fputs_unlocked(joined && row + 1 < batch->rows ? "),\n" : ");\n", sql->out);
	}
}

static int sql_write(const struct report *report, struct output *out, struct error *err)
{
	struct sql_sink sql = { { execute, insert }, out->stream, report->options->igprof };

	return tables_write(report, &sql.sink, err);
}

const struct format sql_format = {
	.option = { "--sqlite", "-s", .help = "SQL that makes a database for ipp-navigator" },
	.write = sql_write,
	.output = OUTPUT_DATA_WITH_NOTES,
	.data = DATA_WHOLE_PROFILE,
	.times = TIMES_ON_AXIS,
	.keeps_threads = true,
};
