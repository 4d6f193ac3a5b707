# tests/unit/FOLDER/NAME_test.c is one cmocka program, linked with that folder of src/ and with
# the other C files beside it. A NAME that starts with posix_ or win32_ is only for that system.
find_package(cmocka REQUIRED)
if(THYME_WINDOWS_LIBRARIES)
  file(COPY ${THYME_WINDOWS_LIBRARIES}/bin/cmocka.dll DESTINATION ${PROJECT_BINARY_DIR})
endif()

file(GLOB support CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests/unit)
target_link_libraries(test_support PUBLIC thyme_base ${CMOCKA_LIBRARIES})
target_compile_definitions(test_support PUBLIC TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")

file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/*/*_test.c)
if(WIN32)
  list(FILTER programs EXCLUDE REGEX "/posix_[^/]*$")
else()
  list(FILTER programs EXCLUDE REGEX "/win32_[^/]*$")
endif()
foreach(program ${programs})
  cmake_path(GET program PARENT_PATH dir)
  cmake_path(GET dir FILENAME folder)
  cmake_path(GET program STEM stem)
  file(GLOB helpers CONFIGURE_DEPENDS ${dir}/*.c)
  list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
  add_executable(${folder}_${stem} ${program} ${helpers})
  target_link_libraries(${folder}_${stem} PRIVATE thyme_${folder} test_support)
  add_test(NAME ${folder}_${stem} COMMAND ${folder}_${stem})
endforeach()

if(WIN32)
  foreach(name bash env)
    add_executable(test_${name} tests/windows/${name}.c)
    set_target_properties(test_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY shell)
    target_link_options(test_${name} PRIVATE -municode -static)
  endforeach()

  add_library(bcryptprimitives MODULE tests/windows/bcryptprimitives.c)
  set_target_properties(bcryptprimitives PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY missing)

  # This one is for the machine that runs Wine.
  set(linux ${PROJECT_SOURCE_DIR}/tests/windows/linux)
  set(exec_library ${PROJECT_BINARY_DIR}/shell/exec.so)
  add_custom_command(OUTPUT ${exec_library} DEPENDS ${linux}/exec.c VERBATIM
                     COMMAND gcc -shared -fPIC -Wall -Werror ${linux}/exec.c -o ${exec_library}
                             "-DSTARTER=\"${linux}/start\"" "-DLIBRARY=\"${exec_library}\"")
  target_sources(test_bash PRIVATE ${exec_library})
  target_compile_definitions(test_bash PRIVATE EXEC_LIBRARY="${exec_library}")
  target_compile_definitions(test_support PUBLIC TEST_SHELL="${PROJECT_BINARY_DIR}/shell/bash.exe")
  add_dependencies(test_support test_bash)
else()
  target_compile_definitions(test_support PUBLIC TEST_SHELL="/bin/sh")
endif()
