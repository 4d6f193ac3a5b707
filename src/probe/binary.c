#include "probe/binary.h"

#include "base/fs.h"
#include "probe/binary_reader.h"

/* Real files need less than four bytes of reading for each of their own. */
enum { BUDGET_FACTOR = 32, BUDGET_FLOOR = 1 << 20 };

void reader_fail(BinaryReader *r, const char *fault)
{
    if (!r->fault)
        r->fault = fault;
}

bool reader_holds(BinaryReader *r, uint64_t at, uint64_t size)
{
    if (at > r->bytes.len || size > r->bytes.len - at)
        reader_fail(r, "it ends before the data that its headers describe");
    return !r->fault;
}

bool reader_holds_table(BinaryReader *r, uint64_t at, uint64_t count, uint64_t item_size)
{
    uint64_t size;
    return reader_holds(r, at, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

static bool spend(BinaryReader *r, uint64_t size)
{
    if (size > r->budget)
        reader_fail(r, "its tables overlap many times");
    else
        r->budget -= size;
    return !r->fault;
}

uint64_t reader_number(BinaryReader *r, uint64_t at, unsigned size)
{
    if (!reader_holds(r, at, size) || !spend(r, size))
        return 0;
    const unsigned char *bytes = (const unsigned char *)r->bytes.ptr + at;
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | bytes[r->is_big_endian ? i : size - 1 - i];
    return value;
}

Str reader_text(BinaryReader *r, uint64_t at, char end)
{
    if (!reader_holds(r, at, 1))
        return STR("");
    Str rest = str_skip(r->bytes, at);
    size_t len = str_find_char(rest, end);
    if (len == STR_NPOS)
        reader_fail(r, "a name in it has no end");
    return !r->fault && spend(r, len + 1) ? str_copy(r->arena, str_prefix(rest, len)) : STR("");
}

Str reader_field(BinaryReader *r, uint64_t at, size_t size)
{
    if (!reader_holds(r, at, size) || !spend(r, size))
        return STR("");
    Str text, padding;
    str_cut(str_slice(r->bytes, at, at + size), '\0', &text, &padding);
    return str_copy(r->arena, text);
}

void reader_add_symbol(BinaryReader *r, bool is_defined, BinarySymbol symbol)
{
    if (symbol.name.len == 0)
        return;
    symbol.member = r->member;
    BinarySymbols *symbols = is_defined ? &r->out->defined : &r->out->undefined;
    vec_push(r->arena, symbols, symbol);
}

static bool is_macho(Str head)
{
    return str_starts_with(head, STR("\xcf\xfa\xed\xfe")) ||
           str_starts_with(head, STR("\xce\xfa\xed\xfe"));
}

/* A Java class starts with the same four bytes, and goes on with a version of 45 or more. */
static bool is_universal_macho(Str head)
{
    return head.len >= 8 && str_starts_with(head, STR("\xca\xfe\xba\xbe\0\0\0")) &&
           (unsigned char)head.ptr[7] < 32;
}

static bool macho_read(BinaryReader *r)
{
    enum { CPU_X86_64 = 0x1000007, CPU_ARM64 = 0x100000c, TYPE_OBJECT = 1, TYPE_PROGRAM = 2 };
    if (is_universal_macho(r->bytes)) {
        *r->out = (Binary){BINARY_MACHO, BINARY_SHARED, STR("universal2")};
        return true;
    }
    if (!is_macho(r->bytes))
        return false;
    uint64_t cpu = reader_number(r, 4, 4), type = reader_number(r, 12, 4);
    r->out->format = BINARY_MACHO;
    r->out->kind = type == TYPE_OBJECT    ? BINARY_OBJECT
                   : type == TYPE_PROGRAM ? BINARY_PROGRAM
                                          : BINARY_SHARED;
    r->out->machine = str_from(cpu == CPU_X86_64  ? "x86_64"
                               : cpu == CPU_ARM64 ? "aarch64"
                                                  : "unknown");
    return true;
}

bool binary_is_likely(Str head)
{
    return str_starts_with(head, STR("\177ELF")) || str_starts_with(head, STR("MZ")) ||
           str_starts_with(head, STR("!<arch>\n")) || str_starts_with(head, STR("!<thin>\n")) ||
           is_macho(head) || is_universal_macho(head);
}

bool binary_parse(Arena *arena, Str bytes, Str shown, Binary *out, Diag *err)
{
    *out = (Binary){0};
    BinaryReader r = {arena, out, bytes,
                      .budget = (uint64_t)bytes.len * BUDGET_FACTOR + BUDGET_FLOOR};
    (void)(elf_read(&r) || pe_read(&r) || ar_read(&r) || macho_read(&r) || coff_read(&r));
    if (!r.fault)
        return true;
    diag_set(err, "binary-damaged", NO_LOC, "'" STR_FMT "' is cut off or damaged: %s",
             STR_ARG(shown), r.fault);
    if (r.member.len > 0)
        diag_note(err, NO_LOC, "in its member " STR_FMT, STR_ARG(r.member));
    return false;
}

bool binary_read(Arena *arena, Str path, Binary *out, Diag *err)
{
    OsMapping file;
    OsError error = os_map(str_cstr(arena, path), &file);
    if (error != OS_OK)
        return fs_fail(err, "read", path, error);
    bool ok = binary_parse(arena, (Str){file.bytes, file.size}, path, out, err);
    os_unmap(&file);
    return ok;
}

const BinarySymbol *binary_find(BinarySymbols symbols, Str name)
{
    for (size_t i = 0; i < symbols.count; i++) {
        if (str_equal(symbols.items[i].name, name))
            return &symbols.items[i];
    }
    return NULL;
}

const char *binary_format_name(BinaryFormat format)
{
    static const char *const names[] = {
        [BINARY_UNKNOWN] = "unknown",
        [BINARY_ELF] = "ELF",
        [BINARY_PE] = "PE",
        [BINARY_MACHO] = "Mach-O",
    };
    return names[format];
}
