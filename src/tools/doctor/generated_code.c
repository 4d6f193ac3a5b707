/* The NAME_pb2.py files that the build makes or ships, against the runtimes that the project's
 * requirements allow, and that the TensorFlow which it is configured for loads. */
#include "base/fs.h"
#include "base/path.h"
#include "probe/compiler.h"
#include "probe/run.h"
#include "tools/audit/protobuf_runtime.h"
#include "tools/doctor/project.h"

enum { TIMEOUT_S = 60 };

static Release ask_protoc(Arena *arena, Str program)
{
    Str argv[] = {program, STR("--version")};
    ProbeOutput output;
    Diag ignored;
    if (!probe_run(arena, (StrList){argv, ARRAY_LEN(argv)}, TIMEOUT_S, &output, &ignored) ||
        !str_drop_prefix(&output.out, STR("libprotoc ")))
        return (Release){0};
    return release_take(&output.out);
}

/* One that is still to be built has the version of its repository's header. */
static Release read_protoc_source(Exam *exam, FileId protoc)
{
    Str path = plan_file_path(exam->plan, protoc), name, rest, text;
    path = str_skip(path, plan_file(exam->plan, protoc)->root_len);
    Str root = exam->layout->workspace;
    if (str_drop_prefix(&path, STR("external/")) && str_cut(path, '/', &name, &rest))
        root = path_join(exam->arena, exam->layout->external, name);
    Diag ignored;
    int64_t number;
    if (!fs_read(exam->arena,
                 path_join(exam->arena, root, STR("src/google/protobuf/stubs/common.h")), &text,
                 &ignored) ||
        !macro_number(text, "GOOGLE_PROTOBUF_VERSION", &number))
        return (Release){0};
    Release release = {3, {number / 1000000, number / 1000 % 1000, number % 1000}};
    return release.part[0] > 3 ? (Release){2, {release.part[1], release.part[2]}} : release;
}

static bool is_protoc(Str path)
{
    return str_is(path_basename(path), "protoc") || str_is(path_basename(path), "protoc.exe");
}

/* Unknown also for a protoc that has been seen before. */
static Release protoc_of(Exam *exam, ActionId action, StrMap *seen)
{
    U32List inputs = exam_inputs(exam->arena, exam, action);
    for (size_t i = 0; i < inputs.count; i++) {
        Str path = plan_file_path(exam->plan, inputs.items[i]);
        if (!is_protoc(path))
            continue;
        if (!str_map_add(exam->arena, seen, path))
            return (Release){0};
        Str program = exam_origin(exam, inputs.items[i]);
        return program.len ? ask_protoc(exam->arena, program)
                           : read_protoc_source(exam, inputs.items[i]);
    }
    /* A command may also name the machine's own. */
    StrList argv = exam_command(exam->arena, exam, action);
    Str script = str_join(exam->arena, argv, STR(" "));
    for (Str word; str_next(&script, ' ', &word);) {
        word = str_skip(word, str_rfind_char(word, '\n') + 1);
        if (is_protoc(word) && str_map_add(exam->arena, seen, word))
            return ask_protoc(exam->arena, exam_program(exam, word));
    }
    return (Release){0};
}

/* A custom op is built against an installed TensorFlow, and loads only in that one. */
static void add_framework(Exam *exam, Requirements *requirements)
{
    const Variable *variable = variable_find(&exam->variables, "TF_SHARED_LIBRARY_DIR");
    Listing site;
    Diag ignored;
    if (!variable ||
        !fs_list(exam->arena, path_dirname(path_normalize(exam->arena, variable->value)), &site,
                 &ignored))
        return;
    for (size_t i = 0; i < site.count; i++) {
        Str folder = site.items[i].name, name, version;
        if (!str_drop_suffix(&folder, STR(".dist-info")) ||
            !str_cut(folder, '-', &name, &version) || !str_starts_with(name, STR("tensorflow")))
            continue;
        Str text = str_format(exam->arena, STR_FMT "==" STR_FMT, STR_ARG(name), STR_ARG(version));
        vec_push(exam->arena, requirements, requirement_parse(exam->arena, text, variable->loc));
    }
}

void doctor_generated_code(Exam *exam)
{
    VEC(GeneratedCode) codes = {0};
    StrMap seen = {0};
    for (size_t i = 0; i < exam->files.count; i++) {
        Str path = plan_file_path(exam->plan, exam->files.items[i]), text;
        ActionId producer = plan_file(exam->plan, exam->files.items[i])->producer;
        if (!str_ends_with(path, STR("_pb2.py")) ||
            str_find(path, STR("google/protobuf/")) != STR_NPOS ||
            plan_action(exam->plan, producer)->flags & ACTION_FOR_TOOL)
            continue;
        GeneratedCode code = {0};
        Diag ignored;
        Release protoc = producer ? protoc_of(exam, producer, &seen) : (Release){0};
        if (protoc.count) {
            code = generated_code_of_protoc(exam->arena, protoc);
            code.subject = exam_owner_label(exam, producer);
            code.loc = exam_owner_loc(exam, producer);
        } else if (!producer && !str_starts_with(path, STR("external/")) &&
                   fs_read(exam->arena, exam_disk_path(exam, path), &text, &ignored)) {
            code = generated_code_of_text(exam->arena, text);
            code.subject = path;
            code.loc = (Loc){sym_intern(exam_disk_path(exam, path))};
        }
        if (code.generator.len && str_map_add(exam->arena, &seen, code.generator))
            vec_push(exam->arena, &codes, code);
    }
    if (codes.count == 0)
        return;
    Requirements requirements = {0}, own = exam_project(exam)->requirements;
    for (size_t i = 0; i < own.count; i++)
        vec_push(exam->arena, &requirements, own.items[i]);
    add_framework(exam, &requirements);
    for (size_t i = 0; i < codes.count && requirements.count > 0; i++)
        protobuf_check_runtime(&codes.items[i], requirements, exam->findings);
}
