# The build tree has the examples where an installed one does.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/hame)
foreach(link examples=docs/examples sdk-examples=sdk/examples live=sdk/live)
  string(REPLACE "=" ";" link ${link})
  list(POP_FRONT link name source)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/share/hame/${name} SYMBOLIC)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${source}/ DESTINATION share/hame/${name}
          USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endforeach()

install(FILES completions/hame.bash DESTINATION share/bash-completion/completions RENAME hame)
install(FILES completions/hame.zsh DESTINATION share/zsh/vendor-completions RENAME _hame)
install(FILES completions/hame.fish DESTINATION share/fish/vendor_completions.d)
install(FILES debian/apparmor DESTINATION share/hame)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/hame RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION share/doc/hame)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/hame PATTERN examples EXCLUDE)

# The manual's links into the source tree lead to the installed copies.
foreach(link core/abi=../../../../include sdk/include=../../../../include
        sdk/examples=../../../hame/sdk-examples docs/examples=../../../hame/examples)
  string(REPLACE "=" ";" link ${link})
  list(POP_FRONT link place target)
  cmake_path(GET place PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${place} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${place} DESTINATION share/doc/hame/${folder})
endforeach()

set(CPACK_PACKAGE_NAME hame)
set(CPACK_PACKAGE_CONTACT "The Hame maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs and records AI agents, and compiles what they repeat")
set(CPACK_PACKAGE_DESCRIPTION "Hame runs coding agents under a harness toward a measured goal, records any
agent's tool calls, and compiles them into packages that save model calls.")
set(CPACK_STRIP_FILES ON)
set(CPACK_HAME_COMPILER ${CMAKE_CXX_COMPILER})
set(CPACK_HAME_RUNTIME_SUBDIR lib/hame/runtime)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/runtime.cmake)
# In the build too, where CMake would pad the path with empty entries: the working directory.
set_target_properties(hame PROPERTIES INSTALL_RPATH $ORIGIN/../${CPACK_HAME_RUNTIME_SUBDIR}
                                      BUILD_WITH_INSTALL_RPATH ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, git, python3 (>= 3.11)")
# What the demo's campaign and plugins in C++ are built with.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, make, pkg-config, libfmt-dev, nlohmann-json3-dev, \
libsimdjson-dev, libssl-dev, libxxhash-dev, libzip-dev, libre2-dev, libyaml-cpp-dev, libcurl4-openssl-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst ${CMAKE_CURRENT_SOURCE_DIR}/debian/prerm)
include(CPack)
