/* instruction_x86_64.c - the lengths of instructions, after the opcode maps in volume 2 of Intel's manual. */
#include "lib/unwind/instruction_x86_64.h"

#include <string.h>

enum { MAX_LENGTH = 15, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };

/* What follows each opcode: . nothing, m a ModRM byte, b 1 byte, w 2, e 3, d 4, o 8, z 2 or 4, v 2, 4 or 8. B
 * and Z are a ModRM byte and then b or z, and g is one and then either for TEST. p is a prefix, and x is
 * invalid. */
// clang-format off
static const char one_byte[] =
	"mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
	"pppppppppppppppp" "................" "xxxmppppzZbB...." "bbbbbbbbbbbbbbbb"
	"BZxBmmmmmmmmmmmm" "..........x....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
	"BBw.xxBZe.w..bx." "mmmmxxx.mmmmmmmm" "bbbbbbbbddxb...." "p.pp..gg......mm";
static const char after_0f[] =
	"mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.xxxxxxxx"
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmxxmmmm"
	"dddddddddddddddd" "mmmmmmmmmmmmmmmm" "...mBmxx...mBmmm" "mmmmmmmmmmBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on

struct reader {
	const uint8_t *bytes;
	unsigned at;
};

static unsigned take(struct reader *reader)
{
	return reader->bytes[reader->at++ % (MAX_LENGTH + 1)];
}

static int64_t take_signed(struct reader *reader, unsigned count)
{
	uint64_t number = 0;

	for (unsigned i = 0; i < count; i++)
		number |= (uint64_t)take(reader) << 8 * i;
	return count ? (int64_t)(number << (64 - 8 * count)) >> (64 - 8 * count) : 0;
}

static void take_modrm(struct reader *reader, unsigned rex, struct instruction *in)
{
	unsigned modrm = take(reader), mode = modrm >> 6;
	bool has_sib = mode != 3 && (modrm & 7) == 4;
	unsigned sib = has_sib ? take(reader) : 0, base = (has_sib ? sib : modrm) & 7;
	bool has_no_base = mode == 0 && base == 5,
	     has_index = has_sib && ((sib >> 3 & 7) != 4 || (rex & REX_X));

	in->has_modrm = true;
	in->is_in_memory = mode != 3;
	in->reg = (modrm >> 3 & 7) | (rex & REX_R ? 8 : 0);
	in->rm = has_no_base && !has_sib    ? BASE_RIP
		 : has_no_base || has_index ? BASE_COMPUTED
					    : base | (rex & REX_B ? 8 : 0);
	in->displacement = (int32_t)take_signed(reader, mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

/* Takes the rest of a VEX or EVEX prefix, and the opcode. Returns what follows it. */
static char take_vector_opcode(struct reader *reader, unsigned prefix)
{
	unsigned first = take(reader), map = prefix == 0xc5 ? 1 : first & 7;

	reader->at += prefix == 0xc5 ? 0 : prefix == 0xc4 ? 1 : 2;

	unsigned opcode = take(reader);

	if (map == 1 && opcode == 0x77)
		return '.';
	return map == 3 || (map == 1 && after_0f[opcode] == 'B') ? 'B' : 'm';
}

static char take_opcode(struct reader *reader, unsigned first, struct instruction *in)
{
	unsigned second = first == 0x0f ? take(reader) : 0;

	in->opcode = OPCODE_OTHER;
	if (first == 0xc4 || first == 0xc5 || first == 0x62)
		return take_vector_opcode(reader, first);
	if (second == 0x38 || second == 0x3a) {
		take(reader);
		return second == 0x38 ? 'm' : 'B';
	}
	in->opcode = first == 0x0f ? OPCODE_0F + second : first;
	return (first == 0x0f ? after_0f + second : one_byte + first)[0];
}

static unsigned immediate_bytes(char form, const struct instruction *in)
{
	unsigned usual = in->is_short && !in->is_wide ? 2 : 4;

	if (form == 'g')
		return (in->reg & 7) > 1 ? 0 : in->opcode == 0xf6 ? 1 : usual;
	if (form == 'v' || form == 'z' || form == 'Z')
		return form == 'v' && in->is_wide ? 8 : usual;
	return form == 'b' || form == 'B' ? 1
	       : form == 'w'              ? 2
	       : form == 'e'              ? 3
	       : form == 'd'              ? 4
	       : form == 'o'              ? 8
					  : 0;
}

bool instruction_decode(const uint8_t *bytes, struct instruction *in)
{
	struct reader reader = { bytes, 0 };
	unsigned first, rex = 0;
	bool has_segment = false;

	*in = (struct instruction){ 0 };
	while (one_byte[first = take(&reader)] == 'p' && reader.at <= MAX_LENGTH) {
		rex = first >> 4 == 4 ? first : 0;
		in->is_short |= first == 0x66;
		has_segment |= first == 0x64 || first == 0x65;
	}
	in->has_rex = rex;
	in->is_wide = rex & REX_W;

	char form = take_opcode(&reader, first, in);

	in->rm = (in->opcode & 7) | (rex & REX_B ? 8 : 0);
	if (strchr("mBZg", form))
		take_modrm(&reader, rex, in);
	if (has_segment && in->is_in_memory)
		in->rm = BASE_COMPUTED;
	in->immediate = take_signed(&reader, immediate_bytes(form, in));
	in->length = reader.at;
	return form != 'x' && reader.at <= MAX_LENGTH;
}
