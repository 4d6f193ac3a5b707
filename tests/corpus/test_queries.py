"""`query` over real projects, without implicit dependencies, against Bazel's recorded answers."""

import pytest

from tools import projects

QUERIES = {
    "abseil": [
        "//absl/base:all",
        "deps(//absl/strings:strings)",
        "deps(//absl/time:time, 1)",
        "kind(cc_test, //absl/container/...)",
        "kind('source file', deps(//absl/types:optional))",
        "kind('config_setting|constraint_value', deps(//absl/base:base))",
        "rdeps(//absl/..., //absl/numeric:int128, 1)",
        "kind(rule, rdeps(//absl/flags/..., //absl/strings:str_format))",
        "allpaths(//absl/status:status, //absl/base:config)",
        "attr(testonly, 1, kind(cc_library, //absl/random/...))",
        "attr(tags, 'no_test_wasm', //...)",
        "attr(size, '^large$', //...)",
        "attr(linkopts, '-pthread', //absl/...)",
        "attr(shard_count, '^[1-9]', //...)",
        "labels(hdrs, //absl/hash:all)",
        "filter('_benchmark$', //absl/strings:*)",
        "visible(//absl/time:time, //absl/base:all)",
        "buildfiles(//absl/base:base) ^ filter('^//', buildfiles(//absl/...))",
        "let x = deps(//absl/memory:memory) in $x except kind('source file', $x)",
        "same_pkg_direct_rdeps(//absl/base:config.h + //absl/base:spinlock_wait)",
    ],
    "googletest": [
        "tests(//googlemock/...)",
        "kind(py_.*, //googletest/test:all) - filter(xml, //googletest/test:all)",
        "deps(//:gtest_main) intersect filter('^@', deps(//:gtest))",
        "labels(data, //googletest/test:all)",
    ],
    "re2": [
        "siblings(//:re2) - kind('generated file', //:*)",
        "somepath(//:set_test, //:re2/re2.h) ^ (//:set_test + //:re2/re2.h)",
        "rdeps(//..., //:util/utf.h)",
        "attr(deps, '\\[//:test\\]', //:all)",
    ],
    "protobuf": [
        "kind(proto_library, //:all)",
        "kind(rule, deps(//:protoc))",
        "attr(generator_function, py_proto_library, //:all)",
        "filter('^//', loadfiles(//:protobuf))",
    ],
}


@pytest.mark.parametrize("name", QUERIES)
def test_answers_equal_bazels(ws, name):
    project = projects.corpus_project(name)
    ws.root = project.root
    flags = [*project.flags, "--lockfile_mode=off", "--noimplicit_deps", "--output=label_kind"]

    def ask(query):
        # Some branches of select() name repositories that the corpus does not have.
        result = ws.run("query", *flags, "--keep_going", query, code=None)
        assert result.code in (0, 3), result.err
        return {query: result.out.splitlines()}

    for query in QUERIES[name]:
        assert ws.agrees(lambda query=query: ask(query))[query], "an empty answer shows little"
