/* The files of .dist-info: that they are there, and that WHEEL agrees with the file's name. */
#include "base/path.h"
#include "tools/audit/artifact.h"

/* The values of a header, up to the blank line before the description. */
static StrList header_values(Arena *arena, Str text, const char *lower_name)
{
    StrList values = {0};
    for (Str line, name, value; str_next(&text, '\n', &line) && line.len && !str_is(line, "\r");) {
        if (str_cut(line, ':', &name, &value) &&
            str_is(library_key(arena, BINARY_PE, name), lower_name))
            vec_push(arena, &values, str_trim(value));
    }
    return values;
}

static void demand(Artifact *artifact, Str text, const char *file)
{
    Str folder = artifact->dist_info.len ? artifact->dist_info : STR("NAME-VERSION.dist-info");
    Str name = path_join(artifact->arena, folder, str_from(file));
    if (text.ptr || str_map_find(&artifact->by_name, name))
        return;
    Finding *f = finding_add(artifact->findings, FINDING_WHEEL_METADATA, artifact->loc, name,
                             "the wheel has no %s, so pip will refuse it", name.ptr);
    diag_fix(&f->diag, "make the wheel with a build backend, not with a zip program");
}

static bool is_tag_of_name(const Artifact *artifact, Str tag)
{
    /* Some backends write a set, "cp311-cp311-a.b", where one tag belongs. */
    Str python, abi, platforms, platform, others;
    str_cut(tag, '-', &python, &abi);
    str_cut(abi, '-', &abi, &platforms);
    str_cut(python, '.', &python, &others);
    if (!str_list_has(artifact->python_tags, python) || !str_list_has(artifact->abi_tags, abi))
        return false;
    while (str_next(&platforms, '.', &platform)) {
        for (size_t i = 0; i < artifact->platforms.count; i++) {
            if (str_equal(artifact->platforms.items[i].tag, platform))
                return true;
        }
    }
    return false;
}

static void check_tags(Artifact *artifact)
{
    StrList tags = header_values(artifact->arena, artifact->wheel, "tag");
    for (size_t i = 0; i < tags.count; i++) {
        if (is_tag_of_name(artifact, tags.items[i]))
            return;
    }
    /* Installers go by the name, so the wheel works if the other checks agree with that. */
    Finding *f = finding_add(artifact->findings, FINDING_WHEEL_METADATA, artifact->loc,
                             STR("WHEEL"), "the file's name and its WHEEL have different tags");
    f->severity = SEVERITY_WARNING;
    diag_note(&f->diag, NO_LOC, "WHEEL has: %s",
              tags.count ? str_join(artifact->arena, tags, STR(", ")).ptr : "no tag");
    diag_fix(&f->diag, "do not rename a wheel; `python -m wheel tags` changes both");
}

void audit_metadata(Artifact *artifact)
{
    demand(artifact, artifact->metadata, "METADATA");
    demand(artifact, artifact->wheel, "WHEEL");
    demand(artifact, artifact->record, "RECORD");
    if (artifact->wheel.ptr)
        check_tags(artifact);
    StrList lines = header_values(artifact->arena, artifact->metadata, "requires-dist");
    for (size_t i = 0; i < lines.count; i++) {
        vec_push(artifact->arena, &artifact->requirements,
                 requirement_parse(artifact->arena, lines.items[i], NO_LOC));
    }
}
