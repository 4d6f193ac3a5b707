/* Reading labels, and Starlark's Label. */
#include "load/label_value.h"

#include "load/loader.h"

/* With modules, str() marks a repository's name as canonical. A Type's hooks have no context to
 * carry this in; it is set before any thread starts. */
static bool str_is_canonical;
static Task *display_task; /* likewise, for the names that print() shows; it is only read */

const char *package_id_cstr(Arena *arena, PackageId id)
{
    return str_format(arena, "%s%s//%s", id.repo.id ? "@@" : "", sym_cstr(id.repo),
                      sym_cstr(id.path))
        .ptr;
}

/* These exist once, whichever repository names them. */
static bool is_global_package(Str path)
{
    return str_is(path, "visibility") || str_is(path, "conditions") || str_is(path, "external");
}

static bool read_repo(Task *task, const LabelReader *reader, const LabelParts *parts, Sym *repo,
                      Diag *err)
{
    if (parts->repo_form == LABEL_REPO_NONE)
        *repo =
            parts->has_package && is_global_package(parts->package) ? (Sym){0} : reader->base.repo;
    else if (parts->repo_form == LABEL_REPO_CANONICAL || parts->repo.len == 0)
        *repo = sym_intern(parts->repo);
    else if (reader->resolve)
        return reader->resolve(reader->context, parts->repo, repo, err);
    else
        return task_repo_hooks(task)->resolve(task, reader->base.repo, parts->repo, repo, err);
    return true;
}

bool label_read(Task *task, const LabelReader *reader, Str text, Label *out, Diag *err)
{
    LabelParts parts;
    PackageId package = reader->base;
    if (!label_split(text, &parts, err) || !read_repo(task, reader, &parts, &package.repo, err))
        return false;
    if (parts.has_package)
        package.path = sym_intern(parts.package);
    *out = label_make(package, sym_intern(parts.name));
    return true;
}

bool load_parse_label(Task *task, Str text, PackageId base, Label *out, Diag *err)
{
    return label_read(task, &(LabelReader){.base = base}, text, out, err);
}

PackageId eval_caller_package(const Eval *ev)
{
    const BzlFile *caller = eval_caller_module(ev);
    return caller ? label_package(caller->label) : (PackageId){0};
}

bool eval_label(Eval *ev, Value text_or_label, Label *out)
{
    if (value_as_label(text_or_label, out))
        return true;
    if (!value_is_string(text_or_label))
        return eval_fail(ev, "expected a label or a string, but got %s",
                         value_type_name(text_or_label));
    return load_parse_label(eval_task(ev), string_str(text_or_label), eval_caller_package(ev), out,
                            eval_diag(ev));
}

static Label label_of(Value self)
{
    Label label = NO_LABEL;
    value_as_label(self, &label);
    return label;
}

static bool get_name(UNUSED Eval *ev, Value self, Value *result)
{
    *result = string_of_sym(label_name(label_of(self)));
    return true;
}

static bool get_package(UNUSED Eval *ev, Value self, Value *result)
{
    *result = string_of_sym(label_package(label_of(self)).path);
    return true;
}

static bool get_repo_name(UNUSED Eval *ev, Value self, Value *result)
{
    *result = string_of_sym(label_package(label_of(self)).repo);
    return true;
}

static bool get_workspace_root(Eval *ev, Value self, Value *result)
{
    PackageId root = {.repo = label_package(label_of(self)).repo};
    *result = string_new(eval_heap(ev), package_exec_path(heap_arena(eval_heap(ev)), root));
    return true;
}

static bool relative(Eval *ev, Value self, const Value *args, Value *result)
{
    Label label;
    if (!load_parse_label(eval_task(ev), string_str(args[0]), label_package(label_of(self)), &label,
                          eval_diag(ev)))
        return false;
    *result = label_value(label);
    return true;
}

static bool same_package_label(Eval *ev, Value self, const Value *args, Value *result)
{
    if (!label_check_name(string_str(args[0]), eval_diag(ev)))
        return false;
    *result =
        label_value(label_make(label_package(label_of(self)), sym_intern(string_str(args[0]))));
    return true;
}

static void write_repr(Value self, Buf *out)
{
    buf_format(out, "Label(\"%s\")", label_cstr(label_of(self)));
}

static void write_str(Value self, Buf *out)
{
    Label label = label_of(self);
    PackageId package = label_package(label);
    const char *mark = str_is_canonical ? "@@" : "@";
    if (!package.repo.id && !starlark_era_has(ERA_UNAMBIGUOUS_LABELS))
        mark = "";
    buf_format(out, "%s%s//%s:%s", mark, sym_cstr(package.repo), sym_cstr(package.path),
               sym_cstr(label_name(label)));
}

static void write_display(Value self, Buf *out)
{
    Label label = label_of(self);
    Sym repo = label_package(label).repo;
    Str name = repo.id ? task_repo_hooks(display_task)->apparent_name(display_task, repo) : STR("");
    if (name.len)
        buf_format(out, "@" STR_FMT, STR_ARG(name));
    buf_add(out, str_skip(label_str(label), name.len ? strlen("@@") + sym_str(repo).len : 0));
}

static uint32_t hash(Value self)
{
    return label_hash(label_of(self));
}

static int compare(Value self, Value other)
{
    return label_compare(label_of(self), label_of(other));
}

const Type label_type = {
    .name = "Label",
    .fields =
        (const Field[]){
            {"name", get_name},
            {"package", get_package},
            {"repo_name", get_repo_name},
            {"workspace_name", get_repo_name},
            {"workspace_root", get_workspace_root},
            {0},
        },
    .methods =
        (const Builtin[]){
            {"relative", relative, (const Param[]){{"relName", T_STRING, P_REQUIRED}, {0}}},
            {"same_package_label", same_package_label,
             (const Param[]){{"target_name", T_STRING, P_REQUIRED}, {0}}},
            {0},
        },
    .repr = write_repr,
    .str = write_str,
    .display = write_display,
    .hash = hash,
    .compare = compare,
};

static bool make_label(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Label label;
    if (!eval_label(ev, args[0], &label))
        return false;
    *result = label_value(label);
    return true;
}

static const Builtin builtins[] = {
    {"Label", make_label, (const Param[]){{"input", T_STRING, P_REQUIRED, &label_type}, {0}}},
    {0},
};

void label_install(Task *root, Loader *loader)
{
    display_task = root;
    value_set_handle_type(&label_type);
    str_is_canonical = options_era_has(loader->options, ERA_MODULES);
    scope_define_builtins(loader->bzl_scope, builtins);
}
