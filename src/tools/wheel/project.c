#include "tools/wheel/project.h"

#include "base/fs.h"
#include "base/path.h"

json_t *wheel_project_request(const WheelProject *project, const char *step)
{
    return json_pack("{ss so so so}", "step", step, "pyproject", json_text(project->file), "name",
                     json_text(project->name), "version", json_text(project->version));
}

bool wheel_project_read(const Layout *layout, const Options *options, WheelProject *out, Diag *err)
{
    Arena *arena = arena_forever();
    Str named = options_string(options, FLAG_PYPROJECT);
    Str python = options_string(options, FLAG_PYTHON);
    *out = (WheelProject){
        .helper = {layout,
                   path_is_absolute(python) && fs_kind(python) == OS_KIND_FILE ? python : STR("")},
        .file = named.len ? path_normalize(arena, path_join(arena, layout->working_dir, named))
                          : path_join(arena, layout->workspace, STR("pyproject.toml")),
        .name = options_string(options, FLAG_WHEEL_NAME),
        .version = options_string(options, FLAG_WHEEL_VERSION),
    };
    if (named.len && fs_kind(out->file) != OS_KIND_FILE)
        return diag_usage(err, "bad-flag-value", options_loc(options, FLAG_PYPROJECT),
                          "--pyproject names " STR_FMT ", which is no file", STR_ARG(out->file));
    json_t *answer = helper_ask(&out->helper, wheel_project_request(out, "describe"), err);
    if (!answer)
        return false;
    out->module = answer_text(answer, "module");
    out->dependencies = answer_texts(answer, "dependencies");
    out->requires_python = answer_text(answer, "requires_python");
    out->pythons = answer_texts(answer, "pythons");
    out->targets = answer_texts(answer, "targets");
    out->flags = answer_texts(answer, "flags");
    StrList warnings = answer_texts(answer, "warnings");
    for (size_t i = 0; i < warnings.count; i++)
        report(SEVERITY_WARNING, "bad-pyproject", (Loc){sym_intern(out->file)}, "%s",
               warnings.items[i].ptr);
    json_decref(answer);
    return true;
}
