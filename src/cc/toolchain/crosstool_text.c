#include "cc/toolchain/crosstool_text.h"

#include "cc/toolchain/model.h"

#include <ctype.h>

/* ---- The messages ---- */

/* A field is NAME, which holds a string, NAME? for a bool or NAME:MESSAGE. A * in front makes it
 * repeated, and a ! before that marks it as legacy. */
static const struct {
    const char *name, *fields;
} messages[] = {
    {"CrosstoolRelease", "major_version minor_version default_target_cpu "
                         "*default_toolchain:DefaultCpuToolchain *toolchain:CToolchain"},
    {"DefaultCpuToolchain", "cpu toolchain_identifier supports_lipo?"},
    {"CToolchain",
     "toolchain_identifier host_system_name target_system_name target_cpu target_libc compiler "
     "abi_version abi_libc_version builtin_sysroot cc_target_os default_grte_top "
     "*cxx_builtin_include_directory *tool_path:ToolPath *make_variable:MakeVariable "
     "*feature:Feature *action_config:ActionConfig *artifact_name_pattern:ArtifactNamePattern "
     "!needsPic? !supports_start_end_lib? !supports_interface_shared_objects? "
     "!supports_embedded_runtimes? !supports_fission? !static_runtimes_filegroup "
     "!dynamic_runtimes_filegroup !*compiler_flag !*cxx_flag !*unfiltered_cxx_flag !*linker_flag "
     "!*dynamic_library_linker_flag !*test_only_linker_flag !*objcopy_embed_flag !*ld_embed_flag "
     "!*compilation_mode_flags:ModeFlags !*linking_mode_flags:ModeFlags "
     /* Bazel reads none of these. */
     "supports_gold_linker? supports_thin_archives? supports_incremental_linker? "
     "supports_normalizing_ar? supports_dsym? *ar_flag *ar_thin_archives_flag "
     "*gcc_plugin_compiler_flag *gcc_plugin_header_directory *mao_plugin_header_directory "
     "*lipo_mode_flags:ModeFlags default_python_top default_python_version "
     "python_preload_swigdeps? *debian_extra_requires"},
    {"ToolPath", "name path"},
    {"MakeVariable", "name value"},
    {"ModeFlags", "mode *compiler_flag *cxx_flag *linker_flag"},
    {"ArtifactNamePattern", "category_name prefix extension"},
    {"Feature", "name enabled? *flag_set:FlagSet *env_set:EnvSet *requires:FeatureSet *implies "
                "*provides"},
    {"ActionConfig", "config_name action_name enabled? *tool:Tool *flag_set:FlagSet "
                     "*env_set:EnvSet *requires:FeatureSet *implies"},
    {"Tool", "tool_path *with_feature:WithFeatureSet *execution_requirement"},
    {"FlagSet", "*action *flag_group:FlagGroup *with_feature:WithFeatureSet "
                "*expand_if_all_available"},
    {"FlagGroup", "*flag *flag_group:FlagGroup iterate_over *expand_if_all_available "
                  "*expand_if_none_available expand_if_true expand_if_false "
                  "expand_if_equal:VariableWithValue"},
    {"VariableWithValue", "variable value"},
    {"EnvSet", "*action *env_entry:EnvEntry *with_feature:WithFeatureSet"},
    {"EnvEntry", "key value"},
    {"FeatureSet", "*feature"},
    {"WithFeatureSet", "*feature *not_feature"},
};

/* Flag groups lie within a release, a toolchain, a feature and a flag set. */
enum { MAX_MESSAGE_DEPTH = MAX_GROUP_DEPTH + 4 };

typedef struct {
    Str name, message;
    bool is_legacy, is_repeated, is_bool;
    Value value; /* as read so far */
} Slot;

typedef VEC(Slot) SlotList;

static SlotList slots_of(Arena *arena, Str message)
{
    size_t index = 0;
    while (!str_is(message, messages[index].name))
        index++;
    SlotList slots = {0};
    for (Str rest = str_from(messages[index].fields), word; str_next(&rest, ' ', &word);) {
        Slot slot = {0};
        slot.is_legacy = str_drop_prefix(&word, STR("!"));
        slot.is_repeated = str_drop_prefix(&word, STR("*"));
        slot.is_bool = str_drop_suffix(&word, STR("?"));
        str_cut(word, ':', &slot.name, &slot.message);
        vec_push(arena, &slots, slot);
    }
    return slots;
}

