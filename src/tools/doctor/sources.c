#include "tools/doctor/sources.h"

#include "base/fs.h"
#include "base/path.h"
#include "plan/expand.h"

#include <ctype.h>

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool source_next_name(Str *code, Str *name)
{
    size_t start = 0;
    while (start < code->len && !is_name_char(code->ptr[start]))
        start++;
    size_t end = start;
    while (end < code->len && is_name_char(code->ptr[end]))
        end++;
    *name = str_slice(*code, start, end);
    *code = str_skip(*code, end);
    return name->len > 0;
}

/* The length of the comment or literal that `text` starts with, or 0. */
static size_t prose_length(Str text, char previous)
{
    if (str_starts_with(text, STR("//")))
        return MIN(str_find_char(text, '\n'), text.len);
    if (str_starts_with(text, STR("/*"))) {
        size_t end = str_find(str_skip(text, 2), STR("*/"));
        return end == STR_NPOS ? text.len : end + 4;
    }
    char quote = text.ptr[0];
    if (quote == '"' && previous == 'R') {
        char closing[20] = ")";
        size_t open = str_find_char(str_prefix(text, MIN(text.len, sizeof closing - 2)), '(');
        if (open != STR_NPOS) {
            memcpy(closing + 1, text.ptr + 1, open - 1);
            closing[open] = '"';
            size_t end = str_find(text, (Str){closing, open + 1});
            return end == STR_NPOS ? text.len : end + open + 1;
        }
    }
    /* An apostrophe may also part the digits of a number. */
    if (quote != '"' && (quote != '\'' || isxdigit((unsigned char)previous)))
        return 0;
    size_t at = 1;
    while (at < text.len && text.ptr[at] != quote && text.ptr[at] != '\n')
        at += text.ptr[at] == '\\' ? 2 : 1;
    return MIN(at + 1, text.len);
}

/* The name in `#include "NAME"` or `<NAME>`, or empty. */
static Str included_name(Str line)
{
    Str name, rest;
    line = str_trim(line);
    if (!str_drop_prefix(&line, STR("#")))
        return STR("");
    line = str_trim(line);
    if (!str_drop_prefix(&line, STR("include")) || (line = str_trim(line)).len < 2)
        return STR("");
    return str_cut(str_skip(line, 1), line.ptr[0] == '<' ? '>' : '"', &name, &rest) ? name
                                                                                    : STR("");
}

static void blank(char *text, size_t len)
{
    for (size_t i = 0; i < len; i++)
        text[i] = text[i] == '\n' ? '\n' : ' ';
}

static void read_code(Arena *arena, Source *source, Str text)
{
    char *code = arena_copy(arena, text.ptr, text.len + 1);
    source->code = (Str){code, text.len};
    for (size_t at = 0; at < text.len; at++) {
        Str rest = str_skip(text, at);
        size_t len = prose_length(rest, at ? text.ptr[at - 1] : '\n');
        if (rest.ptr[0] == '#') {
            /* No name of a header is this long, and one line may be the whole file. */
            Str line = str_prefix(rest, MIN(rest.len, OS_PATH_MAX)), others;
            str_cut(line, '\n', &line, &others);
            Str name = included_name(line);
            if (name.len > 0) {
                vec_push(arena, &source->includes, name);
                len = (size_t)(name.ptr - rest.ptr) + name.len + 1;
            }
        }
        blank(code + at, len);
        at += len ? len - 1 : 0;
    }
    Str previous = {0};
    for (Str rest = source->code, name; source_next_name(&rest, &name); previous = name) {
        if (str_map_add(arena, &source->name_set, name))
            vec_push(arena, &source->names, name);
        if (str_is(previous, "string") && str_starts_with(rest, STR("(")))
            str_map_add(arena, &source->string_makers, name);
    }
}

