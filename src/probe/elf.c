/* ELF, by the System V ABI and the GNU symbol versions. A shared object is read as the loader
 * reads it, through its segments, so one without section headers works too. */
#include "base/map.h"
#include "probe/binary_reader.h"

enum { TYPE_OBJECT = 1, TYPE_PROGRAM = 2, TYPE_SHARED = 3 };
enum { SEGMENT_LOAD = 1, SEGMENT_DYNAMIC = 2 };
enum { SECTION_SYMBOLS = 2, SECTION_DYNAMIC_SYMBOLS = 11, SECTION_INIT_ARRAY = 14 };
enum { BIND_LOCAL = 0, BIND_WEAK = 2, INDEX_UNDEFINED = 0, INDEX_ABSOLUTE = 0xfff1 };
enum {
    TAG_END = 0,
    TAG_NEEDED = 1,
    TAG_HASH = 4,
    TAG_STRINGS = 5,
    TAG_SYMBOLS = 6,
    TAG_SONAME = 14,
    TAG_RPATH = 15,
    TAG_RUNPATH = 29,
    TAG_GNU_HASH = 0x6ffffef5,
    TAG_SYMBOL_VERSIONS = 0x6ffffff0,
    TAG_FLAGS_1 = 0x6ffffffb,
    TAG_DEFINED_VERSIONS = 0x6ffffffc,
    TAG_NEEDED_VERSIONS = 0x6ffffffe,
};
enum { FLAG_1_PIE = 0x8000000, VERSION_IS_BASE = 1, VERSION_INDEX_MASK = 0x7fff };

typedef struct {
    uint64_t at, count, item_size;
} Table;

typedef struct {
    uint64_t type, offset, address, size;
} Segment;

typedef struct {
    uint64_t type, offset, size, link;
} Section;

typedef struct {
    BinaryReader *r;
    unsigned word; /* bytes in an address */
    Table segments, sections;

    /* Offsets in the file, or 0. */
    uint64_t dynamic, strings, symbols, symbol_versions;

    IntMap versions; /* from an index to a BinaryVersion */
} Elf;

static uint64_t number(const Elf *elf, uint64_t at, unsigned size)
{
    return reader_number(elf->r, at, size);
}

static uint64_t word(const Elf *elf, uint64_t at)
{
    return number(elf, at, elf->word);
}

static Str string(const Elf *elf, uint64_t index)
{
    return reader_text(elf->r, elf->strings + index, '\0');
}

static Segment segment(const Elf *elf, uint64_t index)
{
    uint64_t at = elf->segments.at + index * elf->segments.item_size, w = elf->word;
    return (Segment){number(elf, at, 4), word(elf, at + w), word(elf, at + 2 * w),
                     word(elf, at + 4 * w)};
}

static Section section(const Elf *elf, uint64_t index)
{
    uint64_t at = elf->sections.at + index * elf->sections.item_size, w = elf->word;
    return (Section){number(elf, at + 4, 4), word(elf, at + 8 + 2 * w), word(elf, at + 8 + 3 * w),
                     number(elf, at + 8 + 4 * w, 4)};
}

static uint64_t symbol_size(const Elf *elf)
{
    return elf->word == 8 ? 24 : 16;
}

static const char *machine_name(const Elf *elf, uint64_t code)
{
    switch (code) {
    case 3:
        return "i686";
    case 21:
        return elf->r->is_big_endian ? "ppc64" : "ppc64le";
    case 22:
        return "s390x";
    case 40:
        return "armv7l";
    case 62:
        return elf->word == 8 ? "x86_64" : "x32";
    case 183:
        return "aarch64";
    case 190:
        return "cuda";
    case 224:
        return "amdgpu";
    case 243:
        return elf->word == 8 ? "riscv64" : "riscv32";
    case 258:
        return "loongarch64";
    default:
        return "unknown";
    }
}

static void read_tables(Elf *elf)
{
    uint64_t w = elf->word, sizes = 30 + 3 * w;
    elf->segments =
        (Table){word(elf, 24 + w), number(elf, sizes + 2, 2), number(elf, sizes + 0, 2)};
    elf->sections =
        (Table){word(elf, 24 + 2 * w), number(elf, sizes + 6, 2), number(elf, sizes + 4, 2)};
    /* A count that does not fit the header stands in the first section. */
    if (elf->sections.count == 0 && elf->sections.at)
        elf->sections.count = section(elf, 0).size;
    reader_holds_table(elf->r, elf->segments.at, elf->segments.count, elf->segments.item_size);
    reader_holds_table(elf->r, elf->sections.at, elf->sections.count, elf->sections.item_size);

    for (uint64_t i = 0; i < elf->segments.count && !elf->r->fault; i++) {
        Segment s = segment(elf, i);
        if (s.type == SEGMENT_LOAD && s.size > 0)
            reader_holds(elf->r, s.offset, s.size);
        if (s.type == SEGMENT_DYNAMIC && s.size > 0)
            elf->dynamic = s.offset;
    }
}

