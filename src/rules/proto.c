#include "rules/proto.h"

#include "analysis/rule/api.h"

#define PROTO_PACKAGE "@@bazel_tools//tools/proto:"

static Value list_of(Heap *heap, StrList words)
{
    Value *items = ARENA_ARRAY(heap_arena(heap), Value, words.count);
    for (size_t i = 0; i < words.count; i++)
        items[i] = string_new(heap, words.items[i]);
    return list_new(heap, items, words.count);
}

static Value is_strict(const Config *config, FlagId flag)
{
    Str mode = config_string(config, flag);
    return value_bool(!str_is(mode, "off") && !str_is(mode, "default"));
}

static Value has_prebuilt_protoc(const RuleContext *ctx)
{
    return value_bool(options_string(task_options(ctx->in.task), FLAG_PREBUILT_PROTOC).len > 0);
}

/* The names that start with `_` are for the built-in rules. The suffixes have only these values. */
static Value fragment_new(RuleContext *ctx)
{
    const Config *config = ctx->in.config;
    Sym names[] = {SYM("cc_proto_library_header_suffixes"),
                   SYM("cc_proto_library_source_suffixes"),
                   SYM("experimental_protoc_opts"),
                   SYM("_checks_deps"),
                   SYM("_checks_public_imports"),
                   SYM("_keeps_source_info"),
                   SYM("_has_prebuilt_protoc")};
    Str header = STR(".pb.h"), source = STR(".pb.cc");
    Value values[] = {
        list_of(ctx->heap, (StrList){&header, 1}),
        list_of(ctx->heap, (StrList){&source, 1}),
        list_of(ctx->heap, config_list(config, FLAG_PROTOCOPT)),
        is_strict(config, FLAG_STRICT_PROTO_DEPS),
        is_strict(config, FLAG_STRICT_PUBLIC_IMPORTS),
        value_bool(config_bool(config, FLAG_PROTO_SOURCE_INFO)),
        has_prebuilt_protoc(ctx),
    };
    return struct_new(ctx->heap, VALUE_UNSET, names, values, ARRAY_LEN(names));
}

void proto_install(Loader *loader)
{
    loader_add_starlark_rule(loader, "proto_library", PROTO_PACKAGE "library.bzl");
    loader_add_starlark_rule(loader, "proto_lang_toolchain", PROTO_PACKAGE "toolchain.bzl");
    loader_add_starlark_rule(loader, "cc_proto_library", PROTO_PACKAGE "cc.bzl");
    loader_add_starlark_global(loader, "ProtoInfo", PROTO_PACKAGE "info.bzl");
    loader_add_starlark_global(loader, "proto_common", PROTO_PACKAGE "common.bzl");
    loader_add_starlark_global(loader, "proto_common_do_not_use", PROTO_PACKAGE "common.bzl");
    loader_add_starlark_global(loader, "cc_proto_aspect", PROTO_PACKAGE "cc.bzl");
    rule_api_add_fragment("proto", fragment_new);
}
