# Embeds models/*.model in the executable. The build includes this file, and also runs it as a
# script to write the C file whenever a model changes.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB model_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.model)
  # The other files use the memory that this one declares.
  list(REMOVE_ITEM model_files ${PROJECT_SOURCE_DIR}/models/process.model)
  list(PREPEND model_files ${PROJECT_SOURCE_DIR}/models/process.model)
  set(embedded ${PROJECT_BINARY_DIR}/built_in_models.c)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${model_files}" -DOUTPUT=${embedded}
            -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${model_files} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Embedding the built-in models"
    VERBATIM)
  target_sources(models PRIVATE ${embedded})
  return()
endif()

set(table "")
foreach(path IN LISTS FILES)
  get_filename_component(name ${path} NAME)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND table "    {\"models/${name}\", \"${escaped}\", ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"models/parser.h\"\n\n"
                     "const ModelFile MODELS_BUILT_IN[] = {\n${table}    {0},\n};\n")
