add_library(hame-abi INTERFACE)
target_include_directories(hame-abi INTERFACE abi)

add_executable(hame
  loader/registry.cpp
  pipeline/pipeline.cpp
  app/config.cpp app/console.cpp app/main.cpp app/runtime.cpp)
target_include_directories(hame PRIVATE .)
target_compile_definitions(hame PRIVATE BOOST_DLL_USE_STD_FS
  HAME_VERSION="${PROJECT_VERSION}" HAME_PLUGIN_SUBDIR="${HAME_PLUGIN_SUBDIR}")
target_link_libraries(hame PRIVATE
  hame-abi Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::yaml-cpp
  ${CMAKE_DL_LIBS})

install(TARGETS hame RUNTIME DESTINATION bin)
install(DIRECTORY abi/hame DESTINATION include)
