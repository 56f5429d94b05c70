/* merged_functions.c - passes the function and names-unread facts on to a merged dump. A later merge may
 * bring frames that only these can name. They are left out for an object whose file has named all of its
 * frames. */
#include "analyse/report/export/dump_text.h"

static int compare_functions(const void *left, const void *right, void *unused)
{
	const struct stored_function *a = left, *b = right;

	(void)unused;
	return COMPARE(a->object, b->object) ?: record_compare(a, b, stored_function_fields);
}

static int compare_unread(const void *left, const void *right, void *unused)
{
	const struct unread_names *a = left, *b = right;

	(void)unused;
	return COMPARE(a->object, b->object) ?: string_compare(a->cause, b->cause);
}

static void begin_fact(struct dump_text *text, int64_t file_id, const char *key)
{
	fprintf(text->out, "C1 FN%x=(F%x+0 N=(ipp:%s=", text->next_id++, (unsigned)file_id, key);
}

void merged_functions_put(struct dump_text *text, const struct profile *profile, const uint32_t *file_ids)
{
	bool *is_unresolved = allocate(profile->objects.count, sizeof(*is_unresolved));
	ARRAY(struct stored_function) functions = { 0 };
	ARRAY(struct unread_names) unread = { 0 };

	for (uint32_t i = 1; i < profile->frames.count; i++)
		is_unresolved[profile->frames.items[i].object] |= !profile->frames.items[i].resolved;
	for (uint32_t i = 0; i < profile->stored_functions.count; i++) {
		struct stored_function function = profile->stored_functions.items[i];

		if (!is_unresolved[function.object])
			continue;
		function.object = file_ids[function.object];
		*array_push(&functions) = function;
	}
	for (uint32_t i = 0; i < profile->unread_names.count; i++) {
		const struct unread_names *names = &profile->unread_names.items[i];

		if (is_unresolved[names->object])
			*array_push(&unread) = (struct unread_names){ file_ids[names->object], names->cause };
	}
	array_sort(&functions, compare_functions, NULL);
	array_sort(&unread, compare_unread, NULL);
	for (uint32_t i = 0; i < functions.count; i++) {
		begin_fact(text, functions.items[i].object, "function");
		dump_put_fields(text, &functions.items[i], stored_function_fields);
		dump_end_fact(text);
	}
	for (uint32_t i = 0; i < unread.count; i++) {
		begin_fact(text, unread.items[i].object, "names-unread");
		dump_put_escaped(unread.items[i].cause, text->out);
		dump_end_fact(text);
	}
	array_free(&functions);
	array_free(&unread);
	free(is_unresolved);
}
