/* cfi.c - parses entries as in DWARF 5, section 6.4, and the Linux Standard Base, and restates them. */
#include "lib/unwind/cfi.h"

#include "lib/base/fault_guard.h"
#include "lib/base/sys.h"
#include "lib/loader/private_library.h"

#include <string.h>

enum { RESTATED_BYTES = 128 << 10, KNOWN_RULES = 256 };

enum { OWN_HEAD_BYTES = 25 }; /* in the entry that restate() makes for an address, before the instructions */

/* The halves of a pointer's encoding. */
enum { FORM_BITS = 0x0f, FORM_IS_SIGNED = 0x08, FROM_BITS = 0x70, FROM_ITSELF = 0x10, FROM_TEXT = 0x20 };

/* Instructions. The first three lie in the top two bits, above an operand. */
enum {
	ADVANCE = 0x40,
	OFFSET = 0x80,
	RESTORE = 0xc0,
	HIGH_BITS = 0xc0,
	NOP = 0,
	SET_LOC,
	ADVANCE_1,
	ADVANCE_2,
	ADVANCE_4,
	UNDEFINED = 7,
	IN_REGISTER = 9,
	REMEMBER_STATE,
	RESTORE_STATE,
	NEGATE_RA_STATE = 0x2d,
	ARGUMENTS_SIZE,
};

/* The operands of the instructions that are passed on. `r` is the register whose rule is set, `u` any other
 * LEB128 number, and `b` a block that follows its length. */
static const char *const operands[0x30] = {
	[0x05] = "ru",         [0x06] = "r",         [UNDEFINED] = "r", [0x08] = "r",  [IN_REGISTER] = "ru",
	[REMEMBER_STATE] = "", [RESTORE_STATE] = "", [0x0c] = "uu",     [0x0d] = "u",  [0x0e] = "u",
	[0x0f] = "b",          [0x10] = "rb",        [0x11] = "ru",     [0x12] = "uu", [0x13] = "u",
	[0x14] = "ru",         [0x15] = "ru",        [0x16] = "rb",     [0x2f] = "ru",
};

/* A read beyond `end` gives 0 and sets `has_failed`. */
struct reader {
	const uint8_t *at, *end;
	bool has_failed;
};

static const uint8_t *take(struct reader *reader, uint64_t bytes)
{
	const uint8_t *start = reader->at;

	reader->has_failed |= bytes > (uintptr_t)reader->end - (uintptr_t)start;
	reader->at = reader->has_failed ? reader->end : start + bytes;
	return reader->has_failed ? NULL : start;
}

static uint64_t take_number(struct reader *reader, size_t bytes)
{
	const uint8_t *start = take(reader, bytes);
	uint64_t number = 0;

	while (start && bytes--)
		number = number << 8 | start[bytes];
	return number;
}

static uint64_t with_sign(uint64_t number, unsigned bits)
{
	return bits < 64 && (number >> (bits - 1) & 1) ? number | UINT64_MAX << bits : number;
}

static uint64_t take_leb(struct reader *reader, bool is_signed)
{
	uint64_t number = 0, byte = 0x80;
	unsigned bits = 0;

	for (; byte & 0x80; bits += bits < 64 ? 7 : 0) {
		byte = take_number(reader, 1);
		number |= bits < 64 ? (byte & 0x7f) << bits : 0;
	}
	return is_signed ? with_sign(number, bits) : number;
}

static uint64_t take_encoded(struct reader *reader, unsigned encoding)
{
	static const uint8_t sizes[8] = { 8, 0, 2, 4, 8 };
	unsigned form = encoding & FORM_BITS & ~(unsigned)FORM_IS_SIGNED, bytes = sizes[form];

	if (form == 1)
		return take_leb(reader, encoding & FORM_IS_SIGNED);
	reader->has_failed |= !bytes;

	uint64_t number = take_number(reader, bytes);

	return bytes && (encoding & FORM_IS_SIGNED) ? with_sign(number, 8 * bytes) : number;
}

