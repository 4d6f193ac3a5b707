#include "repo/missing.h"

#include "os/thread.h"
#include "repo/repo.h"
#include "repo/state.h"

#include <stdlib.h>

enum { MOST_NEED_NOTES = 4 };

typedef struct {
    const RepoDef *def;
    Diag own;  /* as missing_add made it */
    Diag need; /* the same, with the place and notes of one that asked for the repository */
} Missing;

struct MissingRepos {
    OsMutex mutex;
    VEC(Missing) list;
};

MissingRepos *missing_new(void)
{
    return ARENA_NEW(arena_forever(), MissingRepos);
}

/* Adds to `to`, oldest first and indented, up to `most` of the notes that came after `base`. */
static void copy_notes(const Note *newest, const Note *base, size_t most, Diag *to)
{
    VEC(const Note *) notes = {0};
    for (const Note *note = newest; note && note != base; note = note->previous)
        vec_push(NULL, &notes, note);
    for (size_t copied = 0; notes.count && copied < most; copied++) {
        const Note *note = vec_pop(&notes);
        if (note->loc.file.id)
            diag_note(to, NO_LOC, "  " STR_FMT " (%s:%u)", STR_ARG(note->text),
                      sym_cstr(note->loc.file), note->loc.line);
        else
            diag_note(to, NO_LOC, "  " STR_FMT, STR_ARG(note->text));
    }
    vec_free(&notes);
}

bool missing_add(Task *task, const RepoDef *def, const Diag *cause, Diag *err)
{
    const char *name = sym_cstr(def->name);
    Diag own = {0};
    diag_set(&own, DIAG_REPO_MISSING, NO_LOC, "'@%s' is missing: " STR_FMT, name,
             STR_ARG(cause->message));
    own.notes = cause->notes;
    diag_note(&own, NO_LOC, "declared at %s:%u", sym_cstr(def->loc.file), def->loc.line);
    diag_note(&own, NO_LOC, "supply it with --repository_source=%s=FOLDER_OR_ARCHIVE", name);

    MissingRepos *missing = repo_state(task)->missing;
    os_mutex_lock(&missing->mutex);
    vec_push(arena_forever(), &missing->list, (Missing){def, own});
    os_mutex_unlock(&missing->mutex);
    *err = own;
    return false;
}

bool repo_hold_missing(Task *root, const Diag *diag)
{
    MissingRepos *missing = repo_state(root)->missing;
    bool is_listed = false;
    os_mutex_lock(&missing->mutex);
    for (size_t i = 0; i < missing->list.count; i++) {
        Missing *entry = &missing->list.items[i];
        if (!diag_same_cause(&entry->own, diag))
            continue;
        is_listed = true;
        if (!entry->need.name)
            entry->need = *diag;
    }
    os_mutex_unlock(&missing->mutex);
    return is_listed;
}

static int by_name(const void *a, const void *b)
{
    return str_compare(sym_str(((const Missing *)a)->def->name),
                       sym_str(((const Missing *)b)->def->name));
}

static void describe(const Missing *entry, Diag *out)
{
    diag_note(out, NO_LOC, STR_FMT, STR_ARG(entry->own.message));
    copy_notes(entry->own.notes, NULL, SIZE_MAX, out);
    Loc loc = entry->need.loc;
    if (loc.file.id)
        diag_note(out, NO_LOC, "  needed at %s:%u:%u", sym_cstr(loc.file), loc.line, loc.column);
    copy_notes(entry->need.notes, entry->own.notes, MOST_NEED_NOTES, out);
}

bool repo_missing_error(Task *root, Diag *out)
{
    MissingRepos *missing = repo_state(root)->missing;
    os_mutex_lock(&missing->mutex);
    size_t count = missing->list.count;
    if (count) {
        qsort(missing->list.items, count, sizeof(Missing), by_name);
        diag_set(out, DIAG_REPO_MISSING, NO_LOC, "%zu %s cannot be fetched", count,
                 count == 1 ? "repository" : "repositories");
        for (size_t i = 0; i < count; i++)
            describe(&missing->list.items[i], out);
        diag_fix(out, "pass the flags above; or put the files that have a checksum in one folder "
                      "and pass --distdir=FOLDER");
    }
    os_mutex_unlock(&missing->mutex);
    return count > 0;
}
