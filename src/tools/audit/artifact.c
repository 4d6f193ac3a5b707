/* Tags, binaries, and the reading of a lone library. */
#include "tools/audit/artifact.h"

#include "base/fs.h"
#include "base/path.h"
#include "tools/audit/manylinux.h"

#include <ctype.h>

static StrList split(Arena *arena, Str text, char separator)
{
    StrList parts = {0};
    for (Str part; str_next(&text, separator, &part);)
        vec_push(arena, &parts, part);
    return parts;
}

static WheelPlatform parse_platform(Str tag)
{
    WheelPlatform platform = {tag, BINARY_ELF};
    Str rest = tag, number;
    if (manylinux_parse_tag(tag, &platform.glibc_minor, &platform.machine))
        return platform;
    platform = (WheelPlatform){tag, BINARY_ELF};
    if (str_drop_prefix(&rest, STR("linux_"))) {
        platform.machine = rest;
    } else if (str_drop_prefix(&rest, STR("musllinux_"))) {
        platform.is_musl = true;
        str_cut(rest, '_', &number, &rest);
        str_cut(rest, '_', &number, &platform.machine);
    } else if (str_drop_prefix(&rest, STR("win"))) {
        platform.format = BINARY_PE;
        platform.machine = str_from(str_is(rest, "32")       ? "i686"
                                    : str_is(rest, "_amd64") ? "x86_64"
                                    : str_is(rest, "_arm64") ? "aarch64"
                                                             : "");
    } else {
        platform.format = str_starts_with(tag, STR("macosx_")) ? BINARY_MACHO : BINARY_UNKNOWN;
    }
    if (str_starts_with(platform.machine, STR("armv")))
        platform.machine = STR("armv7l");
    return platform;
}

bool artifact_read_tags(Artifact *artifact)
{
    Str name = path_basename(artifact->path), stem = name;
    str_drop_suffix(&stem, STR(".whl"));
    StrList parts = split(artifact->arena, stem, '-');
    if (parts.count == 5 || parts.count == 6) {
        const Str *tags = parts.items + parts.count - 3;
        artifact->python_tags = split(artifact->arena, tags[0], '.');
        artifact->abi_tags = split(artifact->arena, tags[1], '.');
        for (Str rest = tags[2], tag; str_next(&rest, '.', &tag);)
            vec_push(artifact->arena, &artifact->platforms, parse_platform(tag));
    }
    if (artifact->python_tags.count && artifact->abi_tags.count && artifact->platforms.count)
        return true;
    Finding *f = finding_add(artifact->findings, FINDING_WHEEL_METADATA, artifact->loc, name,
                             "the file's name has no tags, so pip will refuse it");
    diag_fix(&f->diag, "name it NAME-VERSION-PYTHON-ABI-PLATFORM.whl, with the tags of its WHEEL");
    return false;
}

bool artifact_is_native(const Artifact *artifact, const Binary *binary)
{
    for (size_t i = 0; i < artifact->platforms.count; i++) {
        const WheelPlatform *platform = &artifact->platforms.items[i];
        if (platform->format == binary->format &&
            (platform->machine.len == 0 || str_equal(platform->machine, binary->machine)))
            return true;
    }
    return !artifact->is_wheel;
}

Str library_key(Arena *arena, BinaryFormat format, Str name)
{
    if (format != BINARY_PE)
        return name;
    char *lower = arena_alloc(arena, name.len + 1);
    for (size_t i = 0; i < name.len; i++)
        lower[i] = (char)tolower((unsigned char)name.ptr[i]);
    return (Str){lower, name.len};
}

bool run_path_resolve(Arena *arena, Str entry, Str binary_path, Str *folder)
{
    if (!str_drop_prefix(&entry, STR("$ORIGIN")) && !str_drop_prefix(&entry, STR("${ORIGIN}")))
        return false;
    Str origin = path_dirname(binary_path);
    *folder = path_normalize(arena, str_concat(arena, origin.len ? origin : STR("."), entry));
    return true;
}

void artifact_add_binary(Artifact *artifact, Member *member, Str bytes)
{
    Diag err;
    Binary *binary = &member->binary;
    if (!binary_parse(artifact->arena, bytes, member->name, binary, &err)) {
        diag_locate(&err, artifact->loc);
        diag_fix(&err, "build or copy it again");
        finding_adopt(artifact->findings, SEVERITY_ERROR, &err);
        *binary = (Binary){0};
        member->is_damaged = true;
        return;
    }
    if (binary->kind != BINARY_SHARED && binary->kind != BINARY_PROGRAM)
        return;
    vec_push(artifact->arena, &artifact->binaries, member);
    for (size_t i = 0; i < binary->needed.count; i++) {
        str_map_add(artifact->arena, &artifact->needed,
                    library_key(artifact->arena, binary->format, binary->needed.items[i]));
    }
}

static bool add_file(Artifact *artifact, Str path, bool is_neighbour, Diag *err)
{
    OsMapping file;
    OsError error = os_map(str_cstr(artifact->arena, path), &file);
    if (error != OS_OK)
        return fs_fail(err, "read", path, error);
    Member *member = ARENA_NEW(artifact->arena, Member);
    *member = (Member){path, path, file.size, .is_neighbour = is_neighbour};
    vec_push(artifact->arena, &artifact->members, member);
    artifact_add_binary(artifact, member, (Str){file.bytes, file.size});
    os_unmap(&file);
    return true;
}

/* Windows looks beside the file, and Linux along its run path. */
static bool add_neighbour(Artifact *artifact, const Member *member, Str needed, Diag *err)
{
    Str origin = STR("$ORIGIN");
    StrList entries =
        member->binary.format == BINARY_PE ? (StrList){&origin, 1} : member->binary.run_paths;
    for (size_t i = 0; i < entries.count; i++) {
        Str folder = entries.items[i];
        run_path_resolve(artifact->arena, folder, member->name, &folder);
        Str path = path_join(artifact->arena, folder, needed);
        if (path_is_absolute(path) && fs_kind(path) == OS_KIND_FILE)
            return !str_map_add(artifact->arena, &artifact->by_name, path) ||
                   add_file(artifact, path, true, err);
    }
    return true;
}

bool artifact_read_library(Artifact *artifact, Diag *err)
{
    if (!add_file(artifact, artifact->path, false, err))
        return false;
    const Member *member = artifact->members.items[0];
    if (member->binary.kind == BINARY_OTHER && !member->is_damaged) {
        Finding *f = finding_add(artifact->findings, FINDING_BINARY_DAMAGED, artifact->loc,
                                 member->name, "this is no wheel, zip, library or program");
        diag_fix(&f->diag, "name a .whl or .zip file, or one in the ELF, PE or ar format");
    }
    for (size_t i = 0; i < member->binary.needed.count; i++) {
        if (!add_neighbour(artifact, member, member->binary.needed.items[i], err))
            return false;
    }
    return true;
}
