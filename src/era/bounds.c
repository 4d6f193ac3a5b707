#include "era/bounds.h"

#include "era/source_text.h"
#include "era/version.h"

typedef enum {
    STATES_LOWER,
    STATES_UPPER,
    STATES_BOTH,       /* the lower one first, unless keywords say otherwise */
    STATES_COMPARISONS /* ">=7.0.0" */
} Statement;

static const struct {
    const char *file, *marker;
    char end;
    Statement states;
} places[] = {
    {"configure.py", "_TF_MIN_BAZEL_VERSION =", '\n', STATES_LOWER},
    {"configure.py", "_TF_MAX_BAZEL_VERSION =", '\n', STATES_UPPER},
    {"configure.py", "check_bazel_version(", ')', STATES_BOTH},
    {"WORKSPACE", "check_bazel_version_at_least(", ')', STATES_LOWER},
    {"WORKSPACE", "versions.check(", ')', STATES_BOTH},
    {"MODULE.bazel", "bazel_compatibility", ']', STATES_COMPARISONS},
};

static void tighten(EraBound *known, EraBound found, int direction)
{
    int order = era_compare(&found.version, &known->version) * direction;
    if (!known->text.len || order > 0 || (order == 0 && found.is_exclusive)) {
        *known = found;
        known->text = str_copy(arena_forever(), found.text);
    }
}

/* `before` is the text between this literal and the one before it. */
static void take_literal(Statement states, size_t index, Str before, EraBound bound, EraBounds *out)
{
    bool is_upper = states == STATES_UPPER;
    if (states == STATES_COMPARISONS) {
        is_upper = str_drop_prefix(&bound.text, STR("<"));
        if (!is_upper && !str_drop_prefix(&bound.text, STR(">")))
            return;
        bound.is_exclusive = !str_drop_prefix(&bound.text, STR("="));
    } else if (states == STATES_BOTH) {
        bool is_named = str_find_char(before, '=') != STR_NPOS;
        is_upper = is_named ? str_find(before, STR("max")) != STR_NPOS : index == 1;
        if (!is_upper && (is_named ? str_find(before, STR("min")) == STR_NPOS : index > 1))
            return;
    }
    if (era_parse_numbers(bound.text, &bound.version))
        tighten(is_upper ? &out->upper : &out->lower, bound, is_upper ? -1 : 1);
}

static void read_statement(const SourceText *file, Str text, Statement states, EraBounds *out)
{
    Str before, literal;
    for (size_t index = 0; source_next_literal(&text, &before, &literal); index++)
        take_literal(states, index, before, (EraBound){literal, .loc = source_loc(file, literal)},
                     out);
}

bool era_read_bounds(Str workspace, EraBounds *out, Diag *err)
{
    ArenaMark scratch = scratch_begin(NULL);
    SourceText file = {0};
    bool ok = true;
    *out = (EraBounds){0};
    for (size_t i = 0; ok && i < ARRAY_LEN(places); i++) {
        if (i == 0 || strcmp(places[i].file, places[i - 1].file) != 0)
            ok = source_read(scratch.arena, workspace, places[i].file, &file, err);
        Str statement, after;
        for (Str rest = file.text; ok && source_find(&file, &rest, str_from(places[i].marker));) {
            str_cut(rest, places[i].end, &statement, &after);
            read_statement(&file, statement, places[i].states, out);
            rest = str_skip(rest, statement.len);
        }
    }
    arena_release(scratch);
    return ok;
}

const EraBound *era_broken_bound(const EraBounds *bounds, const Era *era)
{
    const EraBound *lower = &bounds->lower, *upper = &bounds->upper;
    if (lower->text.len && era_compare(era, &lower->version) < (int)lower->is_exclusive)
        return lower;
    if (upper->text.len && era_compare(&upper->version, era) < (int)upper->is_exclusive)
        return upper;
    return NULL;
}
