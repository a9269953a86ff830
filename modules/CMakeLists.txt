foreach(module setup ideation implementation verification feedback)
  add_stock_plugin(stage ${module} hame::stage)
endforeach()
