/* Why a link has failed. Its inputs are built by now, so their symbols are the evidence. */
#include "base/path.h"
#include "tools/doctor/prebuilt.h"

enum { MOST_SHOWN = 10 };

typedef struct {
    const Prebuilt *file;
    const Compile *compile; /* that made it, if it is an object of this build */
} Input;

typedef VEC(Input) Inputs;

/* As GNU ld, gold, lld and mold name them. */
static StrList undefined_names(Arena *arena, Str output)
{
    static const char *const markers[] = {"undefined reference to ", "undefined symbol: "};
    StrList names = {0};
    StrMap seen = {0};
    for (Str line; str_next(&output, '\n', &line);) {
        for (size_t i = 0; i < ARRAY_LEN(markers); i++) {
            size_t at = str_find(line, str_from(markers[i]));
            if (at == STR_NPOS)
                continue;
            Str name = str_trim(str_skip(line, at + strlen(markers[i])));
            if (str_drop_suffix(&name, STR("'")) && name.len > 0)
                name = str_skip(name, 1);
            if (str_map_add(arena, &seen, name))
                vec_push(arena, &names, name);
        }
    }
    return names;
}

static Inputs read_inputs(Exam *exam, ActionId link)
{
    Inputs inputs = {0};
    Compiles compiles = exam_linked_compiles(exam->arena, exam, link);
    for (size_t i = 0; i < compiles.count; i++) {
        const Compile *compile = compiles.items[i];
        IdSpan outputs =
            plan_set_items(exam->plan, plan_action(exam->plan, compile->action)->outputs);
        for (size_t k = 0; k < outputs.count && compile->is_cxx; k++) {
            Str path = plan_file_path(exam->plan, outputs.items[k]);
            const Prebuilt *object = str_ends_with(path, STR(".d"))
                                         ? NULL
                                         : prebuilt_read(exam, exam_disk_path(exam, path));
            if (object)
                vec_push(exam->arena, &inputs, (Input){object, compile});
        }
    }
    Prebuilts libraries = prebuilts_of_link(exam->arena, exam, link);
    for (size_t i = 0; i < libraries.count; i++)
        vec_push(exam->arena, &inputs, (Input){libraries.items[i]});
    /* Libraries that another rule has made, such as one that runs a foreign build. */
    U32List files = exam_inputs(exam->arena, exam, link);
    for (size_t i = 0; i < files.count; i++) {
        ActionId producer = plan_file(exam->plan, files.items[i])->producer;
        if (!producer || exam_compile(exam, producer) ||
            exam_action_is(exam, producer, "CppArchive"))
            continue;
        const Prebuilt *made =
            prebuilt_read(exam, exam_disk_path(exam, plan_file_path(exam->plan, files.items[i])));
        if (made)
            vec_push(exam->arena, &inputs, (Input){made});
    }
    return inputs;
}

static Str name_of(const Input *input)
{
    return input->compile ? input->compile->source : input->file->shown;
}

static void report_twins(Exam *exam, ActionId link, const Input *user, const BinarySymbol *needed,
                         const Input *owner, const BinarySymbol *defined)
{
    CxxAbi owners = cxx_symbol_abi(defined->name) == CXX_ABI_NEW ? CXX_ABI_NEW : CXX_ABI_OLD;
    CxxAbi users = owners == CXX_ABI_NEW ? CXX_ABI_OLD : CXX_ABI_NEW;
    /* The side to change is one that this build compiles, and of two the one that was given a flag.
     */
    bool changes_owner = owner->compile && (!user->compile || !user->compile->stated_abi);
    const Input *changed = changes_owner ? owner : user, *kept = changes_owner ? user : owner;
    Finding *f = finding_add(
        exam->findings, FINDING_CXX11_ABI_MISMATCH,
        changed->compile ? compile_abi_loc(exam, changed->compile) : exam_owner_loc(exam, link),
        name_of(kept), "the link of " STR_FMT " failed, as it mixes two C++ ABIs",
        STR_ARG(exam_owner_label(exam, link)));
    if (changed->compile)
        compile_abi_note(exam, f, changed->compile);
    diag_note(&f->diag, NO_LOC, "%s needs%s", name_of(user).ptr,
              symbol_line(exam->arena, needed->name).ptr);
    diag_note(&f->diag, NO_LOC, "%s has the %s ABI. It defines%s", name_of(owner).ptr,
              cxx_abi_word(owners), symbol_line(exam->arena, defined->name).ptr);
    if (changed->compile) {
        compile_abi_fix(exam, f, changed->compile, name_of(kept), changes_owner ? users : owners);
        return;
    }
    diag_fix(&f->diag, "no flag helps: rebuild " STR_FMT " with",
             STR_ARG(path_basename(name_of(user))));
    finding_paste(f, NO_LOC, "-D" CXX_ABI_MACRO "=%d", owners == CXX_ABI_NEW);
}