/* ---- Tokens ---- */

typedef struct {
    Heap *heap;
    Arena *arena;
    Str rest;
    Loc loc; /* of `rest` */
    Crosstool *out;
    Diag *err;
} Parser;

static char advance(Parser *p)
{
    char c = p->rest.ptr[0];
    p->rest = str_skip(p->rest, 1);
    p->loc.line += c == '\n';
    p->loc.column = c == '\n' ? 1 : p->loc.column + 1;
    return c;
}

/* The first character of the next token, or NUL at the end. */
static char peek(Parser *p)
{
    for (bool in_comment = false; p->rest.len; advance(p)) {
        char c = p->rest.ptr[0];
        in_comment = c == '#' || (in_comment && c != '\n');
        if (!in_comment && !isspace((unsigned char)c))
            return c;
    }
    return '\0';
}

static bool accept(Parser *p, char c)
{
    return peek(p) == c && advance(p);
}

static bool fail_expected(Parser *p, const char *what)
{
    return diag_set(p->err, "bad-crosstool", p->loc, "expected %s%s", what,
                    p->rest.len ? "" : ", but the file ends");
}

static Str read_word(Parser *p)
{
    peek(p);
    Str start = p->rest;
    while (p->rest.len && (isalnum((unsigned char)p->rest.ptr[0]) || p->rest.ptr[0] == '_'))
        advance(p);
    return str_prefix(start, start.len - p->rest.len);
}

/* False if there is not one digit. */
static bool read_digits(Parser *p, size_t base, int most, Buf *text)
{
    static const char digits[] = "0123456789abcdef";
    size_t code = 0;
    int count = 0;
    for (; count < most && p->rest.len; count++, advance(p)) {
        const char *digit = memchr(digits, tolower((unsigned char)p->rest.ptr[0]), base);
        if (!digit)
            break;
        code = code * base + (size_t)(digit - digits);
    }
    if (count)
        buf_add_char(text, (char)code);
    return count > 0;
}

