cmake_minimum_required(VERSION 4.4)
project(Hame VERSION 0.4.0 LANGUAGES C CXX)

option(HAME_TESTS "Build the tests" OFF)
option(HAME_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(HAME_SANITIZE "" CACHE STRING "What to give to clang's -fsanitize")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Hame needs GCC 16, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Put a newer one on PATH, and delete ${PROJECT_BINARY_DIR}.")
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and the scan would read each source again
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${HAME_WARNINGS_AS_ERRORS})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
# A plugin loads only the system libraries that it really calls.
add_link_options(LINKER:--as-needed LINKER:--gc-sections)
if(HAME_SANITIZE)
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=${HAME_SANITIZE} -fno-sanitize-recover=all"
         " -fno-omit-frame-pointer -gline-tables-only -D_GLIBCXX_ASSERTIONS -w")
  set(CMAKE_CXX_FLAGS_RELEASE -O1)
endif()

# The build tree has the installed tree's shape, so both find their plugins in the same way.
set(HAME_PLUGIN_SUBDIR lib/hame/plugins)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(library cpp-httplib libcrypto libcurl libgit2 libxxhash libzip re2 sqlite3 tomlplusplus
                yaml-cpp)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
# re2's package file names an older C++ standard than this project's.
set_property(TARGET PkgConfig::re2 PROPERTY INTERFACE_COMPILE_OPTIONS)

# A block or a stock plugin is built from every source in its folder, and embeds the texts there.
function(glob_folder folder sources_name texts_name)
  file(GLOB ${sources_name} CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB ${texts_name} CONFIGURE_DEPENDS ${folder}/*)
  list(FILTER ${texts_name} INCLUDE REGEX "\\.(md|py|sh|form|js|json|sql|yaml|html|css)$")
  return(PROPAGATE ${sources_name} ${texts_name})
endfunction()

# The standard headers take seconds to read, so a folder's sources share that. Their private names
# must then differ. Any sources that are named after the target stay apart.
function(compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# For targets that mostly wait for people, files or other programs. They compile a third sooner.
function(optimize_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()

# add_stock_plugin(KIND FOLDER [NAME name] library...). By default it has its folder's name.
function(add_stock_plugin kind folder)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" NAME "")
  if(NOT ARG_NAME)
    get_filename_component(ARG_NAME ${folder} NAME)
  endif()
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HAME_PLUGIN_SUBDIR})
  glob_folder(${folder} sources texts)
  hame_add_plugin(${kind} ${ARG_NAME} SOURCES ${sources} LINK ${ARG_UNPARSED_ARGUMENTS})
  hame_embed(${kind}-${ARG_NAME} ${texts})
  compile_together(${kind}-${ARG_NAME})
  install(TARGETS ${kind}-${ARG_NAME} LIBRARY DESTINATION ${HAME_PLUGIN_SUBDIR})
endfunction()

include(sdk/cmake/HamePlugin.cmake)
add_subdirectory(core)
add_subdirectory(sdk)
add_subdirectory(plugins)
add_subdirectory(modules)
add_subdirectory(harnesses)
add_subdirectory(core/install)
if(HAME_TESTS)
  add_subdirectory(tests)
endif()
