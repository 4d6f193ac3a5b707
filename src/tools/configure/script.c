/* The step for what a TensorFlow-like configure script writes without looking at the machine.
 * A line is written only if the workspace's script has it too. The script is read, never run. */
#include "tools/configure/setup.h"

typedef enum { ANYWHERE, ON_WINDOWS } Where;

static const struct {
    const char *line;
    Where where;
    const char *mention; /* if it is not the line itself */
} fixed_lines[] = {
    {"build --define grpc_no_ares=true"},
    {"build --strip=always"},
    {"build --spawn_strategy=standalone"},
    {"build --strategy=Genrule=standalone"},
    {"build -c opt"},
    {"build:opt --define with_default_optimizations=true"},
    {"build:v2 --define=tf_api_version=2"},
    {"test --flaky_test_attempts=3"},
    {"test --test_size_filters=small,medium"},
    {"build --config monolithic", ON_WINDOWS},
    {"build --copt=-w --host_copt=-w", ON_WINDOWS},
    {"build --copt=-DWIN32_LEAN_AND_MEAN --host_copt=-DWIN32_LEAN_AND_MEAN", ON_WINDOWS},
    {"build --copt=-DNOGDI --host_copt=-DNOGDI", ON_WINDOWS, "--copt=-DNOGDI"},
    {"build --verbose_failures", ON_WINDOWS},
    {"build --distinct_host_configuration=false", ON_WINDOWS},
};

static const char *const unsupported[][2] = {
    {"TF_NEED_ROCM", "ROCm"},    {"TF_NEED_OPENCL_SYCL", "SYCL"},
    {"TF_NEED_MPI", "MPI"},      {"TF_SET_ANDROID_WORKSPACE", "Android"},
    {"TF_CONFIGURE_IOS", "iOS"}, {"TF_DOWNLOAD_CLANG", "a downloaded Clang"},
};

/* These reach repository rules as they are given. */
static const char *const passed_on[] = {"TF_PYTHON_VERSION", "TF_USE_CCACHE",
                                        "GCC_HOST_COMPILER_PREFIX"};

static void refuse_unsupported(Setup *setup)
{
    for (size_t i = 0; i < ARRAY_LEN(unsupported); i++) {
        const char *name = unsupported[i][0];
        if (!setup_switch(setup, name, false))
            continue;
        Finding *finding =
            finding_add(setup->findings, FINDING_CONFIGURE_UNSUPPORTED, NO_LOC, str_from(name),
                        "%s is set, but Thyme cannot configure %s", name, unsupported[i][1]);
        diag_fix(&finding->diag, "unset it, or run the project's own configure script");
    }
}

/* Takes the arguments of a Python call off `rest`, up to its `)`. Strings lose their quotes. */
static StrList take_arguments(Arena *arena, Str *rest)
{
    StrList arguments = {0};
    size_t start = 0;
    char quote = '\0';
    for (size_t at = 0; at < rest->len; at++) {
        char c = rest->ptr[at];
        if (quote ? c == quote : c == '\'' || c == '"')
            quote = quote ? '\0' : c;
        if (quote || (c != ',' && c != ')'))
            continue;
        Str argument = str_trim(str_slice(*rest, start, at));
        if (argument.len >= 2 && (argument.ptr[0] == '\'' || argument.ptr[0] == '"'))
            argument = str_slice(argument, 1, argument.len - 1);
        vec_push(arena, &arguments, str_copy(arena, argument));
        start = at + 1;
        if (c == ')')
            break;
    }
    *rest = str_skip(*rest, start);
    return arguments;
}

static bool is_identifier(Str text)
{
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return text.len && strspn(text.ptr, letters) == text.len;
}

/* Its optional features: set_build_var(environment, VARIABLE, title, DEFINE, default[, CONFIG]).
 * A default that it computes is on for Linux, and it turns all of them off on Windows. */
static void write_features(Setup *setup)
{
    enum { VARIABLE = 1, DEFINE = 3, DEFAULT, CONFIG };
    ProjectFile script = setup->project.script;
    Str marker = STR("  set_build_var("), rest = script.text;
    for (size_t at; (at = str_find(rest, marker)) != STR_NPOS;) {
        rest = str_skip(rest, at + marker.len);
        StrList call = take_arguments(setup->arena, &rest);
        if (call.count <= DEFAULT || !is_identifier(call.items[DEFINE]))
            continue;
        const char *define = call.items[DEFINE].ptr;
        bool has_config = call.count > CONFIG && is_identifier(call.items[CONFIG]);
        bool usual = !str_is(call.items[DEFAULT], "False") && !setup_on_windows();
        bool is_on = setup_switch(setup, call.items[VARIABLE].ptr, usual);
        bool by_config = has_config && project_mentions(script, "build --config=%s");
        if (has_config && (by_config || !is_on))
            setup_line(setup, "build:%s --define %s=true", call.items[CONFIG].ptr, define);
        if (is_on && by_config)
            setup_line(setup, "build --config=%s", call.items[CONFIG].ptr);
        else if (is_on)
            setup_line(setup, "build --define %s=true", define);
    }
    if (project_mentions(script, "with_xla_support=%s") &&
        variable_find(setup->variables, "TF_ENABLE_XLA"))
        setup_line(setup, "build --define=with_xla_support=%s",
                   setup_switch(setup, "TF_ENABLE_XLA", true) ? "true" : "false");
}

