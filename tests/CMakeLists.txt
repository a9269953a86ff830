find_package(doctest CONFIG REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS sdk/*.cpp passes/*.cpp campaign/*.cpp)
set(campaign ${PROJECT_SOURCE_DIR}/plugins/commands/campaign)
add_executable(hame-tests main.cpp ${sources} ${campaign}/noise.cpp)
target_include_directories(hame-tests PRIVATE ${campaign})
target_compile_definitions(hame-tests PRIVATE HAME_PROGRAM="$<TARGET_FILE:hame>")
target_link_libraries(hame-tests PRIVATE hame::archive hame::git hame::journal hame::process hame::trace
                      Boost::headers doctest::doctest ${RAPIDCHECK})

# Plugins that the end-to-end tests load with --plugin.
hame_add_plugin(pass reckless SOURCES plugins/reckless.cpp)
hame_add_plugin(stage restless SOURCES plugins/restless.c)
hame_add_plugin(command plugin-greet SOURCES plugins/greet.c)
hame_add_plugin(command future SOURCES plugins/greet.c)
target_compile_definitions(command-future PRIVATE ABI_VERSION=99)
hame_add_plugin(stage faulty SOURCES plugins/faulty.c)
hame_add_plugin(pass mute SOURCES plugins/greet.c)
target_compile_definitions(pass-mute PRIVATE KIND="pass")
