#include "fuzz.h"

#include "base/path.h"
#include "os/machine.h"
#include "os/traits.h"

#include <stdlib.h>

enum { MOST_CLIMBS = 4 };

Fuzzer fuzz_find(Str name)
{
#define FUZZER(each)         \
    if (str_is(name, #each)) \
        return fuzz_##each;
#include "fuzzers.def"
#undef FUZZER
    return NULL;
}

void fuzz_run(Fuzzer fuzzer, Str input)
{
    char *exact = mem_alloc(input.len + 1);
    if (input.len)
        memcpy(exact + 1, input.ptr, input.len);
    Arena arena = {0};
    fuzzer(&arena, (Str){exact + 1, input.len});
    arena_free(&arena);
    mem_free(exact);
}

static Str outer_dir, inner_dir;

static void remove_outer_dir(void)
{
    if (!fs_remove(outer_dir, &(Diag){0}))
        abort();
}

Str fuzz_dir(void)
{
    if (inner_dir.len)
        return inner_dir;
    char temp[OS_PATH_MAX];
    if (os_real_path(os_temp_dir(), temp))
        abort();
    inner_dir = outer_dir = str_format(arena_forever(), "%s/thyme-fuzz-%u", temp, os_process_id());
    for (int i = 0; i < 2 * MOST_CLIMBS; i++)
        inner_dir = str_concat(arena_forever(), inner_dir, STR("/in"));
    remove_outer_dir();
    if (!fs_make_dirs(inner_dir, &(Diag){0}) || os_set_cwd(inner_dir.ptr) ||
        atexit(remove_outer_dir))
        abort();
    return inner_dir;
}

Str fuzz_write(Arena *arena, const char *name, Str text)
{
    Str path = path_join(arena, fuzz_dir(), str_from(name));
    if (!fs_write(path, text, 0644, &(Diag){0}))
        abort();
    return path;
}

bool fuzz_stays_near(Str path)
{
    size_t climbs = 0;
    for (size_t i = 1; i < path.len; i++)
        climbs += path.ptr[i - 1] == '.' && path.ptr[i] == '.';
    return climbs <= MOST_CLIMBS && !path_is_absolute(path);
}

void fuzz_remove_only(Arena *arena, const char *name)
{
    if (!fs_remove(path_join(arena, fuzz_dir(), str_from(name)), &(Diag){0}))
        abort();
    for (Str dir = inner_dir; dir.len >= outer_dir.len; dir = path_dirname(dir)) {
        Listing listing;
        if (!fs_list(arena, dir, &listing, &(Diag){0}) ||
            listing.count != (dir.len < inner_dir.len))
            abort();
    }
}

bool fuzz_check(Arena *arena, bool ok, const Diag *err)
{
    if (ok)
        return true;
    assert(err->name);
    diag_render(err, SEVERITY_ERROR, false, &(Buf){.arena = arena});
    return false;
}

void fuzz_touch(Str text)
{
    for (size_t i = 0; i < text.len; i++)
        (void)((const volatile char *)text.ptr)[i];
}

uint32_t fuzz_take(Str *input, size_t size)
{
    uint32_t number = 0;
    size = MIN(size, input->len);
    for (size_t i = 0; i < size; i++)
        number |= (uint32_t)(uint8_t)input->ptr[i] << 8 * i;
    *input = str_skip(*input, size);
    return number;
}

Buf fuzz_edit(Arena *arena, Str sound, Str input)
{
    Buf file = {.arena = arena};
    buf_add(&file, sound);
    while (input.len >= 3) {
        size_t at = fuzz_take(&input, 2) % file.len;
        char value = (char)fuzz_take(&input, 1);
        if (value != '/')
            file.ptr[at] = value;
    }
    if (input.len == 2)
        file.len = fuzz_take(&input, 2) % file.len;
    return file;
}

/* ASan cannot see a read past the end of a mapped file, so the linker puts these in place of os_map
 * and os_unmap. */
OsError __real_os_map(const char *path, OsMapping *out);
void __real_os_unmap(OsMapping *mapping);
OsError __wrap_os_map(const char *path, OsMapping *out);
void __wrap_os_unmap(OsMapping *mapping);

OsError __wrap_os_map(const char *path, OsMapping *out)
{
    OsMapping real = {0};
    OsError error = __real_os_map(path, &real);
    *out = (OsMapping){real.size ? memcpy(mem_alloc(real.size), real.bytes, real.size) : NULL,
                       real.size};
    __real_os_unmap(&real);
    return error;
}

void __wrap_os_unmap(OsMapping *mapping)
{
    mem_free((void *)mapping->bytes);
    *mapping = (OsMapping){0};
}
