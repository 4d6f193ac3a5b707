# The program behind tests/corpus/test_starlark_conformance.py.
add_executable(starlark_runner ${PROJECT_SOURCE_DIR}/tests/corpus/starlark_runner.c)
target_link_libraries(starlark_runner PRIVATE thyme_starlark)
if(NOT THYME_TESTS)
  set_target_properties(starlark_runner PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
