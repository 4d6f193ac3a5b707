#include "cc/toolchain/model.h"

#include "base/path.h"

static void set_format(Template *template)
{
    Buf format = {.arena = arena_forever()};
    for (size_t i = 0; i < template->pieces.count; i++) {
        TemplatePiece piece = template->pieces.items[i];
        if (piece.is_variable)
            template->sole_variable = piece.text;
        buf_add(&format, piece.is_variable
                             ? STR("%s")
                             : str_replace(arena_forever(), piece.text, STR("%"), STR("%%")));
    }
    if (template->pieces.count > 1)
        template->format = buf_str(&format);
}

bool template_parse(Str text, Template *out, Diag *err)
{
    Arena *arena = arena_forever();
    *out = (Template){0};
    size_t variable_count = 0;
    for (Str rest = str_copy(arena, text); rest.len;) {
        TemplatePiece piece = {0};
        if (str_drop_prefix(&rest, STR("%%"))) {
            piece.text = STR("%");
        } else if (rest.ptr[0] != '%') {
            piece.text = str_prefix(rest, MIN(str_find_char(rest, '%'), rest.len));
            rest = str_skip(rest, piece.text.len);
        } else if (str_drop_prefix(&rest, STR("%{")) && str_cut(rest, '}', &piece.text, &rest) &&
                   piece.text.len) {
            piece.is_variable = true;
            variable_count++;
        } else {
            diag_set(err, "bad-toolchain-flag", NO_LOC,
                     "the flag '" STR_FMT "' has a '%%' that starts no variable", STR_ARG(text));
            return diag_fix(err, "write %%{name} for a variable, or %%%% for a percent sign");
        }
        vec_push(arena, &out->pieces, piece);
    }
    if (variable_count == 1)
        set_format(out);
    return true;
}

static bool is_part_of(Str name, Str item)
{
    return !name.len || (str_drop_prefix(&name, item) && (!name.len || name.ptr[0] == '.'));
}

static bool body_reads_only(const FlagGroup *group, Str item)
{
    for (size_t i = 0; i < group->flags.count; i++) {
        const Template *flag = &group->flags.items[i];
        for (size_t j = 0; j < flag->pieces.count; j++) {
            if (flag->pieces.items[j].is_variable && !is_part_of(flag->pieces.items[j].text, item))
                return false;
        }
    }
    for (size_t i = 0; i < group->groups.count; i++) {
        const FlagGroup *inner = &group->groups.items[i];
        const Str names[] = {inner->iterate_over, inner->if_available, inner->if_not_available,
                             inner->if_true,      inner->if_false,     inner->if_equal};
        for (size_t j = 0; j < ARRAY_LEN(names); j++) {
            if (!is_part_of(names[j], item))
                return false;
        }
        if (inner->if_equal.len && !str_ends_with(inner->if_equal, STR(".type")))
            return false;
        if (!body_reads_only(inner, item))
            return false;
    }
    return true;
}

bool flag_group_is_self_contained(const FlagGroup *group)
{
    return body_reads_only(group, group->iterate_over);
}

/* Those after ARTIFACT_COUNT name files that Thyme does not make. */
static const struct {
    const char *name, *prefix, *extension;
} categories[] = {
    [ARTIFACT_STATIC_LIBRARY] = {"static_library", "lib", ".a"},
    [ARTIFACT_ALWAYSLINK_LIBRARY] = {"alwayslink_static_library", "lib", ".lo"},
    [ARTIFACT_DYNAMIC_LIBRARY] = {"dynamic_library", "lib", ".so"},
    [ARTIFACT_EXECUTABLE] = {"executable", "", ""},
    [ARTIFACT_PIC_FILE] = {"pic_file", "", ".pic"},
    [ARTIFACT_DEPFILE] = {"included_file_list", "", ".d"},
    [ARTIFACT_OBJECT] = {"object_file", "", ".o"},
    [ARTIFACT_HEADER] = {"generated_header", "", ".h"},
    [ARTIFACT_PARSED_HEADER] = {"processed_header", "", ".processed"},
    [ARTIFACT_INTERFACE_LIBRARY] = {"interface_library", "lib", ".ifso"},
    {"pic_object_file"},
    {"serialized_diagnostics_file"},
    {"cpp_module"},
    {"generated_assembly"},
    {"preprocessed_c_source"},
    {"preprocessed_cpp_source"},
    {"coverage_data_file"},
    {"clif_output_proto"},
};

