/* The format and the machine of each shared library, against the platform tag. Programs are left
 * alone: many wheels carry launchers for other systems. */
#include "tools/audit/artifact.h"

static bool is_for_a_cpu(const Member *member)
{
    return member->binary.kind == BINARY_SHARED && !str_is(member->binary.machine, "cuda") &&
           !str_is(member->binary.machine, "amdgpu");
}

static Str describe(Arena *arena, BinaryFormat format, Str machine)
{
    const char *system = format == BINARY_PE ? "Windows" : format == BINARY_ELF ? "Linux" : "macOS";
    return str_format(arena, "%s%s" STR_FMT " (%s)", system, machine.len ? " on " : "",
                      STR_ARG(machine), binary_format_name(format));
}

/* A wheel with libraries for several systems may well choose among them. */
static void check_any(Artifact *artifact)
{
    const Member *first = NULL;
    BinaryFormat format = BINARY_UNKNOWN;
    for (size_t i = 0; i < artifact->binaries.count; i++) {
        const Member *member = artifact->binaries.items[i];
        if (!is_for_a_cpu(member))
            continue;
        if (format && format != member->binary.format)
            return;
        format = member->binary.format;
        if (!first && artifact_is_extension(artifact, member))
            first = member;
    }
    if (!first)
        return;
    Finding *f = finding_add(
        artifact->findings, FINDING_WRONG_PLATFORM, artifact->loc, first->name,
        "the wheel is tagged for any platform, but '%s' is only for %s", first->name.ptr,
        describe(artifact->arena, first->binary.format, first->binary.machine).ptr);
    diag_fix(&f->diag, "give the wheel a platform tag, as `thyme wheel` does");
}

void audit_platform(Artifact *artifact)
{
    const WheelPlatform *platform = &artifact->platforms.items[0];
    if (str_is(platform->tag, "any")) {
        check_any(artifact);
        return;
    }
    if (platform->format == BINARY_UNKNOWN || platform->format == BINARY_MACHO) {
        finding_add(artifact->findings, FINDING_NOT_AUDITED, artifact->loc, platform->tag,
                    "binaries for " STR_FMT " are not looked into: only ELF and PE are",
                    STR_ARG(platform->tag));
        if (platform->format == BINARY_UNKNOWN)
            return;
    }
    bool has_native = false;
    for (size_t i = 0; i < artifact->binaries.count; i++)
        has_native |= artifact_is_native(artifact, &artifact->binaries.items[i]->binary);

    for (size_t i = 0; i < artifact->binaries.count; i++) {
        const Member *member = artifact->binaries.items[i];
        const Binary *binary = &member->binary;
        if (!is_for_a_cpu(member) || artifact_is_native(artifact, binary))
            continue;
        Finding *f = finding_add(artifact->findings, FINDING_WRONG_PLATFORM, artifact->loc,
                                 member->name, "'%s' is built for %s", member->name.ptr,
                                 describe(artifact->arena, binary->format, binary->machine).ptr);
        diag_note(&f->diag, NO_LOC, "The tag " STR_FMT " is for %s", STR_ARG(platform->tag),
                  describe(artifact->arena, platform->format, platform->machine).ptr);
        diag_fix(&f->diag, "build it for that platform, with --platforms, or leave it out");
        if (has_native && !artifact_is_extension(artifact, member))
            f->severity = SEVERITY_WARNING;
    }
}
