"""Repositories that are downloaded: http_archive, http_file and http_jar."""

load(":cache.bzl", "CANONICAL_ID_DOC", "get_default_canonical_id")
load(":sources.bzl", "SOURCE_ATTRS", "finish_sources")
load(":utils.bzl", "download_remote_files", "get_auth")

_DOWNLOAD_ATTRS = {
    "auth_patterns": attr.string_dict(doc = "From host to the text of its Authorization header."),
    "canonical_id": attr.string(doc = CANONICAL_ID_DOC),
    "integrity": attr.string(doc = "The checksum as `sha256-BASE64`, or with another hash."),
    "netrc": attr.string(doc = "The file of credentials, in place of $NETRC or ~/.netrc."),
    "sha256": attr.string(),
    "url": attr.string(),
    "urls": attr.string_list(doc = "Mirrors of one file, tried in order after `url`."),
}

def _download_arguments(ctx):
    urls = ([ctx.attr.url] if ctx.attr.url else []) + ctx.attr.urls
    if not urls:
        fail("'@%s' needs `url` or `urls`" % ctx.name)
    return {
        "auth": get_auth(ctx, urls),
        "canonical_id": ctx.attr.canonical_id or get_default_canonical_id(ctx, urls),
        "integrity": ctx.attr.integrity,
        "sha256": ctx.attr.sha256,
        "url": urls,
    }

def _http_archive_impl(ctx):
    ctx.download_and_extract(
        output = ctx.attr.add_prefix,
        stripPrefix = ctx.attr.strip_prefix,
        type = ctx.attr.type,
        **_download_arguments(ctx)
    )
    download_remote_files(ctx)
    finish_sources(ctx)

http_archive = repository_rule(
    _http_archive_impl,
    attrs = _DOWNLOAD_ATTRS | SOURCE_ATTRS | {
        "add_prefix": attr.string(doc = "The folder of the repository that the sources go in."),
        "remote_file_integrity": attr.string_dict(),
        "remote_file_urls": attr.string_list_dict(doc = "From a path to the URLs of its file."),
        "type": attr.string(doc = "The archive's extension, if the URL lacks it."),
    },
    doc = "Downloads an archive and extracts it.",
)

_FILE_BUILD = """\
package(default_visibility = ["//visibility:public"])

filegroup(
    name = "file",
    srcs = [{file}],
)
"""

_JAR_BUILD = _FILE_BUILD + """
java_import(
    name = "jar",
    jars = [{file}],
)
"""

def _download_into(ctx, package, name, build, executable):
    folder = ctx.path(package)
    path = folder.get_child(name)
    if not str(path).startswith(str(folder) + "/") or name in ("BUILD", "BUILD.bazel"):
        fail("'@%s' cannot keep its download as '%s'" % (ctx.name, name))
    ctx.download(output = path, executable = executable, **_download_arguments(ctx))
    ctx.file(package + "/BUILD", build.format(file = repr(name)), executable = False)

def _http_file_impl(ctx):
    _download_into(ctx, "file", ctx.attr.downloaded_file_path, _FILE_BUILD, ctx.attr.executable)

http_file = repository_rule(
    _http_file_impl,
    attrs = _DOWNLOAD_ATTRS | {
        "downloaded_file_path": attr.string(default = "downloaded"),
        "executable": attr.bool(),
    },
    doc = "Downloads one file, which becomes @NAME//file.",
)

def _http_jar_impl(ctx):
    _download_into(ctx, "jar", ctx.attr.downloaded_file_name, _JAR_BUILD, False)

http_jar = repository_rule(
    _http_jar_impl,
    attrs = _DOWNLOAD_ATTRS | {"downloaded_file_name": attr.string(default = "downloaded.jar")},
    doc = "Downloads one jar, which becomes @NAME//jar and @NAME//jar:file.",
)
