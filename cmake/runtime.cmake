# Embeds runtime/ in the executable. The build includes this file, and also runs it as a script to
# write the C file whenever the runtime changes.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB runtime_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/*.[ch])
  set(embedded ${PROJECT_BINARY_DIR}/runtime_files.c)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${runtime_files}" -DOUTPUT=${embedded}
            -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${runtime_files} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Embedding the runtime"
    VERBATIM)
  target_sources(instrument PRIVATE ${embedded})
  target_include_directories(instrument PRIVATE runtime)
  # Nothing links these objects: building them gives the runtime our warnings and linters.
  add_library(runtime OBJECT ${runtime_files})
  return()
endif()

set(table "")
foreach(path IN LISTS FILES)
  get_filename_component(name ${path} NAME)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND table "    {\"${name}\", \"${escaped}\", ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"instrument/runtime_files.h\"\n\n"
                     "const RuntimeFile RUNTIME_FILES[] = {\n${table}    {0},\n};\n")