const Source *source_of(Exam *exam, Str path)
{
    const MapValue *known = str_map_find(&exam->sources, path);
    if (known || exam_is_generated(path))
        return known ? known->constant : NULL;
    Source *source = ARENA_NEW(exam->arena, Source);
    source->path = str_copy(exam->arena, exam_disk_path(exam, path));
    Str text;
    Diag ignored;
    if (fs_read(exam->arena, source->path, &text, &ignored))
        read_code(exam->arena, source, str_skip_bom(text));
    else
        source = NULL;
    str_map_put(exam->arena, &exam->sources, str_copy(exam->arena, path), NULL)->constant = source;
    return source;
}

bool source_may_have(const Exam *exam, Str path, const char *texts)
{
    OsMapping file;
    if (exam_is_generated(path) ||
        os_map(str_cstr(exam->arena, exam_disk_path(exam, path)), &file) != OS_OK)
        return false;
    bool found = false;
    for (Str rest = str_from(texts), text; !found && str_next(&rest, ' ', &text);)
        found = str_find((Str){file.bytes, file.size}, text) != STR_NPOS;
    os_unmap(&file);
    return found;
}

Loc source_place(const Source *source, const char *at)
{
    Loc loc = {sym_intern(source->path), 1, 1};
    for (const char *c = source->code.ptr; c < at; c++) {
        loc.line += *c == '\n';
        loc.column = *c == '\n' ? 1 : loc.column + 1;
    }
    return loc;
}

/* A header behind include_prefix is a link to a source. */
static Str path_before_build(const Exam *exam, FileId file)
{
    ActionId producer = plan_file(exam->plan, file)->producer;
    if (producer && plan_action(exam->plan, producer)->kind == ACTION_SYMLINK) {
        U32List inputs = exam_inputs(exam->arena, exam, producer);
        file = inputs.count ? inputs.items[0] : file;
    }
    return plan_file_path(exam->plan, file);
}

static bool is_named_by(Str path, Str include)
{
    while (str_drop_prefix(&include, STR("../")) || str_drop_prefix(&include, STR("./")))
        continue;
    return str_drop_suffix(&path, include) && (path.len == 0 || str_ends_with(path, STR("/")));
}

Included source_included(Exam *exam, const Compile *compile)
{
    Included included = {0};
    const Source *first = source_of(exam, compile->source);
    if (!first)
        return included;
    vec_push(exam->arena, &included.files, first);

    ArenaMark scratch = scratch_begin(exam->arena);
    U32List declared = {0};
    plan_flatten(scratch.arena, exam->plan, plan_action(exam->plan, compile->action)->prunable,
                 &declared);
    StrMap by_name = {0}; /* to a U32List of files */
    for (size_t i = 0; i < declared.count; i++) {
        Str name = path_basename(plan_file_path(exam->plan, declared.items[i]));
        MapValue *slot = str_map_put(scratch.arena, &by_name, name, NULL);
        U32List *files = slot->pointer =
            slot->pointer ? slot->pointer : ARENA_NEW(scratch.arena, U32List);
        vec_push(scratch.arena, files, declared.items[i]);
    }
    IntMap seen = {0};
    for (size_t i = 0; i < included.files.count; i++) {
        StrList names = included.files.items[i]->includes;
        for (size_t k = 0; k < names.count; k++) {
            const MapValue *slot = str_map_find(&by_name, path_basename(names.items[k]));
            U32List files = slot ? *(const U32List *)slot->constant : (U32List){0};
            for (size_t n = 0; n < files.count; n++) {
                if (!is_named_by(plan_file_path(exam->plan, files.items[n]), names.items[k]) ||
                    !int_map_add(scratch.arena, &seen, files.items[n]))
                    continue;
                const Source *header = source_of(exam, path_before_build(exam, files.items[n]));
                included.has_generated |= !header;
                if (header)
                    vec_push(exam->arena, &included.files, header);
            }
        }
    }
    arena_release(scratch);
    return included;
}

bool included_mentions(const Included *included, Str name)
{
    for (size_t i = 0; i < included->files.count; i++) {
        if (str_map_find(&included->files.items[i]->name_set, name))
            return true;
    }
    return false;
}
