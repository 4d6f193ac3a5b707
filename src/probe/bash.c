#include "probe/bash.h"

#include "base/path.h"

static const struct {
    const char *variable, *below;
} usual_places[] = {
    {"SystemDrive", "msys64/usr/bin/bash.exe"},
    {"SystemDrive", "tools/msys64/usr/bin/bash.exe"}, /* Chocolatey's */
    {"ProgramFiles", "Git/usr/bin/bash.exe"},
    {"LOCALAPPDATA", "Programs/Git/usr/bin/bash.exe"},
};

static Str if_there(const Lookout *lookout, Str dir, const char *below)
{
    Str path = path_normalize(lookout->arena, path_join(lookout->arena, dir, str_from(below)));
    return lookout_is(lookout, path, OS_KIND_FILE) ? path : STR("");
}

/* The bash.exe of Windows itself starts WSL, which has other paths. What tells the two apart, in
 * any spelling of the folder, is that only a real one has its tools beside it. */
static Str bash_in(const Lookout *lookout, Str dir)
{
    if (if_there(lookout, dir, "bash.exe").len && if_there(lookout, dir, "sh.exe").len)
        return if_there(lookout, dir, "bash.exe");
    return if_there(lookout, dir, "git.exe").len ? if_there(lookout, dir, "../usr/bin/bash.exe")
                                                 : STR("");
}

Str bash_find_on_windows(const Lookout *lookout)
{
    Str found = lookout_path(lookout, "BAZEL_SH", "");
    for (size_t i = 0; i < ARRAY_LEN(usual_places) && !found.len; i++)
        found = if_there(
            lookout, lookout_path(lookout, usual_places[i].variable, usual_places[i].below), "");
    Str rest = found.len ? STR("") : lookout_variable(lookout, "PATH");
    for (Str dir; !found.len && str_next(&rest, ';', &dir);)
        found = bash_in(lookout, lookout_clean_path(lookout, dir));
    return found;
}
