#include "support/fixture.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "os/traits.h"

int fixture_set_up(void **state)
{
    static unsigned serial;
    Fixture *fx = mem_alloc(sizeof *fx);
    fx->arena = mem_alloc(sizeof *fx->arena);
    *state = fx;

    char real[OS_PATH_MAX];
    if (os_real_path(os_temp_dir(), real) != OS_OK)
        return -1;
    fx->dir = str_format(fx->arena, "%s/thyme-test-%u-%u", real, os_process_id(), serial++);
    return fs_remove(fx->dir, &fx->err) && fs_make_dirs(fx->dir, &fx->err) ? 0 : -1;
}

int fixture_tear_down(void **state)
{
    Fixture *fx = *state;
    bool ok = fs_remove(fx->dir, &fx->err);
    arena_free(fx->arena);
    mem_free(fx->arena);
    mem_free(fx);
    return ok ? 0 : -1;
}

Str fixture_path(Fixture *fx, const char *name)
{
    return path_join(fx->arena, fx->dir, str_from(name));
}

Str fixture_write(Fixture *fx, const char *name, Str text)
{
    Str path = fixture_path(fx, name);
    assert_ok(fs_write(path, text, 0644, &fx->err), &fx->err);
    return path;
}

Str fixture_read(Fixture *fx, const char *name)
{
    Str text = {0};
    assert_ok(fs_read(fx->arena, fixture_path(fx, name), &text, &fx->err), &fx->err);
    return text;
}
