cmake_minimum_required(VERSION 3.24)
project(thyme VERSION 0.1.0 LANGUAGES C)

option(THYME_SANITIZE "Build with ASan and UBSan" OFF)
option(THYME_FUZZ "Build the fuzzers; needs Clang" OFF)
option(THYME_TESTS "Build the unit tests" OFF)
option(THYME_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2") # assertions stay on
set(CMAKE_C_FLAGS_DEBUG "-Og -g")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

# The program and its plugins lie in one folder, which in a wheel is that of the scripts.
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
elseif(NOT CMAKE_INSTALL_BINDIR)
  set(CMAKE_INSTALL_BINDIR bin)
endif()

# Much of a build's time goes to small functions that other files call.
include(CheckIPOSupported)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT WIN32)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

find_package(Threads REQUIRED)
include(Dependencies)

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers -Werror=implicit-function-declaration
                    -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)
if(THYME_WERROR)
  add_compile_options(-Werror)
endif()
if(THYME_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(THYME_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(Components)

add_executable(thyme src/cli/main.c)
target_link_libraries(thyme PRIVATE thyme_cli)
install(TARGETS thyme DESTINATION ${CMAKE_INSTALL_BINDIR})
# The Python libraries that ./try has fetched for `thyme wheel`. pip gives a wheel's user its own.
if(NOT SKBUILD)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/thyme-python/ DESTINATION share/thyme/python OPTIONAL
          MESSAGE_NEVER)
  install(DIRECTORY share/ DESTINATION share) # the man page and shell completion
endif()

if(THYME_TESTS)
  enable_testing()
  include(UnitTests)
endif()
if((THYME_TESTS OR THYME_FUZZ) AND NOT WIN32)
  include(Fuzzers)
endif()
