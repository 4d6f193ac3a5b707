# The harnesses of tests/fuzz: `fuzz` runs one under libFuzzer, and `fuzz_replay` on its kept inputs.
set(dir ${PROJECT_SOURCE_DIR}/tests/fuzz)
file(GLOB harnesses CONFIGURE_DEPENDS ${dir}/*.c)
list(FILTER harnesses EXCLUDE REGEX "_main\\.c$")

# These parsers are taken without their folders, which would nearly double the build.
set(parsers cc/toolchain/crosstool_text.c query/expr.c repo/diff.c repo/patch.c)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)

function(thyme_fuzz_program name main)
  add_executable(${name} ${dir}/${main} ${harnesses} ${parsers})
  target_link_libraries(${name} PRIVATE thyme_load thyme_remote)
  target_link_options(${name} PRIVATE -Wl,--wrap=os_map,--wrap=os_unmap ${ARGN})
endfunction()

if(THYME_FUZZ)
  thyme_fuzz_program(fuzz search_main.c -fsanitize=fuzzer)
  return()
endif()

thyme_fuzz_program(fuzz_replay replay_main.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dir}/fuzzers.def)
file(STRINGS ${dir}/fuzzers.def names REGEX "^FUZZER")
list(TRANSFORM names REPLACE "FUZZER\\((.*)\\)" "\\1")
foreach(name ${names})
  add_test(NAME fuzz_${name} COMMAND fuzz_replay ${name} ${dir}/inputs/${name})
endforeach()
