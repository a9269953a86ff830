find_package(doctest CONFIG REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS sdk/*.cpp passes/*.cpp)
add_executable(hame-tests main.cpp ${sources})
target_compile_definitions(hame-tests PRIVATE HAME_PROGRAM="$<TARGET_FILE:hame>")
target_link_libraries(hame-tests PRIVATE hame::archive hame::trace doctest::doctest ${RAPIDCHECK})