static uintptr_t take_pointer(struct reader *reader, const struct cfi_entry *entry)
{
	const struct cfi_section *section = &entry->section;
	uintptr_t here = section->address + ((uintptr_t)reader->at - (uintptr_t)section->start);
	uintptr_t number = take_encoded(reader, entry->encoding);
	unsigned from = entry->encoding & FROM_BITS;

	reader->has_failed |= from > FROM_TEXT;
	return number + (from == FROM_ITSELF ? here : from == FROM_TEXT ? section->text_base : section->bias);
}

/* Returns a reader of what follows an entry's length. *id_bytes is the size of the field that comes first. */
static struct reader open_entry(const struct cfi_section *section, const uint8_t *at, size_t *id_bytes)
{
	struct reader reader = { at, section->end, at < section->start || at > section->end };
	uint64_t length = take_number(&reader, 4);

	*id_bytes = length == UINT32_MAX && section->is_debug_frame ? 8 : 4;
	length = length == UINT32_MAX ? take_number(&reader, 8) : length;

	const uint8_t *start = length ? take(&reader, length) : NULL;

	return (struct reader){ start, start ? start + length : NULL, !start };
}

static bool is_common_id(const struct cfi_section *section, uint64_t id, size_t bytes)
{
	return section->is_debug_frame ? with_sign(id, 8 * (unsigned)bytes) == UINT64_MAX : !id;
}

static bool read_augmentation(struct reader *reader, const uint8_t *letters, struct cfi_entry *entry)
{
	uint64_t length = take_leb(reader, false);
	const uint8_t *start = take(reader, length);
	struct reader data = { start, reader->at, !start };

	for (; *letters; letters++) {
		unsigned encoding = strchr("RPL", *letters) ? (unsigned)take_number(&data, 1) : 0;

		if (*letters == 'R')
			entry->encoding = (uint8_t)encoding;
		if (*letters == 'P')
			take_encoded(&data, encoding);
		entry->is_signal_frame |= *letters == 'S';
	}
	return !data.has_failed;
}

/* Sets *is_augmented if the entries that belong to this one have data of their own before their instructions.
 */
static bool read_common(const uint8_t *at, struct cfi_entry *entry, bool *is_augmented)
{
	size_t id_bytes;
	struct reader reader = open_entry(&entry->section, at, &id_bytes);

	if (!is_common_id(&entry->section, take_number(&reader, id_bytes), id_bytes))
		return false;

	uint64_t version = take_number(&reader, 1);
	const uint8_t *letters = reader.at;

	while (take_number(&reader, 1))
		continue;
	if (reader.has_failed || (*letters && *letters != 'z'))
		return false;
	take(&reader, version >= 4 ? 2 : 0); /* the sizes of an address and of a segment selector */
	entry->code_factor = take_leb(&reader, false);
	entry->data_factor = (int64_t)take_leb(&reader, true);
	entry->return_column = version == 1 ? take_number(&reader, 1) : take_leb(&reader, false);
	*is_augmented = *letters;
	if (*is_augmented && !read_augmentation(&reader, letters + 1, entry))
		return false;
	entry->common = reader.at;
	entry->common_end = reader.end;
	return !reader.has_failed;
}

const uint8_t *cfi_read(const struct cfi_section *section, const uint8_t *at, struct cfi_entry *entry)
{
	size_t id_bytes;
	struct reader reader = open_entry(section, at, &id_bytes);
	uintptr_t field = (uintptr_t)reader.at;
	uint64_t id = take_number(&reader, id_bytes);
	uintptr_t common = section->is_debug_frame ? (uintptr_t)section->start + id : field - id;
	bool is_augmented = false;

	*entry = (struct cfi_entry){ .section = *section };
	if (reader.has_failed || is_common_id(section, id, id_bytes) ||
	    !read_common((const uint8_t *)common, entry, &is_augmented))
		return reader.end;

	uintptr_t start = take_pointer(&reader, entry), size = take_encoded(&reader, entry->encoding);

	take(&reader, is_augmented ? take_leb(&reader, false) : 0);
	/* A linker leaves the entries of the functions that it has dropped in .debug_frame, at address 0. */
	if (!reader.has_failed && start != section->bias && start + size > start) {
		entry->start = start;
		entry->end = start + size;
		entry->own = reader.at;
		entry->own_end = reader.end;
	}
	return reader.end;
}

