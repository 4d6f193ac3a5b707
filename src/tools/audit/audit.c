#include "tools/audit/audit.h"

#include "base/fs.h"
#include "base/path.h"
#include "tools/audit/artifact.h"

static const struct {
    void (*run)(Artifact *artifact);
    enum { WHEELS, WHEELS_AND_LIBRARIES } looks_at;
} checks[] = {
    {audit_metadata, WHEELS},
    {audit_record, WHEELS},
    {audit_platform, WHEELS},
    {audit_extensions, WHEELS_AND_LIBRARIES},
    {audit_needed_libraries, WHEELS_AND_LIBRARIES},
    {audit_run_paths, WHEELS_AND_LIBRARIES},
    {audit_symbol_versions, WHEELS},
    {audit_cxx_abi, WHEELS_AND_LIBRARIES},
    {audit_generated_code, WHEELS},
};

typedef enum { AS_WHEEL, AS_ZIP, AS_LIBRARY } Reading;

static bool read_and_check(Artifact *artifact, Reading reading, Diag *err)
{
    bool goes_on = true;
    if (reading == AS_LIBRARY ? !artifact_read_library(artifact, err)
                              : !artifact_read_zip(artifact, &goes_on, err))
        return false;
    if (!goes_on || reading == AS_ZIP || (reading == AS_WHEEL && !artifact_read_tags(artifact)))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(checks); i++) {
        if (reading == AS_WHEEL || checks[i].looks_at == WHEELS_AND_LIBRARIES)
            checks[i].run(artifact);
    }
    return true;
}

static bool audit(Str path, Reading reading, Findings *findings, Diag *err)
{
    OsStat stat;
    OsError error = fs_stat(path, &stat);
    if (error != OS_OK)
        return fs_fail(err, "read", path, error);
    if (stat.kind != OS_KIND_FILE)
        return diag_usage(err, "not-a-file", NO_LOC, "'" STR_FMT "' is not a file", STR_ARG(path));

    Loc loc = {sym_intern(path)};
    if (stat.size == 0) {
        Finding *f = finding_add(findings, FINDING_ARCHIVE_DAMAGED, loc, path_basename(path),
                                 "the file is empty");
        diag_fix(&f->diag, "make it again, and look for an error or a full disk in that step");
        return true;
    }
    Arena arena = {0};
    Artifact artifact = {&arena, findings, path, loc, .is_wheel = reading == AS_WHEEL};
    bool ok = read_and_check(&artifact, reading, err);
    arena_free(&arena);
    return ok;
}

bool audit_wheel(Str path, Findings *findings, Diag *err)
{
    return audit(path, AS_WHEEL, findings, err);
}

bool audit_file(Str path, Findings *findings, Diag *err)
{
    Str extension = path_extension(path);
    return audit(path,
                 str_is(extension, "whl")   ? AS_WHEEL
                 : str_is(extension, "zip") ? AS_ZIP
                                            : AS_LIBRARY,
                 findings, err);
}
