/* Whether pip can install the project's requirements on the platform that --platforms names. pip is
 * asked, so the user's index, wheel folders and credentials apply. */
#include "probe/python.h"
#include "tools/doctor/project.h"

/* "3.11", or empty for the version of the Python that asks. */
static Str python_version(Exam *exam)
{
    Str request = options_string(exam->options, FLAG_PYTHON);
    if (python_is_version(request))
        return release_text(exam->arena, release_first(release_parse(request), 2));
    PythonFacts python;
    Diag ignored;
    Str path = python_find(exam->arena, request, variables_value(&exam->variables, "PATH"));
    return path.len && python_probe(exam->arena, path, &python, &ignored)
               ? str_format(exam->arena, "%d.%d", python.major, python.minor)
               : STR("");
}

static void report_absent(Exam *exam, const json_t *row, const json_t *answer)
{
    Str platform = answer_text(answer, "platform"), other = answer_text(answer, "other");
    Str version = answer_text(answer, "python");
    const Requirement *own =
        &exam->project->requirements.items[json_integer_value(json_object_get(row, "index"))];
    StrList chain = answer_texts(row, "chain");
    bool is_certain = json_is_true(json_object_get(row, "has_other_wheel"));
    Finding *f = finding_add(exam->findings, FINDING_NO_WHEEL_FOR_TARGET, own->loc,
                             vec_last(&chain), "%s has no wheel for %s and Python %s",
                             vec_last(&chain).ptr, platform.ptr, version.ptr);
    if (chain.count > 1)
        diag_note(&f->diag, NO_LOC, "Required through: %s",
                  str_join(exam->arena, chain, STR(" -> ")).ptr);
    diag_note(&f->diag, NO_LOC, "pip says: %s", answer_text(row, "said").ptr);
    if (!is_certain) {
        f->severity = SEVERITY_WARNING;
        diag_note(
            &f->diag, NO_LOC,
            "It has none for %s either: it may come only as source, or the index be out of reach",
            other.ptr);
        diag_fix(&f->diag,
                 "check that it installs there, or put a wheel in a folder of PIP_FIND_LINKS");
        return;
    }
    diag_note(&f->diag, NO_LOC, "It has one for %s", other.ptr);
    Str marked = answer_text(row, "marked");
    const char *lead = "choose a version that has one, or if the project can do without it there, ";
    /* The marker needs the quotes that the line does not use. */
    if (str_find(finding_source_line(own->loc), str_concat(exam->arena, STR("'"), own->name)) ==
        STR_NPOS)
        marked = str_replace(exam->arena, marked, STR("\""), STR("'"));
    if (!finding_paste_edit(f, lead, own->loc, own->text, marked)) {
        diag_fix(&f->diag, "%srequire", lead);
        finding_paste(f, NO_LOC, "%s", marked.ptr);
    }
}

void doctor_target_wheels(Exam *exam)
{
    if ((!exam_is_cross(exam) && !options_given(exam->options, FLAG_PLATFORMS)) ||
        str_list_has(exam->findings->silences, STR("no-wheel-for-target")))
        return;
    Requirements requirements = exam_project(exam)->requirements;
    if (requirements.count == 0)
        return;
    if (!plan_info(exam->plan)->os) {
        finding_add(exam->findings, FINDING_NOT_CHECKED, options_loc(exam->options, FLAG_PLATFORMS),
                    STR("the wheels of the requirements"),
                    "the wheels of the requirements could not be checked: analysis has not told "
                    "the target's system");
        return;
    }
    json_t *texts = json_array();
    for (size_t i = 0; i < requirements.count; i++)
        json_array_append_new(texts, json_text(requirements.items[i].text));
    report(SEVERITY_PROGRESS, NULL, NO_LOC, "Asking pip for the wheels of the requirements");
    json_t *answer = exam_ask_python(
        exam,
        json_pack("{ss so so so so}", "step", "availability", "requirements", texts, "os",
                  json_text(exam_target_os(exam)), "cpu", json_text(exam_target_cpu(exam)),
                  "python", json_text(python_version(exam))),
        "the wheels of the requirements");
    const json_t *rows = json_object_get(answer, "absent"), *row;
    for (size_t i = 0; (row = json_array_get(rows, i)); i++)
        report_absent(exam, row, answer);
    json_decref(answer);
}