static void read_symbols(Elf *elf, uint64_t count)
{
    bool is_wide = elf->word == 8;
    reader_holds_table(elf->r, elf->symbols, count, symbol_size(elf));
    for (uint64_t i = 1; i < count && !elf->r->fault; i++) {
        uint64_t at = elf->symbols + i * symbol_size(elf);
        uint64_t binding = number(elf, at + (is_wide ? 4 : 12), 1) >> 4;
        if (binding == BIND_LOCAL)
            continue;
        uint64_t home = number(elf, at + (is_wide ? 6 : 14), 2);
        BinarySymbol symbol = {string(elf, number(elf, at, 4)), .is_weak = binding == BIND_WEAK};
        if (elf->symbol_versions) {
            uint64_t index = number(elf, elf->symbol_versions + 2 * i, 2) & VERSION_INDEX_MASK;
            const MapValue *found = int_map_find(&elf->versions, index);
            const BinaryVersion *version = found ? found->constant : &(BinaryVersion){0};
            symbol.version = version->version;
            symbol.library = version->library;
        }
        /* The linker adds a symbol for the name of each version. */
        if (home != INDEX_ABSOLUTE || !str_equal(symbol.name, symbol.version))
            reader_add_symbol(elf->r, home != INDEX_UNDEFINED, symbol);
    }
}

static void read_object(Elf *elf)
{
    for (uint64_t i = 0; i < elf->sections.count && !elf->r->fault; i++) {
        Section s = section(elf, i);
        if (s.type == SECTION_INIT_ARRAY && s.size > 0)
            elf->r->out->has_initializers = true;
        if (s.type == SECTION_SYMBOLS) {
            elf->strings = section(elf, s.link).offset;
            elf->symbols = s.offset;
            read_symbols(elf, s.size / symbol_size(elf));
        }
    }
}

/* Walks the dynamic segment: `for (uint64_t at = elf->dynamic; next_tag(elf, &at, ...);)`. */
static bool next_tag(const Elf *elf, uint64_t *at, uint64_t *tag, uint64_t *value)
{
    *tag = word(elf, *at);
    *value = word(elf, *at + elf->word);
    *at += 2 * elf->word;
    return *tag != TAG_END && !elf->r->fault;
}

static bool find_tag(const Elf *elf, uint64_t wanted, uint64_t *value)
{
    for (uint64_t at = elf->dynamic, tag; next_tag(elf, &at, &tag, value);) {
        if (tag == wanted)
            return true;
    }
    return false;
}

/* Where the table that a tag points to lies in the file, or 0 if there is no such tag. */
static uint64_t tag_offset(const Elf *elf, uint64_t tag)
{
    uint64_t address;
    if (!find_tag(elf, tag, &address))
        return 0;
    for (uint64_t i = 0; i < elf->segments.count && !elf->r->fault; i++) {
        Segment s = segment(elf, i);
        if (s.type == SEGMENT_LOAD && address >= s.address && address - s.address < s.size)
            return s.offset + (address - s.address);
    }
    reader_fail(elf->r, "a table of its dynamic section lies in no segment");
    return 0;
}

static void add_version(Elf *elf, uint64_t index, BinaryVersion version)
{
    Arena *arena = elf->r->arena;
    int_map_put(arena, &elf->versions, index & VERSION_INDEX_MASK, NULL)->constant =
        arena_copy(arena, &version, sizeof version);
}

/* Each record of a version table holds the distance to the next, or 0. */
static uint64_t follow(const Elf *elf, uint64_t at, uint64_t field)
{
    uint64_t distance = number(elf, at + field, 4);
    return distance ? at + distance : 0;
}

