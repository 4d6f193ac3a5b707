/* PE images, COFF objects and the short members of import libraries, by Microsoft's "PE Format". */
#include "probe/binary_reader.h"

enum { FILE_HEADER_SIZE = 20, SECTION_SIZE = 40, SYMBOL_SIZE = 18 };
enum { IS_DLL = 0x2000, EXECUTES = 0x20000000, MAGIC_64_BIT = 0x20b };
enum { TABLE_EXPORTS = 0, TABLE_IMPORTS = 1, TABLE_DELAYED_IMPORTS = 13 };
enum { CLASS_EXTERNAL = 2, CLASS_WEAK_EXTERNAL = 105 };

typedef struct {
    BinaryReader *r;
    unsigned word; /* bytes in an address */
    uint64_t sections, section_count;
    uint64_t tables, table_count;
} Pe;

static const char *machine_name(uint64_t code)
{
    switch (code) {
    case 0x14c:
        return "i686";
    case 0x1c4:
        return "armv7l";
    case 0x8664:
        return "x86_64";
    case 0xaa64:
        return "aarch64";
    default:
        return NULL;
    }
}

static void identify(BinaryReader *r, BinaryKind kind, uint64_t machine)
{
    r->out->format = BINARY_PE;
    r->out->kind = kind;
    r->out->machine = str_from(machine_name(machine) ? machine_name(machine) : "unknown");
}

/* Where the address that stands at `at` lies in the file, or 0 if that address is 0. */
static uint64_t follow(const Pe *pe, uint64_t at)
{
    BinaryReader *r = pe->r;
    uint64_t address = reader_number(r, at, 4);
    if (!address)
        return 0;
    for (uint64_t i = 0; i < pe->section_count && !r->fault; i++) {
        uint64_t section = pe->sections + i * SECTION_SIZE;
        uint64_t start = reader_number(r, section + 12, 4);
        if (address >= start && address - start < reader_number(r, section + 16, 4))
            return reader_number(r, section + 20, 4) + (address - start);
    }
    reader_fail(r, "a table of its imports or exports lies in no section");
    return 0;
}

static uint64_t table(const Pe *pe, uint64_t index)
{
    return index < pe->table_count ? follow(pe, pe->tables + 8 * index) : 0;
}

static Str name_at(const Pe *pe, uint64_t at, unsigned skip)
{
    uint64_t name = follow(pe, at);
    return name ? reader_text(pe->r, name + skip, '\0') : STR("");
}

static void read_exports(const Pe *pe, uint64_t at)
{
    BinaryReader *r = pe->r;
    r->out->soname = name_at(pe, at + 12, 0);
    uint64_t count = reader_number(r, at + 24, 4), names = count ? follow(pe, at + 32) : 0;
    for (uint64_t i = 0; i < count && !r->fault; i++)
        reader_add_symbol(r, true, (BinarySymbol){name_at(pe, names + 4 * i, 0)});
}

/* Imports by number have no name, and are left out. */
static void read_imported_names(const Pe *pe, uint64_t at, Str library)
{
    for (uint64_t entry; at && (entry = reader_number(pe->r, at, pe->word)); at += pe->word) {
        if (!(entry >> (8 * pe->word - 1)))
            reader_add_symbol(pe->r, false, (BinarySymbol){name_at(pe, at, 2), .library = library});
    }
}

static void read_imports(const Pe *pe)
{
    BinaryReader *r = pe->r;
    for (uint64_t at = table(pe, TABLE_IMPORTS); at && reader_number(r, at + 12, 4); at += 20) {
        Str library = name_at(pe, at + 12, 0);
        vec_push(r->arena, &r->out->needed, library);
        uint64_t names = follow(pe, at);
        read_imported_names(pe, names ? names : follow(pe, at + 16), library);
    }
    /* Without the first bit of its attributes, a record has the form of Visual C++ 6. */
    for (uint64_t at = table(pe, TABLE_DELAYED_IMPORTS); at && reader_number(r, at, 4) & 1;
         at += 32) {
        Str library = name_at(pe, at + 4, 0);
        vec_push(r->arena, &r->out->delayed, library);
        read_imported_names(pe, follow(pe, at + 16), library);
    }
}

