#include "tools/configure/rc_file.h"

#include "base/fs.h"
#include "options/flags.h"
#include "options/rc.h"

#define BEGIN_MARK "# BEGIN thyme configure"
#define END_MARK "# END thyme configure"

/* What turns CUDA on or steers it. These go even when no new line takes their place. */
static const char cuda_settings[] =
    "config=cuda config=cuda_clang config=tensorrt TF_NEED_CUDA TF_NEED_TENSORRT TF_CUDA_CLANG "
    "CUDA_TOOLKIT_PATH TF_CUDA_PATHS TF_CUDA_VERSION TF_CUBLAS_VERSION TF_CUDNN_VERSION "
    "CUDNN_INSTALL_PATH TF_NCCL_VERSION NCCL_INSTALL_PATH NCCL_HDR_PATH TF_TENSORRT_VERSION "
    "TENSORRT_INSTALL_PATH TF_CUDA_COMPUTE_CAPABILITIES GCC_HOST_COMPILER_PATH";

/* One flag of a line. Two with the same section and key set the same thing. */
typedef struct {
    Str section, key, value;
} Setting;

typedef VEC(Setting) Settings;

bool rc_file_can_hold(Str text)
{
    return str_find_char(text, '\n') == STR_NPOS && str_find_char(text, '\r') == STR_NPOS;
}

Str rc_file_quote(Arena *arena, Str text, bool always)
{
    bool needs_quotes = always;
    for (size_t i = 0; i < text.len; i++)
        needs_quotes |= strchr(" \t\f\v#'\"\\", text.ptr[i]) != NULL;
    if (!needs_quotes)
        return str_copy(arena, text);
    text = str_replace(arena, text, STR("\\"), STR("\\\\"));
    return str_format(arena, "\"%s\"", str_replace(arena, text, STR("\""), STR("\\\"")).ptr);
}

static Setting setting_of(Str section, Str flag, Str value)
{
    Arena *arena = arena_forever();
    Str name, rest;
    str_cut(value, '=', &name, &rest);
    if (str_is(flag, "action_env") || str_is(flag, "repo_env"))
        return (Setting){str_is(section, "common") ? STR("build") : section, name, rest};
    FlagId id;
    bool adds_up = flag_find(flag, &id) && flag_accumulates(id) && !str_is(section, "build:opt");
    if (adds_up || str_is(flag, "define") || str_is(flag, "config"))
        flag = str_format(arena, STR_FMT "=" STR_FMT, STR_ARG(flag), STR_ARG(name));
    return (Setting){section, flag, value};
}

static void add_settings(Settings *settings, Str line)
{
    RcWords words = rc_split(line);
    for (size_t i = 1; i < words.count; i++) {
        Str flag, value = {0};
        if (!str_cut(words.items[i].text, '=', &flag, &value) && i + 1 < words.count &&
            words.items[i + 1].text.ptr[0] != '-')
            value = words.items[++i].text;
        str_drop_prefix(&flag, STR("--"));
        vec_push(arena_forever(), settings, setting_of(words.items[0].text, flag, value));
    }
}

static const Setting *find_setting(Settings settings, Setting like)
{
    for (size_t i = 0; i < settings.count; i++) {
        if (str_equal(settings.items[i].section, like.section) &&
            str_equal(settings.items[i].key, like.key))
            return &settings.items[i];
    }
    return NULL;
}

static bool is_about_cuda(Setting setting)
{
    if (!str_is(setting.section, "build") && !str_is(setting.section, "test"))
        return false;
    for (Str rest = str_from(cuda_settings), key; str_next(&rest, ' ', &key);) {
        if (str_equal(key, setting.key))
            return true;
    }
    return false;
}

static bool is_replaced(Str line, Settings ours)
{
    Settings theirs = {0};
    add_settings(&theirs, line);
    for (size_t i = 0; i < theirs.count; i++) {
        if (!find_setting(ours, theirs.items[i]) && !is_about_cuda(theirs.items[i]))
            return false;
    }
    return theirs.count;
}