typedef VEC(const Input *) InputRefs;

static bool explain_by_abi(Exam *exam, ActionId link, StrList names)
{
    Arena *arena = exam->arena;
    StrMap missed = {0}, defined = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (cxx_is_mangled(names.items[i]) || str_find_char(names.items[i], '(') != STR_NPOS ||
            str_find_char(names.items[i], ':') != STR_NPOS)
            str_map_add(arena, &missed,
                        cxx_neutral_name(arena, cxx_demangle(arena, names.items[i])));
    }
    Inputs inputs = missed.count ? read_inputs(exam, link) : (Inputs){0};
    BinarySymbols offered = {0}, wanted = {0};
    InputRefs owners = {0}, users = {0};
    for (const Input *input = inputs.items; input && input < inputs.items + inputs.count; input++) {
        for (size_t k = 0; k < input->file->binary.defined.count; k++) {
            str_map_add(arena, &defined, input->file->binary.defined.items[k].name);
            vec_push(arena, &offered, input->file->binary.defined.items[k]);
            vec_push(arena, &owners, input);
        }
    }
    for (const Input *input = inputs.items; input && input < inputs.items + inputs.count; input++) {
        for (size_t k = 0; k < input->file->binary.undefined.count; k++) {
            BinarySymbol symbol = input->file->binary.undefined.items[k];
            if (!cxx_is_mangled(symbol.name) || !str_map_add(arena, &defined, symbol.name) ||
                !str_map_find(&missed, cxx_neutral_name(arena, cxx_demangle(arena, symbol.name))))
                continue;
            vec_push(arena, &wanted, symbol);
            vec_push(arena, &users, input);
        }
    }
    const BinarySymbol *needed, *twin;
    if (!cxx_find_twins(wanted, offered, &needed, &twin))
        return false;
    report_twins(exam, link, users.items[needed - wanted.items], needed,
                 owners.items[twin - offered.items], twin);
    return true;
}

static void show_demangled(Exam *exam, ActionId link, StrList names)
{
    Finding *f = NULL;
    for (size_t i = 0, shown = 0; i < names.count && shown < MOST_SHOWN; i++) {
        Str name = cxx_demangle(exam->arena, names.items[i]);
        if (str_equal(name, names.items[i]))
            continue;
        if (shown++ == 0)
            f = finding_add(exam->findings, FINDING_UNDEFINED_SYMBOLS, exam_owner_loc(exam, link),
                            name, "no input of the link of " STR_FMT " defines these",
                            STR_ARG(exam_owner_label(exam, link)));
        diag_note(&f->diag, NO_LOC, "%s", cxx_brief_name(exam->arena, name).ptr);
    }
    if (f)
        diag_fix(&f->diag, "add the library that has them to the deps of the code that uses them");
}

void doctor_explain_link(const DoctorRequest *request, ActionId action, Str output,
                         Findings *findings)
{
    Arena arena = {0};
    Exam exam = exam_begin(&arena, request, findings);
    StrList names =
        exam_action_is(&exam, action, "CppLink") ? undefined_names(&arena, output) : (StrList){0};
    if (names.count > 0 && !explain_by_abi(&exam, action, names))
        show_demangled(&exam, action, names);
    arena_free(&arena);
}
