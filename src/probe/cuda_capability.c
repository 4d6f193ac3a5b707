#include "probe/cuda_capability.h"

#include "probe/release.h"

enum { LOWEST = 10, HIGHEST = 999 };

bool capability_parse(Str text, Capability *out)
{
    *out = (Capability){.spelling = text};
    out->with_ptx = !str_drop_prefix(&text, STR("sm_"));
    bool is_named = !out->with_ptx || str_drop_prefix(&text, STR("compute_"));
    Release release = release_take(&text);
    if (release.count != (is_named ? 1 : 2) || release.part[0] > HIGHEST || release.part[1] > 9)
        return false;
    out->number = is_named ? release.part[0] : release.part[0] * 10 + release.part[1];
    if (text.len == 1 && text.ptr[0] >= 'a' && text.ptr[0] <= 'z')
        out->suffix = text.ptr[0];
    return out->number >= LOWEST && out->number <= HIGHEST && (!text.len || out->suffix);
}

bool capabilities_parse(Arena *arena, Str list, Capabilities *out, Diag *err)
{
    *out = (Capabilities){0};
    for (Str rest = list, item; str_next(&rest, ',', &item);) {
        Capability capability;
        if (!capability_parse(str_trim(item), &capability)) {
            diag_set(err, "bad-compute-capability", NO_LOC,
                     "'" STR_FMT "' is not a compute capability", STR_ARG(str_trim(item)));
            return diag_fix(err, "write each as 7.5, sm_75 or compute_75, with commas between");
        }
        vec_push(arena, out, capability);
    }
    return true;
}

bool capabilities_have(Capabilities list, Capability wanted)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i].number == wanted.number && list.items[i].suffix == wanted.suffix)
            return true;
    }
    return false;
}

Str capability_dotted(Arena *arena, Capability capability)
{
    return str_format(arena, "%u.%u%.1s", capability.number / 10, capability.number % 10,
                      (char[]){capability.suffix, '\0'});
}

Str capability_named(Arena *arena, Capability capability)
{
    return str_format(arena, "%s_%u%.1s", capability.with_ptx ? "compute" : "sm", capability.number,
                      (char[]){capability.suffix, '\0'});
}

Str capabilities_summary(Arena *arena, Capabilities list)
{
    StrList names = {0};
    for (size_t i = 0; i < list.count; i++) {
        if (!list.items[i].suffix)
            vec_push(arena, &names, capability_dotted(arena, list.items[i]));
    }
    return str_join(arena, names, STR(", "));
}
