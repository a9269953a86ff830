# A skill that two harnesses use is a link to its one source. A harness may hold no link that
# leaves it, so the bundled copies have the files themselves.
set(bundled ${PROJECT_BINARY_DIR}/share/hame/harnesses)
set(stamp ${CMAKE_CURRENT_BINARY_DIR}/copied)
set(names competitive-programming predictive-modelling)
file(GLOB_RECURSE files CONFIGURE_DEPENDS */*)
# The list changes when a file is deleted, which no file's time shows.
file(CONFIGURE OUTPUT listing CONTENT "${files}")
add_custom_command(OUTPUT ${stamp}
  COMMAND rm -rf ${bundled}
  COMMAND mkdir -p ${bundled}
  COMMAND tar -c --dereference --hard-dereference --exclude=__pycache__ ${names}
          | tar -x -C ${bundled}
  COMMAND touch ${stamp}
  DEPENDS ${files} ${CMAKE_CURRENT_BINARY_DIR}/listing
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Copying the bundled harnesses")
add_custom_target(harnesses ALL DEPENDS ${stamp})
install(DIRECTORY ${bundled} DESTINATION share/hame USE_SOURCE_PERMISSIONS)
