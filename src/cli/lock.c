/* The lock of the output base. */
#include "base/fs.h"
#include "base/path.h"
#include "cli/invocation.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/thread.h"

#include <stdio.h>

enum { LOCK_POLL_MS = 25, HOLDER_SIZE = 10 };

/* The lock file holds the id of the last process that took the lock. */
static Str describe_holder(OsFile lock)
{
    char text[HOLDER_SIZE];
    size_t size;
    int64_t id;
    if (os_read(lock, text, sizeof text, &size) || !str_to_int(str_trim((Str){text, size}), &id))
        return STR("another command");
    return str_format(arena_forever(), "another command (process %lld)", (long long)id);
}

static bool wait_for_lock(Invocation *inv, Str path, Diag *err)
{
    Str holder = describe_holder(inv->lock);
    if (!options_bool(inv->options, FLAG_BLOCK_FOR_LOCK)) {
        diag_set(err, "lock-held", NO_LOC, STR_FMT " is using the output base " STR_FMT,
                 STR_ARG(holder), STR_ARG(inv->layout.output_base));
        err->exit_code = EXIT_LOCK_HELD;
        return diag_fix(err, "leave out --noblock_for_lock, to run once it has ended");
    }
    report(SEVERITY_INFO, NULL, NO_LOC, "Waiting for " STR_FMT " to finish with the output base.",
           STR_ARG(holder));
    OsError error;
    while ((error = os_lock(inv->lock, false)) == OS_BUSY) {
        if (os_interrupted())
            return diag_interrupted(err);
        os_sleep_ms(LOCK_POLL_MS);
    }
    if (!error)
        error = os_seek(inv->lock, 0);
    return !error || fs_fail(err, "lock", path, error);
}

bool invocation_lock(Invocation *inv, Diag *err)
{
    if (inv->is_locked)
        return true;
    os_catch_interrupts();
    Str path = path_join(arena_forever(), inv->layout.output_base, STR(INVOCATION_LOCK_NAME));
    OsError error = os_open(OS_CWD, path.ptr, OS_OPEN_UPDATE, &inv->lock);
    if (error)
        return fs_fail(err, "open", path, error);

    error = os_lock(inv->lock, false);
    inv->is_locked = error == OS_BUSY ? wait_for_lock(inv, path, err)
                                      : !error || fs_fail(err, "lock", path, error);
    if (!inv->is_locked) {
        os_close(inv->lock);
        return false;
    }
    os_share_lock(&inv->lock);

    /* Only a message depends on this, so a full disk must not stop `clean` here. */
    char holder[HOLDER_SIZE + 1];
    snprintf(holder, sizeof holder, "%*lu", HOLDER_SIZE, (unsigned long)os_process_id());
    os_write(inv->lock, holder, HOLDER_SIZE);
    return true;
}

void invocation_unlock(Invocation *inv)
{
    os_share_lock(NULL);
    if (inv->is_locked)
        os_close(inv->lock);
    inv->is_locked = false;
}
