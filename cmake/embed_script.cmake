# A script: writes to OUT the C table NAME of the files that LIST names below the folder ROOT.
file(READ ${LIST} paths)
string(STRIP "${paths}" paths)
set(arrays "")
set(rows "")
set(index 0)
foreach(path ${paths})
  file(READ ${ROOT}/${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows
         "    {STR_INIT(\"${path}\"), {(const char *)file${index}, sizeof file${index} - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUT} "#include \"base/embedded.h\"\n${arrays}"
                  "const EmbeddedFile ${NAME}_files[] = {\n${rows}};\n"
                  "const size_t ${NAME}_file_count = ${index};\n")
