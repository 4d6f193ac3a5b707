#include "era/detect.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/saved_text.h"
#include "era/infer.h"
#include "era/version.h"

/* One place that may state a version. */
typedef struct {
    Str text;
    const char *source;
    Loc loc;
} Pin;

/* Bazelisk resolves these over the network, or runs the program that they name. */
static bool is_moving_pin(Str text)
{
    enum { COMMIT_HASH_LEN = 40 };
    Str name = path_basename(text);
    return str_starts_with(name, STR("latest")) || str_starts_with(name, STR("last_")) ||
           str_is(name, "rolling") || name.len == COMMIT_HASH_LEN || path_is_absolute(text) ||
           str_starts_with(text, STR("~/"));
}

/* The first line that starts with `key=`, or with no key the first that is not a comment. */
static bool read_pin(Str workspace, const char *name, const char *key, Pin *out, Diag *err)
{
    Arena *arena = arena_forever();
    Str path = path_join(arena, workspace, str_from(name)), text;
    *out = (Pin){.source = name};
    if (!workspace.len || fs_kind(path) != OS_KIND_FILE)
        return true;
    if (!fs_read(arena, path, &text, err) || !saved_text_check(path, &text, err))
        return false;

    uint32_t number = 1;
    for (Str rest = text, line; str_next(&rest, '\n', &line); number++) {
        Str before, value = str_trim(line);
        if (!value.len || value.ptr[0] == '#')
            continue;
        if (key && !(str_cut(line, '=', &before, &value) && str_is(str_trim(before), key)))
            continue;
        out->text = str_trim(value);
        out->loc = (Loc){sym_intern(path), number, 1};
        break;
    }
    return true;
}

static bool is_fixed(const Pin *pin, Era *era)
{
    bool is_moving = is_moving_pin(pin->text);
    if (is_moving && !era->moving_pin.len)
        era->moving_pin = pin->text;
    return pin->text.len && !is_moving;
}

static bool find_pin(const EraHints *hints, Pin *pin, Era *era, Diag *err)
{
    *pin = (Pin){hints->flag, "--era", hints->flag_loc};
    if (pin->text.len)
        return true;
    *pin = (Pin){hints->variable, "USE_BAZEL_VERSION"};
    if (is_fixed(pin, era))
        return true;
    if (!read_pin(hints->workspace, ".bazeliskrc", "USE_BAZEL_VERSION", pin, err))
        return false;
    if (is_fixed(pin, era))
        return true;
    if (!read_pin(hints->workspace, ".bazelversion", NULL, pin, err))
        return false;
    if (!is_fixed(pin, era))
        *pin = (Pin){0};
    return true;
}

bool era_detect(const EraHints *hints, Era *out, Diag *err)
{
    Pin pin;
    *out = (Era){0};
    if (!find_pin(hints, &pin, out, err))
        return false;
    if (!pin.text.len)
        return era_infer(hints->workspace, out, err);
    if (!era_parse(pin.text, out)) {
        diag_usage(err, "bad-era", pin.loc,
                   "%s names '" STR_FMT "', which is not a Bazel version from 0.15 to 9",
                   pin.source, STR_ARG(pin.text));
        return diag_fix(err, "write a version such as 7.7.1, or pass --era=7");
    }
    out->chosen_at = pin.loc;
    out->reason = str_format(arena_forever(), "from %s", pin.source);
    return true;
}

void era_warn_of_moving_pin(const Era *era)
{
    if (era->moving_pin.len)
        report(SEVERITY_WARNING, "moving-era", NO_LOC,
               "'" STR_FMT "' names no fixed version of Bazel, so Thyme behaves as %u.%u.%u; "
               "--era chooses one",
               STR_ARG(era->moving_pin), era->major, era->minor, era->patch);
}
