# The C++ runtime's demangler, which is C and needs nothing else of that library.
target_link_libraries(thyme_probe PUBLIC supc++)
