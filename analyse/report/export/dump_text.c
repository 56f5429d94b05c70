#include "analyse/report/export/dump_text.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/base/text.h"

void dump_put_escaped(const char *text, FILE *out)
{
	for (; *text; text++)
		if (text_is_control((unsigned char)*text) || strchr("%),", *text))
			fprintf(out, "%%%02x", (unsigned)*text);
		else
			putc_unlocked(*text, out);
}

void dump_begin_fact(struct dump_text *dump, const char *key)
{
	fprintf(dump->out, "C1 FN%x=(F0%s+0 N=(ipp:%s=", dump->next_id, dump->next_id ? "" : "=()", key);
	dump->next_id++;
}

void dump_end_fact(struct dump_text *dump)
{
	fputs("))+0\n", dump->out);
	dump->written.count = 1;
}

void dump_put_fields(struct dump_text *dump, const void *record, const struct field *fields)
{
	const char *separator = "";

	for (const struct field *field = fields; field->name; field++) {
		if (field->type == FIELD_NUMBER ? field_number(record, field) == ABSENT
						: !field_text(record, field))
			continue;
		fprintf(dump->out, "%s%s=", separator, field->name);
		if (field->type == FIELD_NUMBER)
			fprintf(dump->out, "%" PRId64, field_number(record, field));
		else
			dump_put_escaped(field_text(record, field), dump->out);
		separator = ",";
	}
}

void dump_put_fact(struct dump_text *dump, const char *key, const void *record, const struct field *fields)
{
	dump_begin_fact(dump, key);
	dump_put_fields(dump, record, fields);
	dump_end_fact(dump);
}

void dump_put_text_field(struct dump_text *dump, const char *name, const char *text)
{
	fprintf(dump->out, ",%s=", name);
	dump_put_escaped(text, dump->out);
}

void dump_put_plain_fact(struct dump_text *dump, const char *key, const char *value)
{
	dump_begin_fact(dump, key);
	dump_put_escaped(value, dump->out);
	dump_end_fact(dump);
}