static void write_system_libraries(Setup *setup)
{
    Arena *arena = setup->arena;
    if (!project_mentions(setup->project.script, "TF_SYSTEM_LIBS"))
        return;
    StrList names = {0};
    Str given = variables_value(setup->variables, "TF_SYSTEM_LIBS");
    for (Str rest = str_replace(arena, given, STR(" "), STR(",")), name;
         str_next(&rest, ',', &name);) {
        if (str_trim(name).len)
            vec_push(arena, &names, str_trim(name));
    }
    str_list_sort(&names);
    if (names.count)
        setup_variable(setup, "TF_SYSTEM_LIBS", str_join(arena, names, STR(",")));

    static const char *const folders[] = {"PREFIX", "LIBDIR", "INCLUDEDIR"};
    for (size_t i = 0; i < ARRAY_LEN(folders); i++) {
        const Variable *folder = variable_find(setup->variables, folders[i]);
        if (folder)
            setup_flag(setup, "build", "define", variable_text(arena, folder));
    }
}

static Str mentioned_tags(Setup *setup, const char *tags)
{
    StrList kept = {0};
    for (Str rest = str_from(tags), tag; str_next(&rest, ' ', &tag);) {
        if (tag.len && project_mentions(setup->project.script, str_cstr(setup->arena, tag)))
            vec_push(setup->arena, &kept, tag);
    }
    return str_join(setup->arena, kept, STR(","));
}

/* TensorFlow 1.15's script writes each filter twice, and so loses the first. Here they are one. */
static void write_test_filters(Setup *setup)
{
    ProjectFile script = setup->project.script;
    if (!project_mentions(script, "-benchmark-test"))
        return;
    const char *system = !setup_on_windows() ? ""
                         : setup->uses_cuda  ? "-no_windows -windows_excluded -no_windows_gpu"
                                             : "-no_windows -windows_excluded";
    Str wanted = str_format(setup->arena, "-benchmark-test -no_oss -oss_excluded %s %s", system,
                            setup->uses_cuda ? "-no_gpu" : "-gpu");
    const char *tags = mentioned_tags(setup, wanted.ptr).ptr;
    static const char *const sections[][2] = {
        {"test", ""}, {"test:v1", ""}, {"test:v2", ",-v1only"}};
    for (size_t i = 0; i < ARRAY_LEN(sections); i++) {
        const char *section = sections[i][0], *more = sections[i][1];
        if (!project_mentions(script,
                              str_format(setup->arena, "%s --test_tag_filters", section).ptr))
            continue;
        setup_line(setup, "%s --test_tag_filters=%s,-oss_serial%s", section, tags, more);
        setup_line(setup, "%s --build_tag_filters=%s%s", section, tags, more);
    }
    if (setup->uses_cuda && !setup_on_windows())
        setup_line(setup, "test --test_env=LD_LIBRARY_PATH");
}

void configure_script_options(Setup *setup)
{
    ProjectFile script = setup->project.script;
    refuse_unsupported(setup);
    write_features(setup);
    write_system_libraries(setup);
    for (size_t i = 0; i < ARRAY_LEN(passed_on); i++) {
        if (variable_find(setup->variables, passed_on[i]))
            setup_variable(setup, passed_on[i], variables_value(setup->variables, passed_on[i]));
    }
    for (size_t i = 0; i < ARRAY_LEN(fixed_lines); i++) {
        const char *line = fixed_lines[i].line, *mention = fixed_lines[i].mention;
        if ((fixed_lines[i].where == ANYWHERE || setup_on_windows()) &&
            project_mentions(script, mention ? mention : line))
            setup_line(setup, "%s", line);
    }
    if (setup_on_windows() && project_mentions(script, "override_eigen_strong_inline") &&
        setup_switch(setup, "TF_OVERRIDE_EIGEN_STRONG_INLINE", true))
        setup_line(setup, "build --define=override_eigen_strong_inline=true");
    write_test_filters(setup);
}