bool cfi_search(const struct cfi_section *section, const uint8_t *first, uintptr_t address,
		struct cfi_entry *entry)
{
	for (const uint8_t *at = first; at;) {
		at = cfi_read(section, at, entry);
		if (cfi_covers(entry, address))
			return true;
	}
	return false;
}

struct writer {
	uint8_t *at, *end;   /* `at` is null once something has not fitted */
	bool has_expression; /* only an expression can depend on the address */
};

static void put(struct writer *writer, const void *bytes, size_t size)
{
	writer->at = writer->at && size <= (size_t)(writer->end - writer->at)
			     ? mempcpy(writer->at, bytes, size)
			     : NULL;
}

static bool is_followed(const struct cfi_entry *entry, uint64_t reg)
{
	return reg < ARCH_REGISTERS || reg == entry->return_column;
}

/* The size of a frame with SVE registers depends on the pseudo-register VG, the length of a vector in words.
 * This turns each DW_OP_bregx VG, 0 in an expression into a DW_OP_const2u. */
static void fill_in_vector_length(uint8_t *start, const uint8_t *end)
{
	enum { GET_VECTOR_LENGTH = 51, LENGTH_BITS = 0xffff };

	while ((start = memmem(start, (size_t)(end - start), "\x92\x2e\x00", 3)))
		memcpy(start,
		       (uint8_t[]){ 0x0a, (uint8_t)((SYS(prctl, GET_VECTOR_LENGTH) & LENGTH_BITS) / 8), 0 },
		       3);
}

/* Copies the instruction whose first byte has been taken, unless it is about a register that walks do not
 * follow. */
static void restate_instruction(const struct cfi_entry *entry, struct reader *reader, struct writer *writer)
{
	const uint8_t *start = reader->at - 1;
	unsigned code = *start, high = code & HIGH_BITS;
	const char *kinds = high                     ? (high == OFFSET ? "u" : "")
			    : code < COUNT(operands) ? operands[code]
						     : NULL;
	uint64_t reg = high ? code - high : 0, number = 0;

	reader->has_failed |= !kinds;
	for (const char *kind = kinds; kind && *kind; kind++) {
		number = take_leb(reader, false);
		reg = *kind == 'r' ? number : reg;
		take(reader, *kind == 'b' ? number : 0);
	}
	if (reader->has_failed || !is_followed(entry, reg))
		return;

	if (code == IN_REGISTER && !is_followed(entry, number)) {
		reader->has_failed =
			reg == entry->return_column; /* or it would pass for the end of the stack */
		put(writer, (uint8_t[]){ UNDEFINED, (uint8_t)reg }, 2);
		return;
	}
	put(writer, start, (size_t)(reader->at - start));
	writer->has_expression |= strchr(kinds, 'b') != NULL;
	if (ARCH_SIGNS_RETURNS && writer->at && strchr(kinds, 'b'))
		fill_in_vector_length(writer->at - (reader->at - start), writer->at);
}

/* Copies the instructions that are in force at `address`, without those that only advance the place, or that
 * an earlier epilogue has undone. libunwind could not strip a signed return address, so it is not told of
 * that either. */
static void restate_instructions(const struct cfi_entry *entry, struct reader reader, uintptr_t address,
				 struct writer *writer)
{
	uint8_t *remembered = NULL;

