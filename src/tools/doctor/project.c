#include "tools/doctor/project.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/process.h"

json_t *exam_ask_python(Exam *exam, json_t *request, const char *what)
{
    Diag err;
    json_t *answer = helper_ask(&exam->project->helper, request, &err);
    if (answer || os_interrupted())
        return answer;
    Finding *f = finding_add(exam->findings, FINDING_NOT_CHECKED, err.loc, str_from(what),
                             "%s could not be checked: " STR_FMT, what, STR_ARG(err.message));
    f->diag.notes = err.notes;
    f->diag.fix = err.fix;
    return NULL;
}

ProjectFacts *exam_project(Exam *exam)
{
    if (exam->project)
        return exam->project;
    ProjectFacts *project = exam->project = ARENA_NEW(exam->arena, ProjectFacts);
    project->helper = (Helper){exam->layout};
    Str named = options_string(exam->options, FLAG_PYPROJECT);
    Str file = named.len ? path_normalize(exam->arena,
                                          path_join(exam->arena, exam->layout->working_dir, named))
                         : path_join(exam->arena, exam->layout->workspace, STR("pyproject.toml"));
    if (fs_kind(file) != OS_KIND_FILE &&
        fs_kind(path_join(exam->arena, path_dirname(file), STR("requirements.txt"))) !=
            OS_KIND_FILE)
        return project;
    json_t *answer = exam_ask_python(
        exam, json_pack("{ss so}", "step", "requirements", "pyproject", json_text(file)),
        "the project's requirements");
    const json_t *rows = json_object_get(answer, "requirements"), *row;
    for (size_t i = 0; (row = json_array_get(rows, i)); i++) {
        Loc loc = {sym_intern(answer_text(row, "file")),
                   (uint32_t)json_integer_value(json_object_get(row, "line"))};
        vec_push(exam->arena, &project->requirements,
                 requirement_parse(exam->arena, answer_text(row, "text"), loc));
    }
    json_decref(answer);
    return project;
}