static bool read_escape(Parser *p, Buf *text)
{
    static const char written[] = "abfnrtv\\'\"?", meant[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *simple = p->rest.len ? memchr(written, p->rest.ptr[0], sizeof written - 1) : NULL;
    if (simple) {
        advance(p);
        buf_add_char(text, meant[simple - written]);
        return true;
    }
    bool is_hex = str_starts_with(p->rest, STR("x")) && advance(p);
    if (read_digits(p, is_hex ? 16 : 8, is_hex ? 2 : 3, text))
        return true;
    fail_expected(p, "an escape sequence after '\\'");
    return diag_fix(p->err, "write \\\\ for a backslash");
}

/* Strings side by side are one. */
static bool read_strings(Parser *p, Value *out)
{
    Buf text = {.arena = p->arena};
    while (peek(p) == '"' || peek(p) == '\'') {
        Loc start = p->loc;
        for (char quote = advance(p);;) {
            char c = p->rest.len ? advance(p) : '\n';
            if (c == quote)
                break;
            if (c == '\n')
                return diag_set(p->err, "bad-crosstool", start, "the string has no closing quote");
            if (c != '\\')
                buf_add_char(&text, c);
            else if (!read_escape(p, &text))
                return false;
        }
    }
    *out = string_new(p->heap, buf_str(&text));
    return true;
}

/* ---- Fields ---- */

static bool read_message(Parser *p, Str message, char closer, int depth, Value *out);

static bool read_value(Parser *p, const Slot *slot, int depth, Value *out)
{
    if (slot->message.len) {
        char closer = accept(p, '{') ? '}' : accept(p, '<') ? '>' : '\0';
        return closer ? read_message(p, slot->message, closer, depth + 1, out)
                      : fail_expected(p, "'{'");
    }
    if (slot->is_bool) {
        Str word = read_word(p);
        *out = value_bool(str_is(word, "true") || str_is(word, "True") || str_is(word, "t") ||
                          str_is(word, "1"));
        return value_truth(*out) || str_is(word, "false") || str_is(word, "False") ||
               str_is(word, "f") || str_is(word, "0") || fail_expected(p, "true or false");
    }
    if (str_is(slot->name, "mode")) { /* the only enums */
        *out = string_new(p->heap, read_word(p));
        return value_truth(*out) || fail_expected(p, "the name of a mode");
    }
    return peek(p) == '"' || peek(p) == '\'' ? read_strings(p, out)
                                             : fail_expected(p, "a string in quotes");
}

static bool read_repeated(Parser *p, Slot *slot, int depth)
{
    if (!value_is_set(slot->value))
        slot->value = list_new(p->heap, NULL, 0);
    bool is_list = accept(p, '[');
    if (is_list && accept(p, ']'))
        return true;
    do {
        Value item;
        if (!read_value(p, slot, depth, &item))
            return false;
        list_append(p->heap, slot->value, item);
    } while (is_list && accept(p, ','));
    return !is_list || accept(p, ']') || fail_expected(p, "',' or ']'");
}

static Slot *find_slot(Parser *p, SlotList slots, Str message, Str name, Loc loc)
{
    for (size_t i = 0; i < slots.count; i++) {
        if (str_equal(slots.items[i].name, name))
            return &slots.items[i];
    }
    StrList names = {0};
    for (size_t i = 0; i < slots.count; i++)
        vec_push(p->arena, &names, slots.items[i].name);
    diag_set(p->err, "bad-crosstool", loc, "a " STR_FMT " has no field '" STR_FMT "'",
             STR_ARG(message), STR_ARG(name));
    diag_suggest_nearest(p->err, name, names);
    return NULL;
}

static bool read_field(Parser *p, SlotList slots, Str message, int depth)
{
    Loc loc = p->loc;
    Str name = read_word(p);
    if (!name.len)
        return fail_expected(p, depth ? "the name of a field, or '}'" : "the name of a field");
    Slot *slot = find_slot(p, slots, message, name, loc);
    if (!slot)
        return false;
    if (!accept(p, ':') && !slot->message.len)
        return fail_expected(p, "':'");
    if (!(slot->is_repeated ? read_repeated(p, slot, depth)
                            : read_value(p, slot, depth, &slot->value)))
        return false;
    if (slot->is_legacy && !p->out->legacy_field.len) {
        p->out->legacy_field = slot->name;
        p->out->legacy_loc = loc;
    }
    if (!accept(p, ','))
        accept(p, ';');
    return true;
}

static Value default_of(const Slot *slot)
{
    if (slot->is_repeated)
        return list_empty();
    if (slot->message.len)
        return VALUE_NONE;
    return slot->is_bool ? VALUE_FALSE : string_of_sym(SYM(""));
}

static bool read_message(Parser *p, Str message, char closer, int depth, Value *out)
{
    if (depth > MAX_MESSAGE_DEPTH)
        return diag_set(p->err, "bad-crosstool", p->loc, "flag groups are nested more than %d deep",
                        MAX_GROUP_DEPTH);
    Value line = value_int((int32_t)p->loc.line);
    SlotList slots = slots_of(p->arena, message);
    while (closer ? !accept(p, closer) : peek(p) || p->rest.len) {
        if (!read_field(p, slots, message, depth))
            return false;
    }
    Sym *names = ARENA_ARRAY(p->arena, Sym, slots.count + 1);
    Value *values = ARENA_ARRAY(p->arena, Value, slots.count + 1);
    for (size_t i = 0; i < slots.count; i++) {
        const Slot *slot = &slots.items[i];
        names[i] = sym_intern(slot->name);
        values[i] = value_is_set(slot->value) ? slot->value : default_of(slot);
    }
    names[slots.count] = SYM("line");
    values[slots.count] = line;
    *out = struct_new(p->heap, VALUE_UNSET, names, values, slots.count + 1);
    return true;
}

bool crosstool_parse(Heap *heap, Sym file, Str text, Crosstool *out, Diag *err)
{
    *out = (Crosstool){0};
    Parser parser = {heap, heap_arena(heap), str_skip_bom(text), {file, 1, 1}, out, err};
    return read_message(&parser, STR("CrosstoolRelease"), '\0', 0, &out->release);
}
