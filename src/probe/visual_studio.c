#include "probe/visual_studio.h"

#include "base/path.h"

static const char *const program_folders[] = {"ProgramFiles", "ProgramFiles(x86)"};

static Str below(const Lookout *lookout, Str dir, const char *path)
{
    return path_normalize(lookout->arena, path_join(lookout->arena, dir, str_from(path)));
}

static bool has_dir(const Lookout *lookout, Str dir, const char *path)
{
    return dir.len && lookout_is(lookout, below(lookout, dir, path), OS_KIND_DIR);
}

static void add_dir(const Lookout *lookout, StrList *dirs, Str dir, const char *path)
{
    if (has_dir(lookout, dir, path))
        vec_push(lookout->arena, dirs, below(lookout, dir, path));
}

/* The folder in `parent` that the variable names, or else the newest. It must hold `proof`. */
static bool choose_version(const Lookout *lookout, Str parent, const char *proof,
                           const char *variable, Str *version, Diag *err)
{
    StrList all = lookout_versions(lookout, parent), whole = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (has_dir(lookout, path_join(lookout->arena, parent, all.items[i]), proof))
            vec_push(lookout->arena, &whole, all.items[i]);
    }
    Str wanted = lookout_variable(lookout, variable);
    *version = wanted.len || !whole.count ? wanted : whole.items[0];
    if (!wanted.len || str_list_has(whole, wanted))
        return true;
    diag_set(err, "version-not-installed", NO_LOC, "%s=" STR_FMT ", but '" STR_FMT "' has %s",
             variable, STR_ARG(wanted), STR_ARG(parent),
             whole.count ? str_join(lookout->arena, whole, STR(", ")).ptr : "no version");
    return diag_fix(err, "name one of those, or unset %s for the newest", variable);
}

/* ---- The folder VC ---- */

static bool is_vc(const Lookout *lookout, Str dir)
{
    return has_dir(lookout, dir, "Tools/MSVC") || has_dir(lookout, dir, "lib/amd64");
}

static bool try_vc(const Lookout *lookout, Str dir, const char *found_by, VisualStudio *out)
{
    if (!is_vc(lookout, dir))
        return false;
    out->vc = dir;
    out->found_by = str_from(found_by);
    return true;
}

static bool try_vswhere(const Lookout *lookout, VisualStudio *out)
{
    static const char *const arguments[] = {
        "-latest",
        "-products",
        "*",
        "-requires",
        "Microsoft.VisualStudio.Component.VC.Tools.x86.x64",
        "-property",
        "installationPath",
        "-utf8",
        NULL,
    };
    /* Its answer changes with this folder, where the installer lists what it has installed. */
    lookout_versions(lookout, lookout_path(lookout, "ProgramData",
                                           "Microsoft/VisualStudio/Packages/_Instances"));
    Str vswhere =
        lookout_path(lookout, "ProgramFiles(x86)", "Microsoft Visual Studio/Installer/vswhere.exe");
    Str first, rest;
    str_cut(lookout_ask(lookout, vswhere, arguments), '\n', &first, &rest);
    Str dir = lookout_clean_path(lookout, first);
    return dir.len && try_vc(lookout, below(lookout, dir, "VC"), "vswhere", out);
}

static bool try_prompt_variables(const Lookout *lookout, VisualStudio *out)
{
    static const char *const names[] = {"VS180COMNTOOLS", "VS170COMNTOOLS", "VS160COMNTOOLS",
                                        "VS150COMNTOOLS", "VS140COMNTOOLS"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (try_vc(lookout, lookout_path(lookout, names[i], "../../VC"), names[i], out))
            return true;
    }
    return false;
}

static bool try_usual_folders(const Lookout *lookout, VisualStudio *out)
{
    static const char *const releases[] = {"18", "2022", "2019", "2017"};
    for (size_t i = 0; i < ARRAY_LEN(releases) * ARRAY_LEN(program_folders); i++) {
        Str top = lookout_path(lookout, program_folders[i % ARRAY_LEN(program_folders)],
                               "Microsoft Visual Studio");
        Str release = below(lookout, top, releases[i / ARRAY_LEN(program_folders)]);
        StrList editions = lookout_versions(lookout, release);
        for (size_t j = 0; j < editions.count; j++) {
            Str edition = path_join(lookout->arena, release, editions.items[j]);
            if (try_vc(lookout, below(lookout, edition, "VC"), "its usual folder", out))
                return true;
        }
    }
    return try_vc(lookout,
                  lookout_path(lookout, "ProgramFiles(x86)", "Microsoft Visual Studio 14.0/VC"),
                  "its usual folder", out);
}

static bool fail_no_vc(const char *what, Str dir, Diag *err)
{
    diag_set(err, "no-visual-studio", NO_LOC,
             "%s leads to '" STR_FMT "', which holds no Visual C++ of 2015 or later", what,
             STR_ARG(dir));
    return diag_fix(err, "BAZEL_VC names a folder VC with Tools/MSVC in it, and BAZEL_VS the one "
                         "above; with neither set, Thyme searches");
}

