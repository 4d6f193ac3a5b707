#include "tools/audit/protobuf_runtime.h"

/* What TensorFlow's releases require, from each of these on. */
static const struct {
    const char *since, *protobuf;
} tensorflow_bounds[] = {
    {"0", "<3.21"}, /* they state no limit, but their own generated code needs it */
    {"2.5", ">=3.9.2,<3.21"}, {"2.9.1", ">=3.9.2,<3.20"}, {"2.12", ">=3.20.3,<5"},
    {"2.18", ">=3.20.3,<6"},  {"2.20", ">=5.28.0"},
};

/* From 21 on, a release is known by its second number, and Python's has a first of its own. */
enum { FIRST_SHORT_VERSION = 21, FIRST_TO_CHECK_RUNTIME = 27 };

static unsigned python_major(unsigned protoc)
{
    return protoc < 26 ? 4 : protoc < 30 ? 5 : protoc < 34 ? 6 : 7;
}

static bool has(Str text, const char *part)
{
    return str_find(text, str_from(part)) != STR_NPOS;
}

GeneratedCode generated_code_of_protoc(Arena *arena, Release protoc)
{
    unsigned skip = protoc.part[0] < FIRST_SHORT_VERSION ? 1 : 0;
    unsigned number = protoc.part[0] < 3 ? 0 : protoc.part[skip], patch = protoc.part[skip + 1];
    GeneratedCode code = {.generator =
                              str_concat(arena, STR("protoc "), release_text(arena, protoc))};
    if (number >= FIRST_TO_CHECK_RUNTIME)
        code.runtimes.low = (Release){3, {python_major(number), number, patch}};
    else if (number >= 20)
        code.runtimes = range_parse(STR(">=3.20"));
    else if (number < 19)
        code.runtimes = range_parse(STR("<4"));
    return code;
}

GeneratedCode generated_code_of_text(Arena *arena, Str text)
{
    Str header = STR("# Protobuf Python Version: ");
    size_t at = str_find(text, header);
    if (at != STR_NPOS) {
        Str rest = str_skip(text, at + header.len);
        Release python = release_take(&rest);
        GeneratedCode code =
            generated_code_of_protoc(arena, (Release){2, {python.part[1], python.part[2]}});
        /* Some projects take the check out, to run on older runtimes. */
        code.runtimes = has(text, ".ValidateProtobufRuntimeVersion(")
                            ? (ReleaseRange){.low = python}
                            : range_parse(STR(">=3.20"));
        return code;
    }
    if (has(text, "from google.protobuf.internal import builder"))
        return (GeneratedCode){.generator = STR("protoc 3.20 or later"),
                               .runtimes = range_parse(STR(">=3.20"))};
    if (has(text, "from google.protobuf import descriptor") &&
        has(text, "_descriptor.FieldDescriptor(") && !has(text, ".AddSerializedFile("))
        return (GeneratedCode){.generator = STR("a protoc older than 3.19"),
                               .runtimes = range_parse(STR("<4"))};
    return (GeneratedCode){0};
}

static bool is_tensorflow(Str name)
{
    return str_is(name, "tensorflow") || str_is(name, "tensorflow-cpu") ||
           str_is(name, "tensorflow-gpu");
}

/* From the lowest that any of these releases of TensorFlow allows, to the highest. */
static ReleaseRange allowed_by_tensorflow(ReleaseRange releases)
{
    ReleaseRange allowed = {0};
    bool is_first = true;
    for (size_t i = 0; i < ARRAY_LEN(tensorflow_bounds); i++) {
        ReleaseRange row = {release_parse(str_from(tensorflow_bounds[i].since))};
        if (i + 1 < ARRAY_LEN(tensorflow_bounds))
            row.high = release_parse(str_from(tensorflow_bounds[i + 1].since));
        if (range_is_empty(range_meet(row, releases)))
            continue;
        ReleaseRange bounds = range_parse(str_from(tensorflow_bounds[i].protobuf));
        if (is_first)
            allowed.low = bounds.low;
        if (is_first || !bounds.high.count || release_compare(bounds.high, allowed.high) > 0)
            allowed.high = bounds.high;
        is_first = false;
    }
    return allowed;
}

static bool limits_runtime(const Requirement *requirement)
{
    return !requirement_is_optional(requirement) &&
           (str_is(requirement->name, "protobuf") || is_tensorflow(requirement->name));
}

static ReleaseRange allowed_by(const Requirement *requirement)
{
    return is_tensorflow(requirement->name) ? allowed_by_tensorflow(requirement->range)
                                            : requirement->range;
}

static bool applies(const Requirement *requirement, Str marker)
{
    return limits_runtime(requirement) &&
           (requirement->marker.len == 0 || str_equal(requirement->marker, marker));
}

static void note_requirements(Finding *finding, Requirements requirements, Str marker)
{
    for (size_t i = 0; i < requirements.count; i++) {
        const Requirement *r = &requirements.items[i];
        Str implied = range_text(arena_forever(), allowed_by(r));
        if (applies(r, marker) && !is_tensorflow(r->name))
            diag_note(&finding->diag, r->loc, "Required: " STR_FMT, STR_ARG(r->text));
        else if (applies(r, marker) && implied.len > 0)
            diag_note(&finding->diag, r->loc, "Required: " STR_FMT ", which loads protobuf%s",
                      STR_ARG(r->text), implied.ptr);
    }
}

