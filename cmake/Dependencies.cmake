# The small libraries, linked statically: loading them as shared objects would cost more than all
# the rest of a start.
function(thyme_static_library target header library package)
  find_path(${target}_INCLUDE ${header})
  find_library(${target}_LIBRARY NAMES lib${library}.a)
  if(NOT ${target}_INCLUDE OR NOT ${target}_LIBRARY)
    message(FATAL_ERROR "lib${library}.a or ${header} is missing. On Debian, install ${package}.")
  endif()
  add_library(${target} STATIC IMPORTED)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${${target}_LIBRARY}
                                             INTERFACE_INCLUDE_DIRECTORIES ${${target}_INCLUDE})
endfunction()

if(NOT WIN32)
  thyme_static_library(crypto openssl/sha.h crypto libssl-dev)
endif()
thyme_static_library(xxhash xxhash.h xxhash libxxhash-dev)
thyme_static_library(jansson jansson.h jansson libjansson-dev)
thyme_static_library(tommath tommath.h tommath libtommath-dev)
thyme_static_library(pcre2 pcre2.h pcre2-8 libpcre2-dev)