static void read_versions(Elf *elf)
{
    Binary *out = elf->r->out;
    for (uint64_t at = tag_offset(elf, TAG_NEEDED_VERSIONS); at; at = follow(elf, at, 12)) {
        Str library = string(elf, number(elf, at + 4, 4));
        for (uint64_t item = follow(elf, at, 8); item; item = follow(elf, item, 12)) {
            BinaryVersion version = {library, string(elf, number(elf, item + 8, 4))};
            vec_push(elf->r->arena, &out->needed_versions, version);
            add_version(elf, number(elf, item + 6, 2), version);
        }
    }
    for (uint64_t at = tag_offset(elf, TAG_DEFINED_VERSIONS); at; at = follow(elf, at, 16)) {
        if (number(elf, at + 2, 2) & VERSION_IS_BASE)
            continue;
        Str name = string(elf, number(elf, follow(elf, at, 12), 4));
        vec_push(elf->r->arena, &out->defined_versions, name);
        add_version(elf, number(elf, at + 4, 2), (BinaryVersion){.version = name});
    }
}

/* The symbols end with the chain of the last bucket. */
static uint64_t count_by_gnu_hash(const Elf *elf, uint64_t at)
{
    uint64_t bucket_count = number(elf, at, 4), first_hashed = number(elf, at + 4, 4);
    uint64_t buckets = at + 16 + number(elf, at + 8, 4) * elf->word, last = 0;
    for (uint64_t i = 0; i < bucket_count && !elf->r->fault; i++) {
        uint64_t first = number(elf, buckets + 4 * i, 4);
        last = MAX(last, first);
    }
    if (last < first_hashed)
        return first_hashed;
    uint64_t chains = buckets + 4 * bucket_count;
    while (!(number(elf, chains + 4 * (last - first_hashed), 4) & 1) && !elf->r->fault)
        last++;
    return last + 1;
}

static uint64_t count_dynamic_symbols(const Elf *elf)
{
    for (uint64_t i = 0; i < elf->sections.count && !elf->r->fault; i++) {
        Section s = section(elf, i);
        if (s.type == SECTION_DYNAMIC_SYMBOLS)
            return s.size / symbol_size(elf);
    }
    uint64_t gnu_hash = tag_offset(elf, TAG_GNU_HASH), hash = tag_offset(elf, TAG_HASH);
    return gnu_hash ? count_by_gnu_hash(elf, gnu_hash) : hash ? number(elf, hash + 4, 4) : 0;
}

static void read_dynamic(Elf *elf)
{
    Binary *out = elf->r->out;
    elf->strings = tag_offset(elf, TAG_STRINGS);
    uint64_t tag, value;
    for (uint64_t at = elf->dynamic; next_tag(elf, &at, &tag, &value);) {
        if (tag == TAG_NEEDED)
            vec_push(elf->r->arena, &out->needed, string(elf, value));
        else if (tag == TAG_SONAME)
            out->soname = string(elf, value);
        else if (tag == TAG_FLAGS_1 && value & FLAG_1_PIE)
            out->kind = BINARY_PROGRAM;
    }
    out->has_runpath = find_tag(elf, TAG_RUNPATH, &value);
    if (out->has_runpath || find_tag(elf, TAG_RPATH, &value)) {
        out->run_path_offset = elf->strings + value;
        for (Str rest = string(elf, value), folder; str_next(&rest, ':', &folder);)
            vec_push(elf->r->arena, &out->run_paths, folder);
    }
    read_versions(elf);
    elf->symbols = tag_offset(elf, TAG_SYMBOLS);
    elf->symbol_versions = tag_offset(elf, TAG_SYMBOL_VERSIONS);
    if (elf->symbols)
        read_symbols(elf, count_dynamic_symbols(elf));
}

bool elf_read(BinaryReader *r)
{
    if (!str_starts_with(r->bytes, STR("\177ELF")))
        return false;
    Elf elf = {r, .word = reader_number(r, 4, 1) == 1 ? 4 : 8};
    r->is_big_endian = reader_number(r, 5, 1) == 2;
    uint64_t type = number(&elf, 16, 2);
    r->out->format = BINARY_ELF;
    r->out->machine = str_from(machine_name(&elf, number(&elf, 18, 2)));
    r->out->kind = type == TYPE_OBJECT    ? BINARY_OBJECT
                   : type == TYPE_PROGRAM ? BINARY_PROGRAM
                   : type == TYPE_SHARED  ? BINARY_SHARED
                                          : BINARY_OTHER;
    read_tables(&elf);
    if (type == TYPE_OBJECT)
        read_object(&elf);
    else if (elf.dynamic)
        read_dynamic(&elf);
    return true;
}
