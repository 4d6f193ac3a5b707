#include "base/label.h"

#include "base/interner.h"
#include "base/path.h"

typedef struct {
    PackageId package;
    Sym name;
} LabelKey;

/* Holds the bytes of each LabelKey, with the label's text attached once it is asked for. */
static Interner labels;

static LabelKey key_of(Label label)
{
    LabelKey key = {0};
    if (label.id)
        memcpy(&key, interner_get(&labels, label.id)->bytes, sizeof key);
    return key;
}

Label label_make(PackageId package, Sym name)
{
    LabelKey key = {package, name};
    return (Label){interner_add(&labels, (Str){(const char *)&key, sizeof key})};
}

PackageId label_package(Label label)
{
    return key_of(label).package;
}

Sym label_name(Label label)
{
    return key_of(label).name;
}

uint32_t label_hash(Label label)
{
    LabelKey key = key_of(label);
    return (sym_hash(key.package.repo) * 31 + sym_hash(key.package.path)) * 31 + sym_hash(key.name);
}

static int compare_syms(Sym a, Sym b)
{
    return sym_equal(a, b) ? 0 : str_compare(sym_str(a), sym_str(b));
}

int label_compare(Label a, Label b)
{
    LabelKey x = key_of(a), y = key_of(b);
    int order = compare_syms(x.package.repo, y.package.repo);
    if (!order)
        order = compare_syms(x.package.path, y.package.path);
    return order ? order : compare_syms(x.name, y.name);
}

Str label_str(Label label)
{
    if (!label.id)
        return STR("");
    Interned *entry = interner_get(&labels, label.id);
    const char *text = entry->attached;
    if (text)
        return str_from(text);
    LabelKey key = key_of(label);
    Str made =
        str_format(arena_forever(), "%s%s//%s:%s", key.package.repo.id ? "@@" : "",
                   sym_cstr(key.package.repo), sym_cstr(key.package.path), sym_cstr(key.name));
    entry->attached = made.ptr; /* two threads may race here, with equal texts */
    return made;
}

Str package_exec_path(Arena *arena, PackageId package)
{
    if (!package.repo.id)
        return sym_str(package.path);
    return str_format(arena, "external/%s%s%s", sym_cstr(package.repo), package.path.id ? "/" : "",
                      sym_cstr(package.path));
}

Str label_exec_path(Arena *arena, Label label)
{
    LabelKey key = key_of(label);
    Str dir = package_exec_path(arena, key.package), name = sym_str(key.name);
    return str_is(name, ".") ? dir : path_join(arena, dir, name);
}

/* Why `path` cannot be a package's path or a target's name, or NULL if it can. */
static const char *path_fault(Str path)
{
    for (size_t i = 0; i < path.len; i++) {
        unsigned char c = (unsigned char)path.ptr[i];
        if (c == '\r' && i + 1 == path.len)
            return "end in a carriage return";
        if (c < ' ' || c == 0x7f)
            return "contain control characters";
        if (c == ':')
            return "contain ':'";
        if (c == '\\')
            return "contain '\\'; write '/' between folders";
    }
    if (str_starts_with(path, STR("/")) || str_ends_with(path, STR("/")))
        return "start or end with '/'";
    for (Str rest = path, part; str_next(&rest, '/', &part);) {
        if (part.len == 0)
            return "contain '//'";
        if (str_is(part, ".."))
            return "contain '..' as a part";
        if (str_is(part, ".") && rest.len > 0)
            return "contain '.' as a part";
    }
    return NULL;
}

bool label_check_name(Str name, Diag *err)
{
    const char *fault = name.len ? path_fault(name) : "be empty";
    return !fault ||
           diag_set(err, "invalid-label", NO_LOC,
                    "invalid target name '" STR_FMT "': it may not %s", STR_ARG(name), fault);
}

bool label_check_package(Str path, Diag *err)
{
    const char *fault = path_fault(path);
    Str last = path_basename(path);
    if (!fault && (str_is(last, ".") || str_is(last, "...")))
        fault = "have a part that is only dots";
    return !fault ||
           diag_set(err, "invalid-label", NO_LOC,
                    "invalid package name '" STR_FMT "': it may not %s", STR_ARG(path), fault);
}

static bool check_repo(Str name, Diag *err)
{
    bool valid = !str_is(name, ".") && !str_is(name, "..");
    for (size_t i = 0; valid && i < name.len; i++) {
        char c = name.ptr[i];
        valid = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                (c && strchr("_-.~+", c));
    }
    return valid || diag_set(err, "invalid-label", NO_LOC,
                             "invalid repository name '" STR_FMT
                             "': it may contain only A-Z, a-z, 0-9, '-', '_', '.', '~' and '+'",
                             STR_ARG(name));
}

bool label_split(Str text, LabelParts *out, Diag *err)
{
    *out = (LabelParts){0};
    Str rest = text;
    if (str_drop_prefix(&rest, STR("@"))) {
        out->repo_form =
            str_drop_prefix(&rest, STR("@")) ? LABEL_REPO_CANONICAL : LABEL_REPO_APPARENT;
        size_t end = str_find(rest, STR("//"));
        if (end == STR_NPOS) { /* @x is short for @x//:x */
            out->repo = out->name = rest;
            out->has_package = true;
            return check_repo(rest, err) && label_check_name(rest, err);
        }
        out->repo = str_prefix(rest, end);
        rest = str_skip(rest, end);
    }

    out->has_package = str_drop_prefix(&rest, STR("//"));
    if (!str_cut(rest, ':', &out->package, &out->name)) {
        out->name = out->has_package ? path_basename(rest) : rest;
        out->package = out->has_package ? rest : STR("");
    } else if (!out->has_package && out->package.len > 0) {
        diag_set(err, "invalid-label", NO_LOC,
                 "invalid label '" STR_FMT "': a label with a package starts with '//' or '@'",
                 STR_ARG(text));
        str_drop_prefix(&rest, STR("/"));
        return diag_fix(err, "write '//" STR_FMT "'", STR_ARG(rest));
    }
    return check_repo(out->repo, err) && label_check_package(out->package, err) &&
           label_check_name(out->name, err);
}

Label label_from_literal(const char *text)
{
    LabelParts parts;
    Diag err = {0};
    bool valid = label_split(str_from(text), &parts, &err) && parts.has_package;
    assert(valid);
    (void)valid;
    return label_make((PackageId){sym_intern(parts.repo), sym_intern(parts.package)},
                      sym_intern(parts.name));
}
