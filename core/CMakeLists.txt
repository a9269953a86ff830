add_library(hame-abi INTERFACE)
target_include_directories(hame-abi INTERFACE abi)

add_library(hame-core OBJECT
  loader/registry.cpp
  pipeline/pipeline.cpp
  app/config.cpp app/console.cpp app/runtime.cpp)
target_include_directories(hame-core PUBLIC .)
target_compile_definitions(hame-core PUBLIC BOOST_DLL_USE_STD_FS
  HAME_VERSION="${PROJECT_VERSION}" HAME_PLUGIN_SUBDIR="${HAME_PLUGIN_SUBDIR}")
target_link_libraries(hame-core PUBLIC
  hame-abi Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::yaml-cpp
  ${CMAKE_DL_LIBS})

add_executable(hame app/main.cpp)
target_link_libraries(hame PRIVATE hame-core)

install(TARGETS hame RUNTIME DESTINATION bin)
install(DIRECTORY abi/hame DESTINATION include)