void cc_config_init(CcConfig *config)
{
    for (size_t i = 0; i < ARTIFACT_COUNT; i++) {
        config->patterns[i] =
            (NamePattern){str_from(categories[i].prefix), str_from(categories[i].extension)};
    }
}

bool cc_config_set_pattern(CcConfig *config, Str category, NamePattern pattern, Diag *err)
{
    Str names[ARRAY_LEN(categories)];
    for (size_t i = 0; i < ARRAY_LEN(categories); i++) {
        names[i] = str_from(categories[i].name);
        if (!str_equal(category, names[i]))
            continue;
        if (i < ARTIFACT_COUNT)
            config->patterns[i] = pattern;
        return true;
    }
    diag_set(err, "bad-toolchain", NO_LOC, "there is no artifact category '" STR_FMT "'",
             STR_ARG(category));
    return diag_suggest_nearest(err, category, (StrList){names, ARRAY_LEN(names), 0});
}

size_t cc_config_find(const CcConfig *config, Str name)
{
    const MapValue *found = str_map_find(&config->index_by_name, name);
    return found ? (size_t)found->number : NO_SELECTABLE;
}

static bool check_defined(const CcConfig *config, const Selectable *user, StrList names, Diag *err)
{
    for (size_t i = 0; i < names.count; i++) {
        if (cc_config_find(config, names.items[i]) != NO_SELECTABLE)
            continue;
        StrList known = {0};
        for (size_t j = 0; j < config->selectables.count; j++)
            vec_push(arena_forever(), &known, config->selectables.items[j].name);
        diag_set(err, "bad-toolchain", NO_LOC,
                 "'" STR_FMT "' refers to the feature '" STR_FMT "', which is not defined",
                 STR_ARG(user->name), STR_ARG(names.items[i]));
        return diag_suggest_nearest(err, names.items[i], known);
    }
    return true;
}

static void mark_unfiltered(CcConfig *config)
{
    size_t index = cc_config_find(config, STR("unfiltered_compile_flags"));
    Selectable *feature = index == NO_SELECTABLE ? NULL : &config->selectables.items[index];
    for (size_t i = 0; feature && i < feature->flag_sets.count; i++) {
        for (size_t j = 0; j < feature->flag_sets.items[i].groups.count; j++)
            feature->flag_sets.items[i].groups.items[j].is_unfiltered = true;
    }
}

bool cc_config_finish(CcConfig *config, Diag *err)
{
    for (size_t i = 0; i < config->selectables.count; i++) {
        Str name = config->selectables.items[i].name;
        bool added;
        str_map_put(arena_forever(), &config->index_by_name, name, &added)->number = i;
        if (!added)
            return diag_set(err, "bad-toolchain", NO_LOC,
                            "the feature or action config '" STR_FMT "' is defined twice",
                            STR_ARG(name));
    }
    for (size_t i = 0; i < config->selectables.count; i++) {
        const Selectable *selectable = &config->selectables.items[i];
        if (!check_defined(config, selectable, selectable->implies, err))
            return false;
        for (size_t j = 0; j < selectable->requires.count; j++) {
            if (!check_defined(config, selectable, selectable->requires.items[j].features, err))
                return false;
        }
    }
    mark_unfiltered(config);
    return true;
}

Str cc_artifact_name(Arena *arena, const CcConfig *config, ArtifactCategory category, Str name)
{
    Str base = path_basename(name);
    Buf out = {.arena = arena};
    buf_add(&out, str_prefix(name, name.len - base.len));
    buf_add(&out, config->patterns[category].prefix);
    buf_add(&out, base);
    buf_add(&out, config->patterns[category].extension);
    return buf_str(&out);
}
