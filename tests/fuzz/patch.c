/* A patch, read and applied to a small repository. Nothing outside that may change. */
#include "repo/patch.h"

#include "base/path.h"
#include "fuzz.h"

enum { STRIP = 1 };

static bool names_stay_near(const Diff *diff)
{
    for (size_t i = 0; i < diff->count; i++) {
        if (!fuzz_stays_near(diff_strip(diff->items[i].old_name, STRIP)) ||
            !fuzz_stays_near(diff_strip(diff->items[i].new_name, STRIP)))
            return false;
    }
    return true;
}

void fuzz_patch(Arena *arena, Str input)
{
    Diff diff = {0};
    Diag err = {0};
    if (!fuzz_check(arena, diff_parse(arena, SYM("patch"), input, &diff, &err), &err) ||
        !names_stay_near(&diff))
        return;
    Str repo = path_dirname(fuzz_write(arena, "repo/f", STR("a\nb\nc\n\na\nb\n")));
    fuzz_write(arena, "repo/g", STR("a\r\nb"));
    bool is_linked = fs_link_symbolic(STR(".."), path_join(arena, repo, STR("up")), &err);
    assert(is_linked);
    fuzz_check(arena, patch_apply(&diff, STRIP, repo, &err), &err);
    assert(fs_kind(repo) == OS_KIND_DIR);
    fuzz_remove_only(arena, "repo");
}
