# Debian 12's C++ runtime is older than the compiler's, so the package carries the compiler's.
set(folder ${CPACK_TEMPORARY_DIRECTORY}/usr/${CPACK_HAME_RUNTIME_SUBDIR})
file(MAKE_DIRECTORY ${folder})
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CPACK_HAME_COMPILER} -print-file-name=${library}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND strip --strip-unneeded -o ${folder}/${library} ${path}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD ${folder}/${library} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endforeach()
file(WRITE ${folder}/copyright "These are GCC's, under the GPL, version 3, with the GCC Runtime \
Library Exception. Their source is at https://gcc.gnu.org.\n")