static void add_unmarked(Buf *out, Str text, Settings ours)
{
    bool continues = false;
    for (Str line; str_next(&text, '\n', &line);) {
        bool is_part = continues;
        continues = str_ends_with(str_trim(line), STR("\\"));
        if (!is_part && !continues && is_replaced(line, ours))
            buf_add(out, STR("# replaced by thyme configure: "));
        buf_add(out, line);
        buf_add_char(out, '\n');
    }
}

/* A variable is the only thing whose key has no lower-case letter at its start. */
static void warn_of_overrides(Str path, Str text, Settings ours, Findings *findings)
{
    bool is_after = false;
    Loc loc = {sym_intern(path), 0, 1};
    for (Str line; str_next(&text, '\n', &line);) {
        loc.line++;
        Settings theirs = {0};
        if (is_after)
            add_settings(&theirs, line);
        is_after |= str_starts_with(line, STR(END_MARK));
        for (size_t i = 0; i < theirs.count; i++) {
            const Setting *own = find_setting(ours, theirs.items[i]);
            if (!own || !own->key.len || own->key.ptr[0] >= 'a' ||
                str_equal(own->value, theirs.items[i].value))
                continue;
            Finding *finding = finding_add(findings, FINDING_CONFIGURE_OVERRIDDEN, loc, own->key,
                                           "this line overrides " STR_FMT "=" STR_FMT,
                                           STR_ARG(own->key), STR_ARG(own->value));
            diag_fix(&finding->diag, "remove it, unless that is what you want");
        }
    }
}

/* The start of the first line from `from` on that begins with `mark`. */
static size_t find_mark(Str text, size_t from, Str mark)
{
    for (size_t at = from, ahead; (ahead = str_find(str_skip(text, at), mark)) != STR_NPOS; at++) {
        at += ahead;
        if (!at || text.ptr[at - 1] == '\n')
            return at;
    }
    return STR_NPOS;
}

static bool fail_unclosed(Str path, Str before, Diag *err)
{
    Loc loc = {sym_intern(path), 1, 1};
    for (size_t i = 0; i < before.len; i++)
        loc.line += before.ptr[i] == '\n';
    diag_set(err, "rc-marks-damaged", loc, "nothing marks where the lines of 'configure' end");
    return diag_fix(err, "put the line '" END_MARK "' after them, or delete the file");
}

bool rc_file_update(Str path, StrList lines, Findings *findings, Diag *err)
{
    Arena *arena = arena_forever();
    Str target = fs_real_path(arena, path);
    OsStat stat;
    Str whole = STR("");
    if (fs_stat(target, &stat) == OS_OK && !fs_read(arena, target, &whole, err))
        return false;

    Str old = str_skip_bom(whole), after = {0}, mark;
    size_t begin = find_mark(old, 0, STR(BEGIN_MARK));
    Buf text = {.arena = arena};
    if (begin != STR_NPOS) {
        size_t end = find_mark(old, begin, STR(END_MARK));
        if (end == STR_NPOS)
            return fail_unclosed(path, str_prefix(old, begin), err);
        buf_add(&text, str_prefix(old, begin));
        str_cut(str_skip(old, end), '\n', &mark, &after);
    }

    Settings ours = {0};
    buf_add(&text, STR(BEGIN_MARK ": it rewrites these lines, and keeps yours below them.\n"));
    for (size_t i = 0; i < lines.count; i++) {
        buf_format(&text, STR_FMT "\n", STR_ARG(lines.items[i]));
        add_settings(&ours, lines.items[i]);
    }
    buf_add(&text, STR(END_MARK "\n"));
    if (begin == STR_NPOS)
        add_unmarked(&text, old, ours);
    else
        buf_add(&text, after);

    warn_of_overrides(path, buf_str(&text), ours, findings);
    return str_equal(buf_str(&text), whole) ||
           fs_write(target, buf_str(&text), stat.kind == OS_KIND_FILE ? stat.mode : 0644, err);
}
