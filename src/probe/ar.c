/* Archives of objects, with the long names of GNU, Microsoft and BSD. A thin archive holds no
 * members, so all that is known of one is its index of defined symbols. */
#include "probe/binary_reader.h"

enum { MAGIC_SIZE = 8, HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_AT = 48, SIZE_SIZE = 10 };

static bool read_count(BinaryReader *r, Str field, uint64_t *out)
{
    int64_t value;
    if (!str_to_int(str_trim(field), &value) || value < 0) {
        reader_fail(r, "the header of a member holds no number where one belongs");
        return false;
    }
    *out = (uint64_t)value;
    return true;
}

/* Runs `read` with a part of the archive in place of the whole. */
static void within(BinaryReader *r, Str part, void (*read)(BinaryReader *))
{
    Str whole = r->bytes;
    r->bytes = part;
    read(r);
    r->bytes = whole;
    r->is_big_endian = false;
}

static void read_index(BinaryReader *r)
{
    r->is_big_endian = true;
    uint64_t count = reader_number(r, 0, 4), at = 4 + 4 * count;
    for (uint64_t i = 0; i < count && !r->fault; i++) {
        Str name = reader_text(r, at, '\0');
        reader_add_symbol(r, true, (BinarySymbol){name});
        at += name.len + 1;
    }
}

static void read_member(BinaryReader *r)
{
    BinaryFormat format = r->out->format;
    Str machine = r->out->machine;
    (void)(elf_read(r) || coff_read(r));
    if (format != BINARY_UNKNOWN) {
        r->out->format = format;
        r->out->machine = machine;
    }
}

/* A BSD name stands before the content, and is taken off it. */
static Str member_name(BinaryReader *r, Str name, Str long_names, Str *content)
{
    enum { LONGEST = 4096 };
    uint64_t number;
    if (str_drop_prefix(&name, STR("#1/")) && read_count(r, name, &number)) {
        name = str_prefix(*content, MIN(number, content->len));
        *content = str_skip(*content, name.len);
    } else if (str_drop_prefix(&name, STR("/")) && read_count(r, name, &number)) {
        name = str_skip(long_names, MIN(number, long_names.len));
    }
    size_t len = 0;
    while (len < MIN(name.len, LONGEST) && name.ptr[len] && name.ptr[len] != '\n')
        len++;
    name.len = len;
    str_drop_suffix(&name, STR("/"));
    return str_copy(r->arena, name);
}

/* "/", "//", "/SYM64/" and "/<ECSYMBOLS>/" are tables; "/123" points to a long name. */
static bool is_table(Str name)
{
    return str_starts_with(name, STR("/")) && str_ends_with(name, STR("/"));
}

bool ar_read(BinaryReader *r)
{
    bool is_thin = str_starts_with(r->bytes, STR("!<thin>\n"));
    if (!is_thin && !str_starts_with(r->bytes, STR("!<arch>\n")))
        return false;
    Str long_names = {0};
    for (uint64_t at = MAGIC_SIZE, size; at < r->bytes.len && reader_holds(r, at, HEADER_SIZE);
         at += HEADER_SIZE + size + size % 2) {
        Str header = str_skip(r->bytes, at), name = str_trim(str_prefix(header, NAME_SIZE));
        if (is_thin && !is_table(name))
            break;
        if (!read_count(r, str_slice(header, SIZE_AT, SIZE_AT + SIZE_SIZE), &size) ||
            !reader_holds(r, at + HEADER_SIZE, size))
            break;
        Str content = str_slice(header, HEADER_SIZE, HEADER_SIZE + size);
        if (str_is(name, "//")) {
            long_names = content;
        } else if (str_is(name, "/") && is_thin) {
            within(r, content, read_index);
        } else if (!is_table(name)) {
            r->member = member_name(r, name, long_names, &content);
            within(r, content, read_member);
            if (!r->fault)
                r->member = (Str){0};
        }
    }
    r->out->kind = BINARY_ARCHIVE;
    return true;
}
