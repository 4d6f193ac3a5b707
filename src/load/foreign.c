/* Rules and globals of Bazel that Thyme does not implement. They are here so that files which
 * mention them load; whatever would run one is refused by its name. They are defined first, so an
 * implementation that another folder adds takes their place. */
#include "load/loader.h"

#define FILES(name)                             \
    {                                           \
        name, ATTR_LABEL_LIST, ATTR_ALLOW_FILES \
    }

/* Known so that the files which they name are targets, as in Bazel. */
static const AttrDef file_attrs[] = {
    FILES("srcs"),           FILES("hdrs"),
    FILES("deps"),           FILES("data"),
    FILES("jars"),           FILES("assets"),
    FILES("resources"),      FILES("resource_files"),
    FILES("proguard_specs"), {"manifest", ATTR_LABEL, ATTR_ALLOW_FILES},
};

#define RULE_WITH(name, flags, outputs)                               \
    {                                                                 \
        name, file_attrs, ARRAY_LEN(file_attrs), flags, NULL, outputs \
    }
#define RULE(name) RULE_WITH(name, 0, NULL)
#define JAVA_BINARY_OUTPUTS "%{name}.jar %{name}-src.jar %{name}_deploy.jar %{name}_deploy-src.jar"
#define JAVA_LIBRARY_OUTPUTS "%{dirname}lib%{basename}.jar %{dirname}lib%{basename}-src.jar"
#define ANDROID_RESOURCE_OUTPUTS \
    " manifest?%{name}.srcjar manifest?%{name}_resources.jar manifest?%{name}_symbols/R.txt"

static const RuleDef rules[] = {
    RULE("aar_import"),
    RULE("action_listener"),
    RULE_WITH("android_binary", 0, "%{name}.apk %{name}_unsigned.apk %{name}_deploy.jar"),
    RULE("android_device"),
    RULE("android_device_script_fixture"),
    RULE("android_host_service_fixture"),
    RULE_WITH("android_instrumentation_test", RULE_TEST, NULL),
    RULE_WITH("android_library", 0, "%{name}.aar " JAVA_LIBRARY_OUTPUTS ANDROID_RESOURCE_OUTPUTS),
    RULE_WITH("android_local_test", RULE_TEST, NULL),
    RULE("android_sdk"),
    RULE("android_tools_defaults_jar"),
    RULE("apple_binary"),
    RULE("apple_cc_toolchain"),
    RULE("apple_static_library"),
    RULE("available_xcodes"),
    RULE("cc_libc_top_alias"),
    RULE("cc_static_library"),
    RULE("config_feature_flag"),
    RULE_WITH("environment", RULE_MANUAL, NULL),
    RULE_WITH("environment_group", RULE_MANUAL, NULL),
    RULE("extra_action"),
    RULE("fdo_prefetch_hints"),
    RULE("fdo_profile"),
    RULE("genquery"),
    RULE("j2objc_library"),
    RULE_WITH("java_binary", RULE_EXECUTABLE, JAVA_BINARY_OUTPUTS),
    RULE("java_import"),
    RULE_WITH("java_library", 0, JAVA_LIBRARY_OUTPUTS),
    RULE("java_lite_proto_library"),
    RULE("java_package_configuration"),
    RULE_WITH("java_plugin", 0, JAVA_LIBRARY_OUTPUTS),
    RULE("java_plugins_flag_alias"),
    RULE("java_proto_library"),
    RULE("java_runtime"),
    RULE("java_runtime_alias"),
    RULE("java_runtime_suite"),
    RULE_WITH("java_test", RULE_TEST, JAVA_BINARY_OUTPUTS),
    RULE("java_toolchain"),
    RULE("memprof_profile"),
    RULE("objc_bundle"),
    RULE("objc_bundle_library"),
    RULE("objc_framework"),
    RULE("objc_import"),
    RULE_WITH("objc_library", 0, "FULLY_LINKED_ARCHIVE:%{name}_fully_linked.a"),
    RULE("objc_proto_library"),
    RULE("propeller_optimize"),
    RULE_WITH("py_binary", RULE_EXECUTABLE, NULL),
    RULE("py_library"),
    RULE("py_runtime"),
    RULE_WITH("py_test", RULE_TEST, NULL),
    RULE("xcode_config"),
    RULE("xcode_config_alias"),
    RULE("xcode_version"),
};

static const Provider providers[] = {
    BUILTIN_PROVIDER("Actions", NULL),
    BUILTIN_PROVIDER("AnalysisFailureInfo", NULL),
    BUILTIN_PROVIDER("AnalysisTestResultInfo", NULL),
    BUILTIN_PROVIDER("AndroidAssetsInfo", NULL),
    BUILTIN_PROVIDER("AndroidIdeInfo", NULL),
    BUILTIN_PROVIDER("AndroidManifestInfo", NULL),
    BUILTIN_PROVIDER("AndroidNativeLibsInfo", NULL),
    BUILTIN_PROVIDER("AndroidResourcesInfo", NULL),
    BUILTIN_PROVIDER("AndroidSdkInfo", NULL),
    BUILTIN_PROVIDER("ApkInfo", NULL),
    BUILTIN_PROVIDER("DebugPackageInfo", NULL),
    BUILTIN_PROVIDER("InstrumentedFilesInfo", NULL),
    BUILTIN_PROVIDER("JavaInfo", NULL),
    BUILTIN_PROVIDER("JavaPluginInfo", NULL),
    BUILTIN_PROVIDER("PackageSpecificationInfo", NULL),
    BUILTIN_PROVIDER("ProguardSpecProvider", NULL),
    BUILTIN_PROVIDER("PyCcLinkParamsProvider", NULL),
    BUILTIN_PROVIDER("PyInfo", NULL),
    BUILTIN_PROVIDER("PyRuntimeInfo", NULL),
};

