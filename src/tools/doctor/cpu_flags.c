/* -m flags of the options that let the compiler use instructions which this processor lacks. Those
 * of a BUILD file are left alone: such code mostly tests the processor before it runs. */
#include "probe/cpu.h"
#include "tools/doctor/fixes.h"

/* That of the plan's first compile of that kind. Empty if there is none, or it is not like GCC. */
static Str compiler_for(Exam *exam, bool is_for_tool)
{
    for (size_t i = 0; i < exam->actions.count; i++) {
        const Compile *compile = exam_compile(exam, exam->actions.items[i]);
        if (compile && compile->is_for_tool == is_for_tool && !compile->is_for_gpu)
            return compile->is_msvc_style ? STR("") : exam_program(exam, compile->compiler);
    }
    Str named = variables_value(&exam->variables, "CC");
    return exam->analysis_faults ? exam_program(exam, named.len ? named : STR("gcc")) : STR("");
}

static StrList lacking(Exam *exam, Str compiler, StrList flags, StrList here)
{
    StrList used, absent = {0};
    Diag ignored;
    if (!cpu_features_of_flags(exam->arena, compiler, flags, &used, &ignored))
        return absent;
    for (size_t i = 0; i < used.count; i++) {
        if (!str_list_has(here, used.items[i]))
            vec_push(exam->arena, &absent, used.items[i]);
    }
    return absent;
}

static void check(Exam *exam, const FlagId *lists, bool is_for_tool)
{
    StrList flags = {0}, here;
    for (const FlagId *list = lists; *list != FLAG_COUNT; list++) {
        StrList words = options_list(exam->options, *list);
        for (size_t i = 0; i < words.count; i++) {
            if (str_starts_with(words.items[i], STR("-m")) && !str_is(words.items[i], "-mllvm"))
                vec_push(exam->arena, &flags, words.items[i]);
        }
    }
    Diag ignored;
    Str compiler = flags.count ? compiler_for(exam, is_for_tool) : STR("");
    /* All together first, since a later flag may take back an earlier one. */
    if (!compiler.len || !cpu_features_here(exam->arena, compiler, &here, &ignored) ||
        lacking(exam, compiler, flags, here).count == 0)
        return;
    for (size_t i = 0; i < flags.count; i++) {
        Str flag = flags.items[i];
        StrList absent = lacking(exam, compiler, (StrList){&flag, 1}, here);
        if (absent.count == 0)
            continue;
        const OptionUse *use = exam_find_use(exam, lists, flag);
        Finding *f = finding_add(exam->findings, FINDING_CPU_LACKS_FEATURE, use->loc, flag,
                                 STR_FMT " uses %s, which this processor lacks", STR_ARG(flag),
                                 str_join(exam->arena, absent, STR(", ")).ptr);
        diag_note(&f->diag, NO_LOC, "%s may die here with 'Illegal instruction'",
                  is_for_tool ? "The build's own tools" : "Tests and programs");
        if (!is_for_tool)
            f->severity = SEVERITY_WARNING;
        fix_change_use(f, is_for_tool ? "" : "unless the result is to run elsewhere, ", use,
                       STR(""));
    }
}

void doctor_cpu_flags(Exam *exam)
{
    if (!exam_is_cross(exam))
        check(exam, (FlagId[]){FLAG_COPT, FLAG_CXXOPT, FLAG_CONLYOPT, FLAG_COUNT}, false);
    check(exam, (FlagId[]){FLAG_HOST_COPT, FLAG_HOST_CXXOPT, FLAG_HOST_CONLYOPT, FLAG_COUNT}, true);
}
