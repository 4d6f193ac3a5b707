"""The repository rules that need no load before Bazel 0.20, where they differ from today's."""

load(":git.bzl", _git_repository = "git_repository")
load(":http.bzl", "http_archive", _http_file = "http_file", _http_jar = "http_jar")

new_http_archive = http_archive

def _name_in_url(attrs):
    urls = ([attrs["url"]] if attrs.get("url") else []) + list(attrs.get("urls", []))
    return (urls[0].partition("?")[0].rpartition("/")[2] if urls else "") or "downloaded"

def http_file(**attrs):
    _http_file(downloaded_file_path = _name_in_url(attrs), **attrs)

def http_jar(**attrs):
    _http_jar(downloaded_file_name = _name_in_url(attrs), **attrs)

def git_repository(sha256 = "", **attrs):
    """`sha256` checked an archive of the commit that Bazel took from GitHub in place of a clone."""
    _git_repository(**attrs)

new_git_repository = git_repository
