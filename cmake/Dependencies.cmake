# The small libraries, linked statically: loading them as shared objects would cost more than all
# the rest of a start. One that the system lacks is built from a release pinned by checksum, so no
# root is needed. Offline, FETCHCONTENT_SOURCE_DIR_<TARGET> names that release, unpacked.
include(FetchContent)

option(THYME_SYSTEM_LIBRARIES "Take the small libraries from the system if it has them" ON)

# Makes `target` of the system's library, or else sets `source` to the release's folder.
function(thyme_find_or_fetch target header library package url sha256)
  set(source "" PARENT_SCOPE)
  find_path(${target}_INCLUDE ${header})
  find_library(${target}_LIBRARY NAMES lib${library}.a)
  if(THYME_SYSTEM_LIBRARIES AND ${target}_INCLUDE AND ${target}_LIBRARY)
    add_library(${target} STATIC IMPORTED)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${${target}_LIBRARY}
                                               INTERFACE_INCLUDE_DIRECTORIES ${${target}_INCLUDE})
    return()
  endif()
  message(NOTICE "Building lib${library}.a from ${url}. Debian has it ready in ${package}.")
  FetchContent_Declare(${target} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR only-unpack)
  FetchContent_MakeAvailable(${target})
  set(source ${${target}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# For a release whose C files need no configuring.
function(thyme_compile_release target source pattern)
  file(GLOB files ${source}/${pattern})
  add_library(${target} STATIC ${files})
  target_include_directories(${target} SYSTEM PUBLIC ${source})
  target_compile_options(${target} PRIVATE -w -ffunction-sections)
endfunction()

# For one with a CMakeLists.txt, of which only the library is wanted.
function(thyme_add_release source binary)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW) # so that plain variables set its options
  set(CMAKE_WARN_DEPRECATED OFF)
  set(BUILD_SHARED_LIBS OFF)
  foreach(part ${ARGN})
    set(${part} OFF)
  endforeach()
  add_subdirectory(${source} ${binary} EXCLUDE_FROM_ALL)
endfunction()

thyme_find_or_fetch(xxhash xxhash.h xxhash libxxhash-dev
  https://github.com/Cyan4973/xxHash/archive/v0.8.1.tar.gz
  3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c)
if(source)
  thyme_compile_release(xxhash ${source} xxhash.c)
endif()

thyme_find_or_fetch(tommath tommath.h tommath libtommath-dev
  https://github.com/libtom/libtommath/releases/download/v1.2.0/ltm-1.2.0.tar.xz
  b7c75eecf680219484055fcedd686064409254ae44bc31a96c5032843c0e18b1)
if(source)
  thyme_compile_release(tommath ${source} bn_*.c)
endif()

thyme_find_or_fetch(protobuf_c protobuf-c/protobuf-c.h protobuf-c libprotobuf-c-dev
  https://github.com/protobuf-c/protobuf-c/releases/download/v1.4.1/protobuf-c-1.4.1.tar.gz
  4cc4facd508172f3e0a4d3a8736225d472418aee35b4ad053384b137b220339f)
if(source)
  thyme_compile_release(protobuf_c ${source} protobuf-c/protobuf-c.c)
endif()

thyme_find_or_fetch(jansson jansson.h jansson libjansson-dev
  https://github.com/akheron/jansson/archive/v2.14.tar.gz
  c739578bf6b764aa0752db9a2fdadcfe921c78f1228c7ec0bb47fa804c55d17b)
if(source)
  set(JANSSON_WITHOUT_TESTS ON)
  thyme_add_release(${source} jansson JANSSON_BUILD_DOCS JANSSON_EXAMPLES JANSSON_INSTALL)
  target_include_directories(jansson SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/jansson/include)
endif()

thyme_find_or_fetch(pcre2 pcre2.h pcre2-8 libpcre2-dev
  https://github.com/PCRE2Project/pcre2/releases/download/pcre2-10.42/pcre2-10.42.tar.gz
  c33b418e3b936ee3153de2c61cc638e7e4fe3156022a5c77d0711bcbb9d64f1f)
if(source)
  thyme_add_release(${source} pcre2 PCRE2_BUILD_PCRE2GREP PCRE2_BUILD_TESTS PCRE2_SHOW_REPORT)
  set_property(TARGET pcre2-8-static PROPERTY INTERFACE_COMPILE_DEFINITIONS) # the sources have it
  add_library(pcre2 ALIAS pcre2-8-static)
endif()

# OpenSSL is the system's, as libcurl needs it anyway. Some systems have it only as a shared library.
if(NOT WIN32)
  find_path(crypto_INCLUDE openssl/sha.h)
  find_library(crypto_LIBRARY NAMES libcrypto.a crypto)
  if(NOT crypto_INCLUDE OR NOT crypto_LIBRARY)
    message(FATAL_ERROR "libcrypto or openssl/sha.h is missing. On Debian, install libssl-dev.")
  endif()
  add_library(crypto UNKNOWN IMPORTED)
  set_target_properties(crypto PROPERTIES IMPORTED_LOCATION ${crypto_LIBRARY}
                                          INTERFACE_INCLUDE_DIRECTORIES ${crypto_INCLUDE})
endif()
