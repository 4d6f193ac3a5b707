/* Code that registers itself when its library is loaded, such as a TensorFlow op, and that a shared
 * library would lose. The linker takes an object from an archive only if other code calls into it,
 * unless the target has alwayslink. */
#include "base/path.h"
#include "tools/doctor/sources.h"

#include <ctype.h>

static bool has(Str text, const char *part)
{
    return str_find(text, str_from(part)) != STR_NPOS;
}

static bool is_macro(Str name)
{
    for (size_t i = 0; i < name.len; i++) {
        if (islower((unsigned char)name.ptr[i]))
            return false;
    }
    return true;
}

/* The name before the first `(` of a line that starts at the margin, or empty. */
static Str top_level_call(Str line)
{
    Str head, rest, name = {0};
    if (line.len == 0 || !(isalpha((unsigned char)line.ptr[0]) || line.ptr[0] == '_') ||
        !str_cut(line, '(', &head, &rest) || has(head, "="))
        return STR("");
    for (Str next; source_next_name(&head, &next);)
        name = next;
    return name;
}

static bool registers(Str line, Str name)
{
    if (name.ptr == line.ptr && is_macro(name))
        return (has(name, "REGISTER") && !has(name, "TYPED_TEST")) ||
               str_starts_with(name, STR("TORCH_LIBRARY")) || str_is(name, "PYBIND11_MODULE") ||
               str_is(name, "NB_MODULE");
    return has(line, "__attribute__((constructor") && line.ptr[0] != '#';
}

/* A function that a header declares may be what other code calls. Gives the first registration of
 * a source that defines none. */
static const char *lone_registration(Exam *exam, const Compile *compile, const Source *source)
{
    const char *first = NULL;
    StrList functions = {0};
    for (Str rest = source->code, line; str_next(&rest, '\n', &line);) {
        Str name = top_level_call(line);
        if (line.len > 0 && registers(line, name))
            first = first ? first : line.ptr;
        else if (name.len > 0 && !is_macro(name) && !str_starts_with(line, STR("static ")))
            vec_push(exam->arena, &functions, name);
    }
    Included included = first ? source_included(exam, compile) : (Included){0};
    Str stem, rest;
    str_cut(path_basename(compile->source), '.', &stem, &rest);
    for (size_t i = 1; i < included.files.count; i++) {
        Str header = included.files.items[i]->path, header_stem;
        str_cut(path_basename(header), '.', &header_stem, &rest);
        bool is_near = str_equal(path_dirname(header), path_dirname(source->path));
        for (size_t k = 0; k < functions.count && (is_near || str_equal(stem, header_stem)); k++) {
            if (str_map_find(&included.files.items[i]->name_set, functions.items[k]))
                return NULL;
        }
    }
    return first;
}

static void offer_alwayslink(Finding *f, Loc at)
{
    Str line = finding_source_line(at);
    Str with = str_ends_with(str_trim(line), STR("cc_library("))
                   ? STR("cc_library(\n    alwayslink = True,")
                   : STR("cc_library(alwayslink = True, ");
    at.column = 1;
    if (!has(line, "alwayslink") && finding_paste_edit(f, "", at, STR("cc_library("), with))
        return;
    diag_fix(&f->diag, "give that target");
    finding_paste(f, NO_LOC, "alwayslink = True,");
}

static void check_compile(Exam *exam, ActionId link, const Compile *compile, IntMap *reported)
{
    TargetId owner = plan_action(exam->plan, compile->action)->owner;
    if (int_map_find(reported, owner) ||
        !source_may_have(exam, compile->source, "REGISTER TORCH_LIBRARY _MODULE( ((constructor"))
        return;
    const Source *source = source_of(exam, compile->source);
    const char *at = source ? lone_registration(exam, compile, source) : NULL;
    if (!at)
        return;
    int_map_add(exam->arena, reported, owner);
    Str label = exam_owner_label(exam, compile->action);
    Loc loc = exam_owner_loc(exam, compile->action);
    Finding *f = finding_add(exam->findings, FINDING_REGISTRATION_LOST, loc, label,
                             STR_FMT " would lose the code of " STR_FMT " that registers itself",
                             STR_ARG(exam_owner_label(exam, link)), STR_ARG(label));
    diag_note(&f->diag, source_place(source, at),
              "this runs at load, and no header offers a call into its file");
    diag_note(&f->diag, NO_LOC,
              "The target has no alwayslink, so the linker leaves that object out");
    offer_alwayslink(f, loc);
}

/* The objects and archives that the linker may pass over. Empty unless it makes a shared library.
 */
static StrMap optional_inputs(Arena *arena, StrList argv)
{
    StrMap optional = {0};
    bool is_shared = false, is_whole = false, in_library = false;
    StrMap wholes = {0};
    for (size_t i = 0; i < argv.count; i++) {
        Str word = argv.items[i];
        is_shared |= str_is(word, "-shared") || str_is(word, "/DLL");
        if (str_drop_prefix(&word, STR("/WHOLEARCHIVE:")))
            str_map_add(arena, &wholes, word);
        if (has(word, "whole-archive"))
            is_whole = !has(word, "no-whole-archive");
        else if (has(word, "-start-lib") || has(word, "-end-lib"))
            in_library = has(word, "-start-lib");
        else if (!is_whole && !str_map_find(&wholes, word) &&
                 (in_library || str_ends_with(word, STR(".a")) || str_ends_with(word, STR(".lib"))))
            str_map_add(arena, &optional, word);
    }
    return is_shared ? optional : (StrMap){0};
}

void doctor_registrations(Exam *exam)
{
    IntMap seen = {0}, reported = {0};
    Arena scratch = {0};
    for (size_t i = 0; i < exam->actions.count; i++) {
        ActionId link = exam->actions.items[i];
        if (!exam_action_is(exam, link, "CppLink"))
            continue;
        arena_reset(&scratch);
        StrMap optional = optional_inputs(&scratch, exam_command(&scratch, exam, link));
        U32List inputs = optional.count ? exam_inputs(&scratch, exam, link) : (U32List){0};
        for (size_t k = 0; k < inputs.count; k++) {
            ActionId producer = plan_file(exam->plan, inputs.items[k])->producer;
            if (!producer ||
                !str_map_find(&optional, plan_file_path(exam->plan, inputs.items[k])) ||
                !int_map_add(exam->arena, &seen, producer))
                continue;
            const Compile *own = exam_compile(exam, producer);
            Compiles compiles =
                own ? (Compiles){&own, 1} : exam_linked_compiles(&scratch, exam, producer);
            for (size_t n = 0; n < compiles.count; n++)
                check_compile(exam, link, compiles.items[n], &reported);
        }
    }
    arena_free(&scratch);
}