/* Each list of members has spaces between its names. */
typedef struct {
    const char *name;
    const char *providers, *functions;
    const char *strings; /* whose value is their name */
} Namespace;

static const Namespace platform_type = {"platform_type",
                                        .strings = "catalyst ios macos tvos visionos watchos"};
static const Namespace platform = {
    "platform", .strings = "catalyst ios_device ios_simulator macos tvos_device tvos_simulator "
                           "visionos_device visionos_simulator watchos_device watchos_simulator"};

static const Namespace apple_common = {
    "apple_common",
    "AppleDebugOutputs AppleDylibBinary AppleDynamicFramework AppleExecutableBinary "
    "AppleLoadableBundleBinary AppleStaticLibrary Objc XcodeProperties XcodeVersionConfig",
    "apple_host_system_env apple_toolchain dotted_version link_multi_arch_binary "
    "link_multi_arch_static_library multi_arch_split new_dynamic_framework_provider "
    "new_executable_binary_provider new_objc_provider target_apple_env",
};

static const Namespace java_common = {
    "java_common",
    "BootClassPathInfo JavaRuntimeClasspathInfo JavaRuntimeInfo JavaToolchainInfo",
    "compile default_javac_opts default_javac_opts_depset internal_DO_NOT_USE make_non_strict "
    "merge pack_sources run_ijar stamp_jar",
};

static const Namespace android_common = {
    "android_common",
    NULL,
    "android_platforms_transition create_device_broker_info create_dex_merger_actions "
    "enable_implicit_sourceless_deps_exports_compatibility multi_cpu_configuration "
    "resource_source_directory",
};

typedef struct {
    Object header;
    Str name;
} Function;

static bool call(Eval *ev, Value self, UNUSED const CallArgs *args, UNUSED Value *result)
{
    return diag_set(eval_diag(ev), "not-supported", NO_LOC, "Thyme does not support " STR_FMT,
                    STR_ARG(((const Function *)value_to_object(self))->name));
}

static const Type function_type = {.name = "builtin_function_or_method", .call = call};

bool foreign_is_function(Value value)
{
    return value_as(value, &function_type) != NULL;
}

static Value function_new(Str name)
{
    Function *function = heap_new(heap_frozen(), &function_type, sizeof *function);
    function->name = name;
    return value_object(function);
}

static Value refusing_aspect(Str name)
{
    Aspect *aspect = aspect_new();
    aspect->name = sym_intern(name);
    aspect->file = LABEL("@@bazel_tools//tools:BUILD");
    aspect->implementation = function_new(name);
    vec_push(arena_forever(), &aspect->exec_groups, (ExecGroup){0});
    return value_object(aspect);
}

typedef struct {
    VEC(Sym) names;
    ValueList values;
} Members;

static void add_member(Members *members, Str name, Value value)
{
    vec_push(NULL, &members->names, sym_intern(name));
    vec_push(NULL, &members->values, value);
}

/* A struct of the namespace's members and of `more`. */
static Value make_namespace(const Namespace *space, Members more)
{
    Arena *arena = arena_forever();
    for (Str rest = str_from(space->providers), name; str_next(&rest, ' ', &name);) {
        Provider *provider = heap_new(heap_frozen(), &provider_type, sizeof *provider);
        provider->name = str_cstr(arena, name);
        add_member(&more, name, value_object(provider));
    }
    for (Str rest = str_from(space->functions), name; str_next(&rest, ' ', &name);)
        add_member(&more, name,
                   function_new(str_format(arena, "%s." STR_FMT, space->name, STR_ARG(name))));
    for (Str rest = str_from(space->strings), name; str_next(&rest, ' ', &name);)
        add_member(&more, name, string_of_sym(sym_intern(name)));

    Value made = struct_new(heap_frozen(), VALUE_UNSET, more.names.items, more.values.items,
                            more.names.count);
    vec_free(&more.names);
    vec_free(&more.values);
    return made;
}

static void add_namespace(Loader *loader, const Namespace *space, Members more)
{
    loader_add_global(loader, space->name, make_namespace(space, more));
}

void foreign_install(Loader *loader)
{
    for (size_t i = 0; i < ARRAY_LEN(rules); i++)
        loader_add_rule(loader, &rules[i]);
    for (size_t i = 0; i < ARRAY_LEN(providers); i++)
        loader_add_global(loader, providers[i].name, value_object(&providers[i]));

    Members apple = {0}, java = {0};
    add_member(&apple, STR("platform"), make_namespace(&platform, (Members){0}));
    add_member(&apple, STR("platform_type"), make_namespace(&platform_type, (Members){0}));
    add_member(&apple, STR("objc_proto_aspect"), refusing_aspect(STR("objc_proto_aspect")));
    add_member(&java, STR("provider"), scope_get(loader->bzl_scope, STR("JavaInfo")));
    add_member(&java, STR("JavaPluginInfo"), scope_get(loader->bzl_scope, STR("JavaPluginInfo")));
    add_namespace(loader, &apple_common, apple);
    add_namespace(loader, &java_common, java);
    add_namespace(loader, &android_common, (Members){0});
}
