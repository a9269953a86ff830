set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HAME_PLUGIN_SUBDIR})

# A stock plugin is built from every source in its folder, and embeds the other files there.
function(add_stock_plugin kind folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB texts CONFIGURE_DEPENDS ${folder}/*.md ${folder}/*.py)
  hame_add_plugin(${kind} ${name} SOURCES ${sources} LINK ${ARGN})
  hame_embed(${kind}-${name} ${texts})
  install(TARGETS ${kind}-${name} LIBRARY DESTINATION ${HAME_PLUGIN_SUBDIR})
endfunction()

add_stock_plugin(pass passes/normalize hame::value)
add_stock_plugin(pass passes/lineage hame::behavior hame::trace)
add_stock_plugin(pass passes/candidates hame::trace)
add_stock_plugin(pass passes/consolidate hame::value)
add_stock_plugin(pass passes/staticize hame::behavior hame::trace)
add_stock_plugin(pass passes/residualize hame::behavior)
add_stock_plugin(pass passes/verify hame::behavior)
add_stock_plugin(pass passes/package hame::archive)

add_stock_plugin(importer importers/jsonl hame::value)
add_stock_plugin(model models/openai hame::value PkgConfig::libcurl)

add_stock_plugin(command commands/capture hame::compiler Threads::Threads CLI11::CLI11)
add_stock_plugin(command commands/compile hame::compiler CLI11::CLI11)
add_stock_plugin(command commands/package hame::archive hame::process CLI11::CLI11
                 nlohmann_json::nlohmann_json)
add_stock_plugin(command commands/plugin hame::value CLI11::CLI11)