static bool find_vc(const Lookout *lookout, Str given, VisualStudio *out, Diag *err)
{
    const struct {
        const char *by;
        Str dir;
    } named[] = {
        {"the caller", lookout_clean_path(lookout, given)},
        {"BAZEL_VC", lookout_path(lookout, "BAZEL_VC", "")},
        {"BAZEL_VS", lookout_path(lookout, "BAZEL_VS", "VC")},
    };
    for (size_t i = 0; i < ARRAY_LEN(named); i++) {
        if (named[i].dir.len)
            return try_vc(lookout, named[i].dir, named[i].by, out) ||
                   fail_no_vc(named[i].by, named[i].dir, err);
    }
    if (!try_vc(lookout, lookout_path(lookout, "VCINSTALLDIR", ""), "VCINSTALLDIR", out) &&
        !try_vswhere(lookout, out) && !try_prompt_variables(lookout, out))
        try_usual_folders(lookout, out);
    return true;
}

static bool read_tools(const Lookout *lookout, VisualStudio *vs, Diag *err)
{
    static const char *const bins[] = {"bin/Hostx64/x64", "bin/HostX64/x64", "bin/amd64"};
    Str top = vs->vc, sets = below(lookout, top, "Tools/MSVC");
    bool is_2015 = !has_dir(lookout, top, "Tools/MSVC");
    if (!is_2015) {
        if (!choose_version(lookout, sets, "lib/x64", "BAZEL_VC_FULL_VERSION", &vs->version, err))
            return false;
        if (!vs->version.len) {
            diag_set(err, "no-visual-studio", NO_LOC, "'" STR_FMT "' has no tools for x86-64",
                     STR_ARG(sets));
            return diag_fix(err, "add \"Desktop development with C++\" in Visual Studio Installer");
        }
        top = path_join(lookout->arena, sets, vs->version);
    }
    for (size_t i = 0; i < ARRAY_LEN(bins) && !vs->bin_dir.len; i++) {
        Str dir = below(lookout, top, bins[i]);
        if (lookout_is(lookout, below(lookout, dir, "cl.exe"), OS_KIND_FILE))
            vs->bin_dir = dir;
    }
    add_dir(lookout, &vs->path_dirs, vs->bin_dir, "");
    add_dir(lookout, &vs->include_dirs, top, "include");
    add_dir(lookout, &vs->include_dirs, top, "atlmfc/include");
    add_dir(lookout, &vs->include_dirs, vs->vc, "Auxiliary/VS/include");
    add_dir(lookout, &vs->lib_dirs, top, is_2015 ? "lib/amd64" : "lib/x64");
    add_dir(lookout, &vs->lib_dirs, top, is_2015 ? "atlmfc/lib/amd64" : "atlmfc/lib/x64");
    return true;
}

/* ---- The SDK ---- */

/* The value's line is "    KitsRoot10    REG_SZ    D:\Windows Kits\10\". */
static Str sdk_in_registry(const Lookout *lookout)
{
    static const char *const arguments[] = {
        "query",   "HKLM\\SOFTWARE\\Microsoft\\Windows Kits\\Installed Roots",
        "/v",      "KitsRoot10",
        "/reg:32", NULL};
    Str answer =
        lookout_ask(lookout, lookout_path(lookout, "SystemRoot", "System32/reg.exe"), arguments);
    size_t type = str_find(answer, STR("REG_SZ"));
    Str value = {0}, rest;
    if (type != STR_NPOS)
        str_cut(str_skip(answer, type + strlen("REG_SZ")), '\n', &value, &rest);
    return lookout_clean_path(lookout, value);
}

static Str find_sdk(const Lookout *lookout, Str vc)
{
    const Str places[] = {
        lookout_path(lookout, "WindowsSdkDir", ""),
        below(lookout, vc, "../Windows Kits/10"), /* the layout of clang-cl's /winsysroot */
        lookout_path(lookout, "ProgramFiles(x86)", "Windows Kits/10"),
    };
    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        if (has_dir(lookout, places[i], "Include"))
            return places[i];
    }
    Str registered = sdk_in_registry(lookout);
    return has_dir(lookout, registered, "Include") ? registered : STR("");
}

static Str sdk_part(const Lookout *lookout, const VisualStudio *vs, const char *part)
{
    return path_join(lookout->arena, below(lookout, vs->sdk, part), vs->sdk_version);
}

static bool read_sdk(const Lookout *lookout, VisualStudio *vs, Diag *err)
{
    static const char *const headers[] = {"ucrt", "um", "shared", "winrt", "cppwinrt"};
    Str sdk = find_sdk(lookout, vs->vc);

    /* The Universal C Runtime and the driver kit leave versions here that have no windows.h. */
    if (sdk.len && !choose_version(lookout, below(lookout, sdk, "Include"), "um",
                                   "BAZEL_WINSDK_FULL_VERSION", &vs->sdk_version, err))
        return false;
    if (!vs->sdk_version.len)
        return true;
    vs->sdk = sdk;
    for (size_t i = 0; i < ARRAY_LEN(headers); i++)
        add_dir(lookout, &vs->include_dirs, sdk_part(lookout, vs, "Include"), headers[i]);
    add_dir(lookout, &vs->lib_dirs, sdk_part(lookout, vs, "Lib"), "ucrt/x64");
    add_dir(lookout, &vs->lib_dirs, sdk_part(lookout, vs, "Lib"), "um/x64");
    add_dir(lookout, &vs->path_dirs, sdk_part(lookout, vs, "bin"), "x64");
    add_dir(lookout, &vs->path_dirs, sdk, "bin/x64");
    return true;
}

bool visual_studio_find(const Lookout *lookout, Str vc, VisualStudio *out, Diag *err)
{
    *out = (VisualStudio){0};
    return find_vc(lookout, vc, out, err) &&
           (!out->vc.len || (read_tools(lookout, out, err) && read_sdk(lookout, out, err)));
}
