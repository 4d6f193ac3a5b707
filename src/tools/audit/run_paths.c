/* Run paths that name folders of the machine that built the binary. Whoever can write to such a
 * folder elsewhere decides which libraries are loaded. */
#include "base/shell.h"
#include "tools/audit/artifact.h"

static void report_run_path(Artifact *artifact, const Member *member, Str folder, StrList kept,
                            size_t other_count)
{
    Finding *f =
        finding_add(artifact->findings, FINDING_ABSOLUTE_RUN_PATH, artifact->loc, member->name,
                    "'%s' looks for libraries in '" STR_FMT "'", member->name.ptr, STR_ARG(folder));
    diag_note(&f->diag, NO_LOC, "That folder does not move with the file, as $ORIGIN would");
    if (other_count)
        diag_note(&f->diag, NO_LOC, "Other binaries that look there: %zu", other_count);
    Buf command = {.arena = artifact->arena};
    buf_add(&command, kept.count ? STR("patchelf --set-rpath ") : STR("patchelf --remove-rpath"));
    if (kept.count)
        shell_quote(&command, str_join(artifact->arena, kept, STR(":")));
    buf_add_char(&command, ' ');
    shell_quote(&command, member->name);
    diag_fix(&f->diag, "link it without that -rpath, or run");
    finding_paste(f, NO_LOC, "%s", buf_str(&command).ptr);
}

typedef struct {
    const Member *member; /* the first that has it */
    Str folder;
    StrList kept;
    size_t other_count;
} FixedFolder;

void audit_run_paths(Artifact *artifact)
{
    Arena *arena = artifact->arena;
    VEC(FixedFolder) found = {0};
    StrMap indices = {0};
    for (size_t i = 0; i < artifact->binaries.count; i++) {
        FixedFolder fixed = {artifact->binaries.items[i]};
        StrList entries = fixed.member->binary.run_paths;
        for (size_t k = 0; k < entries.count && !fixed.member->is_neighbour; k++) {
            Str unused;
            if (run_path_resolve(arena, entries.items[k], STR(""), &unused))
                vec_push(arena, &fixed.kept, entries.items[k]);
            else if (fixed.folder.len == 0)
                fixed.folder = entries.items[k].len ? entries.items[k] : STR(".");
        }
        if (fixed.folder.len == 0)
            continue;
        bool is_new;
        MapValue *index = str_map_put(arena, &indices, fixed.folder, &is_new);
        if (is_new) {
            index->number = found.count;
            vec_push(arena, &found, fixed);
        } else {
            found.items[index->number].other_count++;
        }
    }
    for (size_t i = 0; i < found.count; i++) {
        const FixedFolder *fixed = &found.items[i];
        report_run_path(artifact, fixed->member, fixed->folder, fixed->kept, fixed->other_count);
    }
}
