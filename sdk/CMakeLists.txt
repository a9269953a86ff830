add_library(hame-sdk INTERFACE)
add_library(hame::sdk ALIAS hame-sdk)
target_include_directories(hame-sdk INTERFACE include)
target_link_libraries(hame-sdk INTERFACE hame-abi)
target_compile_definitions(hame-sdk INTERFACE HAME_PLUGIN_VERSION="${PROJECT_VERSION}")
install(DIRECTORY include/hame DESTINATION include)

# A block's headers sit beside its sources, and are included as they are installed:
# <hame/BLOCK/FILE.hpp>.
set(block_headers ${CMAKE_CURRENT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${block_headers})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/lib ${block_headers}/hame SYMBOLIC)
install(DIRECTORY lib/ DESTINATION include/hame FILES_MATCHING PATTERN *.hpp)

function(add_block name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;PUBLIC;PRIVATE")
  list(TRANSFORM ARG_SOURCES PREPEND lib/${name}/)
  add_library(hame-${name} STATIC ${ARG_SOURCES})
  add_library(hame::${name} ALIAS hame-${name})
  target_include_directories(hame-${name} PUBLIC ${block_headers})
  target_link_libraries(hame-${name} PUBLIC hame::sdk fmt::fmt ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  install(TARGETS hame-${name} ARCHIVE DESTINATION lib/hame)
endfunction()

add_block(base
  SOURCES digest.cpp file.cpp lines.cpp text.cpp
  PRIVATE PkgConfig::libcrypto)
add_block(value
  SOURCES decimal.cpp json.cpp table.cpp
  PUBLIC hame::base
  PRIVATE simdjson::simdjson PkgConfig::libxxhash PkgConfig::re2)
add_block(trace
  SOURCES secrets.cpp shapes.cpp
  PUBLIC hame::value
  PRIVATE PkgConfig::re2)
add_block(store
  SOURCES database.cpp spool.cpp store.cpp writer.cpp
  PUBLIC hame::trace
  PRIVATE PkgConfig::sqlite3 Threads::Threads)
hame_embed(hame-store lib/store/schema.sql)
add_block(behavior
  SOURCES expression.cpp expression_codec.cpp interpreter.cpp listing.cpp path.cpp procedure.cpp
          procedure_reader.cpp procedure_writer.cpp replay.cpp
  PUBLIC hame::value)
add_block(archive
  SOURCES package.cpp zip.cpp
  PUBLIC hame::behavior
  PRIVATE PkgConfig::libzip)
add_block(compiler
  SOURCES compiler.cpp
  PUBLIC hame::store)
add_block(process
  SOURCES child.cpp
  PUBLIC hame::base)
