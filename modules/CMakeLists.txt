foreach(module setup ideation implementation verification feedback learning deployment)
  add_stock_plugin(stage ${module} hame::stage)
endforeach()

file(GLOB_RECURSE target_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/deployment
     deployment/targets/*)
foreach(file IN LISTS target_files)
  configure_file(deployment/${file} ${PROJECT_BINARY_DIR}/share/hame/${file} COPYONLY)
endforeach()
install(DIRECTORY deployment/targets DESTINATION share/hame USE_SOURCE_PERMISSIONS)
