# find_package(Hame) gives hame_add_plugin(), the program as Hame_PROGRAM, the headers as hame::sdk,
# and the blocks that plugins can link, such as hame::value. A block needs the -dev packages of the
# libraries that it uses.
if(TARGET hame::sdk)
  return()
endif()
get_filename_component(Hame_PREFIX ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
set(Hame_PROGRAM ${Hame_PREFIX}/bin/hame)
set(Hame_PLUGIN_DIR ${Hame_PREFIX}/lib/hame/plugins)
include(${CMAKE_CURRENT_LIST_DIR}/HamePlugin.cmake)

add_library(hame::sdk INTERFACE IMPORTED)
target_include_directories(hame::sdk INTERFACE ${Hame_PREFIX}/include)
get_property(hame_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(NOT CXX IN_LIST hame_languages)
  return()
endif()
target_compile_features(hame::sdk INTERFACE cxx_std_23)

foreach(package fmt nlohmann_json simdjson)
  find_package(${package} CONFIG QUIET)
endforeach()
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  foreach(library libcrypto libcurl libxxhash libzip re2 yaml-cpp)
    pkg_check_modules(${library} QUIET IMPORTED_TARGET ${library})
  endforeach()
endif()
if(TARGET PkgConfig::re2)
  set_property(TARGET PkgConfig::re2 PROPERTY INTERFACE_COMPILE_OPTIONS)
endif()

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("#include <string>
  static_assert(_GLIBCXX_USE_CXX11_ABI == 1); int main() {}" Hame_HAS_SAME_STRING)

# With another std::string a block is built from its sources, without those that use RE2 or
# yaml-cpp: the system's builds of them have the usual one.
function(add_block name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "PUBLIC;PRIVATE")
  if(Hame_HAS_SAME_STRING)
    add_library(hame::${name} STATIC IMPORTED)
    set_target_properties(hame::${name} PROPERTIES
      IMPORTED_LOCATION ${Hame_PREFIX}/lib/hame/libhame-${name}.a)
    target_link_libraries(hame::${name} INTERFACE hame::sdk ${ARG_PUBLIC} ${ARG_PRIVATE} fmt::fmt)
    return()
  endif()
  file(GLOB sources ${Hame_PREFIX}/share/hame/blocks/${name}/*.cpp)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} foreign REGEX "^#include <(re2|yaml-cpp)/")
    if(foreign)
      list(REMOVE_ITEM sources ${source})
    endif()
  endforeach()
  list(FILTER ARG_PRIVATE EXCLUDE REGEX "re2|yaml-cpp")
  add_library(hame-${name} STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(hame::${name} ALIAS hame-${name})
  file(GLOB texts ${Hame_PREFIX}/share/hame/blocks/${name}/*.md)
  hame_embed(hame-${name} ${texts})
  hame_hide_symbols(hame-${name})
  target_link_libraries(hame-${name}
    PUBLIC hame::sdk fmt::fmt-header-only ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
include(${CMAKE_CURRENT_LIST_DIR}/HameBlocks.cmake)
