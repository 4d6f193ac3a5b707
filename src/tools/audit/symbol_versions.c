/* The versions of glibc and libstdc++ that the binaries need, against the manylinux tag. */
#include "base/shell.h"
#include "probe/cxx_symbol.h"
#include "tools/audit/artifact.h"
#include "tools/audit/manylinux.h"

static void note_symbol(Finding *f, const Binary *binary, Str version)
{
    for (size_t i = 0; i < binary->undefined.count; i++) {
        const BinarySymbol *symbol = &binary->undefined.items[i];
        if (str_equal(symbol->version, version)) {
            Str name = cxx_brief_name(arena_forever(), cxx_demangle(arena_forever(), symbol->name));
            diag_note(&f->diag, NO_LOC, "It uses %s@%s", name.ptr, version.ptr);
            return;
        }
    }
}

static void check_musl(Artifact *artifact)
{
    for (size_t i = 0; i < artifact->binaries.count; i++) {
        const Member *member = artifact->binaries.items[i];
        if (!str_list_has(member->binary.needed, STR("libc.so.6")))
            continue;
        Finding *f =
            finding_add(artifact->findings, FINDING_WRONG_PLATFORM, artifact->loc, member->name,
                        "'%s' is built for glibc, but the tag is for musl", member->name.ptr);
        diag_fix(&f->diag, "build it on a system with musl, or give the wheel a manylinux tag");
    }
}

void audit_symbol_versions(Artifact *artifact)
{
    const WheelPlatform *oldest = NULL;
    for (size_t i = 0; i < artifact->platforms.count; i++) {
        const WheelPlatform *platform = &artifact->platforms.items[i];
        if (platform->glibc_minor && (!oldest || platform->glibc_minor < oldest->glibc_minor))
            oldest = platform;
    }
    if (!oldest) {
        if (artifact->platforms.items[0].is_musl)
            check_musl(artifact);
        return;
    }

    const Member *worst = NULL;
    BinaryVersion cause = {0};
    unsigned needed = oldest->glibc_minor;
    size_t count = 0;
    for (size_t i = 0; i < artifact->binaries.count; i++) {
        const Member *member = artifact->binaries.items[i];
        BinaryVersion version;
        unsigned policy = manylinux_lowest(&member->binary, &version);
        if (!artifact_is_native(artifact, &member->binary) || version.version.len == 0 ||
            policy <= oldest->glibc_minor)
            continue;
        count++;
        if (policy > needed) {
            needed = policy;
            worst = member;
            cause = version;
        }
    }
    if (!worst)
        return;

    Finding *f =
        finding_add(artifact->findings, FINDING_MANYLINUX_VERSION, artifact->loc, worst->name,
                    "'%s' needs %s of %s, which " STR_FMT " does not have", worst->name.ptr,
                    cause.version.ptr, cause.library.ptr, STR_ARG(oldest->tag));
    note_symbol(f, &worst->binary, cause.version);
    if (count > 1)
        diag_note(&f->diag, NO_LOC, "Other binaries that are too new for the tag: %zu", count - 1);
    Buf command = {.arena = artifact->arena};
    buf_add(&command, STR("python -m wheel tags --platform-tag "));
    if (needed == MANYLINUX_NONE)
        buf_format(&command, "linux_%s ", worst->binary.machine.ptr);
    else
        buf_format(&command, "manylinux_2_%u_%s ", needed, worst->binary.machine.ptr);
    shell_quote(&command, artifact->path);
    diag_fix(&f->diag,
             "build on a system with glibc 2.%u, or claim only what holds:", oldest->glibc_minor);
    finding_paste(f, NO_LOC, "%s", buf_str(&command).ptr);
}
