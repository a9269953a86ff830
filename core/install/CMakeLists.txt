# The build tree has the examples where an installed one does.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/hame)
foreach(link examples=docs/examples sdk-examples=sdk/examples live=sdk/live)
  string(REPLACE "=" ";" link ${link})
  list(POP_FRONT link name source)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/share/hame/${name} SYMBOLIC)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${source}/ DESTINATION share/hame/${name}
          USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endforeach()