	for (uintptr_t place = entry->start;
	     place <= address && reader.at < reader.end && !reader.has_failed;) {
		unsigned code = (unsigned)take_number(&reader, 1);

		if ((code & HIGH_BITS) == ADVANCE)
			place += (code - ADVANCE) * entry->code_factor;
		else if (code >= ADVANCE_1 && code <= ADVANCE_4)
			place += take_number(&reader, 1U << (code - ADVANCE_1)) * entry->code_factor;
		else if (code == SET_LOC)
			place = take_pointer(&reader, entry);
		else if (code == ARGUMENTS_SIZE)
			take_leb(&reader, false);
		else if (code == RESTORE_STATE && remembered && writer->at)
			writer->at = remembered;
		else if (code != NOP && !(code == NEGATE_RA_STATE && ARCH_SIGNS_RETURNS))
			restate_instruction(entry, &reader, writer);
		if (code == REMEMBER_STATE || code == RESTORE_STATE)
			remembered = code == REMEMBER_STATE && writer->at ? writer->at - 1 : NULL;
	}
	if (reader.has_failed)
		writer->at = NULL;
}

static void end_entry(uint8_t *start, const struct writer *writer)
{
	if (start && writer->at)
		memcpy(start, &(uint32_t){ (uint32_t)(writer->at - start) - 4 }, 4);
}

/* Writes a common entry and an entry for this one address, with absolute pointers. Returns the second, or
 * NULL. */
static const uint8_t *restate(const struct cfi_entry *entry, uintptr_t address, struct writer *writer)
{
	const uint8_t letters[] = { 'z', 'R', 'S' }, tail[] = {
		0, 1, (uint8_t)entry->data_factor & 0x7f, (uint8_t)entry->return_column, 1, 0
	};
	uint8_t *common = writer->at;

	if (entry->data_factor < -64 || entry->data_factor > 63 || entry->return_column > ARCH_PC)
		return NULL;
	put(writer, (uint8_t[9]){ [8] = 1 }, 9); /* the length, the id and the version */
	put(writer, letters, 2U + entry->is_signal_frame);
	put(writer, tail, sizeof(tail));
	restate_instructions(entry, (struct reader){ entry->common, entry->common_end, false }, address,
			     writer);
	end_entry(common, writer);

	uint8_t *own = writer->at;

	put(writer, (uint32_t[]){ 0, own ? (uint32_t)(own - common) + 4 : 0 }, 8);
	put(writer, (uint64_t[]){ address - 1, 3, 0 },
	    OWN_HEAD_BYTES - 8); /* the range, and no augmentation data */
	restate_instructions(entry, (struct reader){ entry->own, entry->own_end, false }, address, writer);
	end_entry(own, writer);
	return writer->at ? own : NULL;
}

struct query {
	const struct cfi_entry *entry;
	uintptr_t address;
	struct rule rule;
};

static void query_rule(void *argument)
{
	static _Alignas(8) uint8_t buffer[RESTATED_BYTES];
	static struct known_rule {
		uint64_t hash;
		struct rule rule;
	} known_rules[KNOWN_RULES];
	struct query *query = argument;
	uint8_t *const start = buffer + PRIVATE_TABLE_BYTES;
	struct writer writer = { start, buffer + sizeof(buffer) - sizeof(uint64_t), false };
	const uint8_t *own = restate(query->entry, query->address, &writer);

	if (!own)
		return;

	/* Most functions begin in one of a few ways, and libunwind takes microseconds for each. */
	const uint64_t hash = hash_mix(hash_bytes(start, (size_t)(own - start))) +
			      hash_bytes(own + OWN_HEAD_BYTES, (size_t)(writer.at - own - OWN_HEAD_BYTES));
	struct known_rule *known = &known_rules[hash % KNOWN_RULES];

	if (known->hash == hash) {
		query->rule = known->rule;
		return;
	}
	private_api->find_rule(buffer, (size_t)(own - buffer), (size_t)(writer.at - buffer), query->address,
			       &query->rule);
	if (!writer.has_expression && query->rule.kind == RULE_FRAME) {
		known->hash = 0; /* another thread may fork meanwhile */
		atomic_thread_fence(memory_order_release);
		known->rule = query->rule;
		atomic_thread_fence(memory_order_release);
		known->hash = hash;
	}
}

struct rule cfi_rule(const struct cfi_entry *entry, uintptr_t address)
{
	struct query query = { entry, address, { .kind = RULE_NONE } };

	return private_api && fault_guard_run(query_rule, &query) ? query.rule
								  : (struct rule){ .kind = RULE_NONE };
}