/* The oldest protoc whose code every runtime of the range can import. */
static Str protoc_for(ReleaseRange allowed)
{
    Release low = allowed.low;
    if (low.part[0] >= 4)
        return str_format(arena_forever(), "%u.%u", MAX(low.part[1], FIRST_SHORT_VERSION),
                          low.part[2]);
    return low.part[1] >= 20 ? STR("3.21") : STR("3.19");
}

/* The releases of TensorFlow, from the first on, that can load one of these runtimes. */
static ReleaseRange tensorflow_for(ReleaseRange runtimes)
{
    size_t i = 0;
    while (
        i + 1 < ARRAY_LEN(tensorflow_bounds) &&
        range_is_empty(range_meet(runtimes, range_parse(str_from(tensorflow_bounds[i].protobuf)))))
        i++;
    return runtimes.high.count
               ? range_parse(STR("<2.20"))
               : (ReleaseRange){release_parse(str_from(tensorflow_bounds[i].since))};
}

/* Changes the requirement that shuts the code out, or else that on protobuf, or else adds one. */
static void offer_requirement(Finding *f, const GeneratedCode *code, Requirements requirements,
                              Str marker, Str protoc)
{
    const Requirement *changed = NULL;
    for (size_t i = 0; i < requirements.count; i++) {
        const Requirement *r = &requirements.items[i];
        bool shuts_out = range_is_empty(range_meet(allowed_by(r), code->runtimes));
        if (applies(r, marker) && (shuts_out || (!changed && !is_tensorflow(r->name))))
            changed = r;
    }
    Arena *forever = arena_forever();
    ReleaseRange wanted = code->runtimes;
    if (changed && is_tensorflow(changed->name))
        wanted = tensorflow_for(code->runtimes);
    else if (changed && !range_is_empty(range_meet(changed->range, wanted)))
        wanted = range_meet(changed->range, wanted);
    Str name = changed ? changed->name : STR("protobuf"),
        own_marker = changed ? changed->marker : STR("");
    Str text =
        str_format(forever, STR_FMT "%s%s" STR_FMT, STR_ARG(name), range_text(forever, wanted).ptr,
                   own_marker.len ? "; " : "", STR_ARG(own_marker));
    const char *lead =
        str_format(forever, "generate it with protoc " STR_FMT ", or ", STR_ARG(protoc)).ptr;
    if (changed && finding_paste_edit(f, lead, changed->loc, changed->text, text))
        return;
    diag_fix(&f->diag, "%s%srequire", lead, changed ? "in place of that " : "");
    finding_paste(f, NO_LOC, "%s", text.ptr);
}

/* Where `marker` holds, together with the requirements that have none. */
static void check_where(const GeneratedCode *code, Requirements requirements, Str marker,
                        Findings *findings)
{
    ReleaseRange allowed = {0};
    bool is_required =
        false; /* otherwise the code may be optional, or get its runtime at a remove */
    for (size_t i = 0; i < requirements.count; i++) {
        const Requirement *r = &requirements.items[i];
        is_required |= applies(r, marker);
        if (applies(r, marker))
            allowed = range_meet(allowed, allowed_by(r));
    }
    ReleaseRange working = range_meet(allowed, code->runtimes);
    bool none_works = range_is_empty(working);
    bool newest_fails = code->runtimes.high.count &&
                        !range_is_empty(range_meet(allowed, (ReleaseRange){code->runtimes.high}));
    bool oldest_fails =
        code->runtimes.low.count &&
        !range_is_empty(range_meet(allowed, (ReleaseRange){.high = code->runtimes.low}));
    if (!none_works && !newest_fails && !(oldest_fails && is_required))
        return;

    Arena *forever = arena_forever();
    Finding *f = finding_add(
        findings, FINDING_PROTOBUF_RUNTIME, code->loc, code->subject,
        "the generated code of " STR_FMT " fails to import with %s", STR_ARG(code->subject),
        none_works     ? "every protobuf runtime that the requirements allow"
        : newest_fails ? "the protobuf runtime that pip would install"
                       : "older protobuf runtimes that the requirements allow");
    if (!is_required || (!none_works && !newest_fails))
        f->severity = SEVERITY_WARNING;
    diag_note(&f->diag, NO_LOC, "Code from " STR_FMT " needs protobuf%s", STR_ARG(code->generator),
              range_text(forever, code->runtimes).ptr);
    note_requirements(f, requirements, marker);
    if (!is_required)
        diag_note(&f->diag, NO_LOC, "No requirement limits protobuf");
    offer_requirement(f, code, requirements, marker, protoc_for(allowed));
}

void protobuf_check_runtime(const GeneratedCode *code, Requirements requirements,
                            Findings *findings)
{
    enum { MOST_MARKERS = 32 };
    ArenaMark scratch = scratch_begin(NULL);
    StrList markers = {0};
    for (size_t i = 0; i < requirements.count && markers.count < MOST_MARKERS; i++) {
        const Requirement *r = &requirements.items[i];
        if (limits_runtime(r) && r->marker.len > 0 && !str_list_has(markers, r->marker))
            vec_push(scratch.arena, &markers, r->marker);
    }
    if (markers.count == 0)
        vec_push(scratch.arena, &markers, STR(""));
    for (size_t i = 0; i < markers.count; i++)
        check_where(code, requirements, markers.items[i], findings);
    arena_release(scratch);
}