bool pe_read(BinaryReader *r)
{
    enum { DOS_HEADER_SIZE = 64 };
    if (r->bytes.len < DOS_HEADER_SIZE || !str_starts_with(r->bytes, STR("MZ")))
        return false;
    /* Text may start with these two letters as well. */
    uint64_t signature = reader_number(r, DOS_HEADER_SIZE - 4, 4);
    if (signature > r->bytes.len || !str_starts_with(str_skip(r->bytes, signature), STR("PE\0\0")))
        return false;

    uint64_t header = signature + 4, optional = header + FILE_HEADER_SIZE;
    identify(r, reader_number(r, header + 18, 2) & IS_DLL ? BINARY_SHARED : BINARY_PROGRAM,
             reader_number(r, header, 2));
    Pe pe = {r, .word = reader_number(r, optional, 2) == MAGIC_64_BIT ? 8 : 4,
             .sections = optional + reader_number(r, header + 16, 2),
             .section_count = reader_number(r, header + 2, 2)};
    pe.tables = optional + (pe.word == 8 ? 112 : 96);
    pe.table_count = reader_number(r, pe.tables - 4, 4);
    for (uint64_t i = 0; i < pe.section_count && !r->fault; i++) {
        uint64_t section = pe.sections + i * SECTION_SIZE, size = reader_number(r, section + 16, 4);
        if (size > 0)
            reader_holds(r, reader_number(r, section + 20, 4), size);
    }
    uint64_t exports = table(&pe, TABLE_EXPORTS);
    if (exports)
        read_exports(&pe, exports);
    read_imports(&pe);
    return true;
}

/* The form for more than 65,535 sections has section numbers of four bytes, not two. */
/* `section` counts from 1. Higher numbers than there are sections mean constants. */
static bool is_code_section(const Pe *pe, uint64_t section)
{
    return section && section <= pe->section_count &&
           reader_number(pe->r, pe->sections + (section - 1) * SECTION_SIZE + 36, 4) & EXECUTES;
}

static void read_object_symbols(const Pe *pe, uint64_t at, uint64_t count, unsigned number_size)
{
    BinaryReader *r = pe->r;
    uint64_t size = SYMBOL_SIZE - 2 + number_size, strings = at + count * size;
    reader_holds_table(r, at, count, size);
    for (; at < strings && !r->fault; at += size * (1 + reader_number(r, at + size - 1, 1))) {
        uint64_t class = reader_number(r, at + size - 2, 1);
        if (class != CLASS_EXTERNAL && class != CLASS_WEAK_EXTERNAL)
            continue;
        Str name = reader_number(r, at, 4)
                       ? reader_field(r, at, 8)
                       : reader_text(r, strings + reader_number(r, at + 4, 4), '\0');
        /* A symbol with a value but no section is a common block. */
        uint64_t section = reader_number(r, at + 12, number_size);
        bool is_defined = section || reader_number(r, at + 8, 4);
        reader_add_symbol(r, is_defined,
                          (BinarySymbol){name, .is_weak = class == CLASS_WEAK_EXTERNAL,
                                         .is_data = !is_code_section(pe, section)});
    }
}

static void read_object_sections(BinaryReader *r, uint64_t at, uint64_t count)
{
    for (uint64_t i = 0; i < count && reader_holds(r, at + i * SECTION_SIZE, SECTION_SIZE); i++) {
        Str section = str_skip(r->bytes, at + i * SECTION_SIZE);
        if (str_starts_with(section, STR(".ctors")) || str_starts_with(section, STR(".CRT$XC")))
            r->out->has_initializers = true;
    }
}

/* Members of import libraries and large objects start alike, and differ in a version. */
static bool read_special_object(BinaryReader *r)
{
    enum { SHORT_IMPORT = 0, LARGE_OBJECT = 2, LARGE_HEADER_SIZE = 56 };
    uint64_t version = reader_number(r, 4, 2), machine = reader_number(r, 6, 2);
    if (!machine_name(machine))
        return false;
    identify(r, BINARY_OBJECT, machine);
    if (version == SHORT_IMPORT) {
        Str name = reader_text(r, FILE_HEADER_SIZE, '\0');
        reader_add_symbol(r, true, (BinarySymbol){name});
        r->out->soname = reader_text(r, FILE_HEADER_SIZE + name.len + 1, '\0');
    } else if (version == LARGE_OBJECT) {
        Pe pe = {r, .sections = LARGE_HEADER_SIZE, .section_count = reader_number(r, 44, 4)};
        read_object_sections(r, pe.sections, pe.section_count);
        read_object_symbols(&pe, reader_number(r, 48, 4), reader_number(r, 52, 4), 4);
    }
    return true;
}

bool coff_read(BinaryReader *r)
{
    if (r->bytes.len < FILE_HEADER_SIZE)
        return false;
    if (str_starts_with(r->bytes, STR("\0\0\xff\xff")))
        return read_special_object(r);
    /* An object has no signature: only a known machine, and no optional header. */
    uint64_t machine = reader_number(r, 0, 2);
    if (!machine_name(machine) || reader_number(r, 16, 2))
        return false;
    identify(r, BINARY_OBJECT, machine);
    Pe pe = {r, .sections = FILE_HEADER_SIZE, .section_count = reader_number(r, 2, 2)};
    read_object_sections(r, pe.sections, pe.section_count);
    read_object_symbols(&pe, reader_number(r, 8, 4), reader_number(r, 12, 4), 2);
    return true;
}
