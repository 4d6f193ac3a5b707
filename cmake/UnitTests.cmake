# tests/unit/FOLDER/NAME_test.c is one cmocka program, linked with that folder of src/ and with
# the other C files beside it.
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
