/* The compute capabilities that the build asks for, against those that the toolkit compiles. */
#include "tools/doctor/cuda.h"
#include "tools/doctor/fixes.h"

#define VARIABLE "TF_CUDA_COMPUTE_CAPABILITIES"

/* With the variable unset, TensorFlow's rule takes a list of its own. */
static Variable default_of_rule(Arena *arena, ProjectFile rule)
{
    Variable variable = {STR("the rule's default"), .loc = {sym_intern(rule.path)}};
    for (Str rest = rule.text, line; str_next(&rest, '\n', &line);) {
        variable.loc.line++;
        if (str_drop_prefix(&line, STR("_DEFAULT_CUDA_COMPUTE_CAPABILITIES = [")) &&
            str_cut(line, ']', &line, &rest)) {
            variable.value =
                str_replace(arena, str_replace(arena, line, STR("\""), STR("")), STR(" "), STR(""));
            break;
        }
    }
    return variable;
}

/* Those that work. If none does, the nearest that would, in the spelling of the first. */
static Str working_list(Arena *arena, Capabilities asked, Capabilities supported)
{
    StrList kept = {0};
    for (size_t i = 0; i < asked.count; i++) {
        if (capabilities_have(supported, asked.items[i]))
            vec_push(arena, &kept, asked.items[i].spelling);
    }
    if (kept.count)
        return str_join(arena, kept, STR(","));
    Capability first = asked.items[0], nearest = supported.items[0];
    for (size_t i = 0; i < supported.count; i++) {
        if (!supported.items[i].suffix && supported.items[i].number <= first.number)
            nearest = supported.items[i];
    }
    nearest.with_ptx = first.with_ptx;
    return str_find_char(first.spelling, '.') != STR_NPOS ? capability_dotted(arena, nearest)
                                                          : capability_named(arena, nearest);
}

void doctor_cuda_capabilities(Exam *exam)
{
    if (!exam->cuda || !exam->cuda->has_toolkit)
        return;
    Arena *arena = exam->arena;
    const CudaToolkit *toolkit = &exam->cuda->toolkit;
    const Variable *given = variable_find(&exam->variables, VARIABLE);
    Variable variable = given ? *given : default_of_rule(arena, exam->cuda->project.cuda_rule);
    if (variable.value.len == 0)
        return;
    Capabilities asked, supported;
    Diag err;
    if (!capabilities_parse(arena, variable.value, &asked, &err) ||
        !cuda_capabilities_supported(arena, toolkit, &supported, &err)) {
        diag_locate(&err, variable.loc);
        finding_adopt(exam->findings, SEVERITY_ERROR, &err);
        return;
    }
    StrList refused = {0};
    for (size_t i = 0; i < asked.count; i++) {
        if (!capabilities_have(supported, asked.items[i]))
            vec_push(arena, &refused, asked.items[i].spelling);
    }
    if (refused.count == 0)
        return;
    Str list = str_join(arena, refused, STR(", "));
    Finding *f = finding_add(exam->findings, FINDING_COMPUTE_CAPABILITY_UNSUPPORTED, variable.loc,
                             list, "CUDA %s cannot compile for %s, which " STR_FMT " asks for",
                             release_text(arena, release_first(toolkit->release, 2)).ptr, list.ptr,
                             STR_ARG(variable.name));
    diag_note(&f->diag, NO_LOC, STR_FMT " compiles for %s", STR_ARG(toolkit->nvcc),
              capabilities_summary(arena, supported).ptr);
    fix_set_variable(exam, f, "use another toolkit, or ", VARIABLE,
                     working_list(arena, asked, supported));
}
