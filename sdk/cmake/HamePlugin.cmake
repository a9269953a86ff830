# hame_add_plugin(KIND NAME SOURCES file... [LINK library...])
# Builds KIND-NAME.so, which exports the plugin entry and nothing else.
function(hame_add_plugin kind name)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "SOURCES;LINK")
  set(target ${kind}-${name})
  add_library(${target} MODULE ${ARG_SOURCES})
  target_link_libraries(${target} PRIVATE hame::sdk ${ARG_LINK})
  target_link_options(${target} PRIVATE LINKER:--no-undefined
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  set_target_properties(${target} PROPERTIES PREFIX "")
endfunction()

# hame_embed(TARGET FILE...)
# Lets TARGET's sources use a file's text as a string literal: #include "FILE.inc".
function(hame_embed target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
