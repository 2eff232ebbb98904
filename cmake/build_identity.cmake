# A script that writes OUTPUT, a C++ file with a digest of all that decides the code which libkiln
# generates: the files listed in LIST, and TOOLCHAIN. No path or time goes into it, so builds stay
# reproducible.

file(READ ${LIST} files)
set(digests ${TOOLCHAIN})
foreach(file IN LISTS files)
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 identity "${digests}")
file(WRITE ${OUTPUT}
     "namespace kiln::runtime {\nextern const char build_identity[] = \"${identity}\";\n}\n")
