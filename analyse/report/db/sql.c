/* sql.c - the tables as a script for the sqlite3 shell. */
#include <inttypes.h>
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/report/db/tables.h"

struct script {
	struct sink sink;
	FILE *out;
	bool without_quotes;
};

/* Users' scripts "repair" the quotes in igprof's SQL, so this form has none. SQLite limits a function's
 * arguments and an expression's depth, hence the pieces and the groups of pieces. */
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

/* The shell reads by lines and drops carriage returns, so text with control bytes goes in hexadecimal. */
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

static void put_cell(const struct script *script, const struct cell *cell)
{
	if (cell->type == CELL_INTEGER)
		fprintf(script->out, "%" PRId64, cell->integer);
	else if (cell->type == CELL_REAL)
		fprintf(script->out, "%.15g", cell->real);
	else if (cell->type == CELL_TEXT)
		(script->without_quotes ? put_characters : put_quoted)(cell->text, script->out);
	else
		fputs("NULL", script->out);
}

/* After a failed write nothing more is written, so a script with a hole in it never commits. */
static void execute(struct sink *sink, const char *statements)
{
	FILE *out = ((struct script *)sink)->out;

	if (!ferror(out))
		fputs(statements, out);
}

/* igprof's tables get a statement per line, as scripts expect. */
static void insert(struct sink *sink, const struct batch *batch)
{
	const struct script *script = (struct script *)sink;
	bool joined = string_starts(batch->table, "ipp_");
	const struct cell *cell = batch->cells;

	for (uint32_t row = 0; row < batch->rows && !ferror(script->out); row++) {
		if (!row || !joined)
			fprintf(script->out, "INSERT INTO %s VALUES ", batch->table);
		for (uint32_t column = 0; column < batch->columns; column++) {
			fputs_unlocked(column ? ", " : "(", script->out);
			put_cell(script, cell++);
		}
		fputs_unlocked(joined && row + 1 < batch->rows ? "),\n" : ");\n", script->out);
	}
}

static int sql_write(const struct report *report, struct output *out, struct error *err)
{
	struct script script = { { execute, insert }, out->stream, report->options->igprof };

	return tables_write(report, &script.sink, err);
}

const struct format sql_format = {
	.option = { "--sqlite", "-s", .help = "SQL that makes a database for ipp-navigator" },
	.write = sql_write,
	.data = DATA_WHOLE_PROFILE,
};
