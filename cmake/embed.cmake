# Embeds files in a library as a C array of {name, bytes, size} that ends with a null name. The
# build includes this file, and also runs it as a script whenever one of the files changes.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  # `header` declares `type` and `array`. Each name is `prefix` and the file's own.
  function(whither_embed target header type array prefix)
    set(embedded ${PROJECT_BINARY_DIR}/${target}_embedded.c)
    add_custom_command(
      OUTPUT ${embedded}
      COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DOUTPUT=${embedded} -DHEADER=${header}
              -DTYPE=${type} -DARRAY=${array} -DPREFIX=${prefix}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${array}"
      VERBATIM)
    target_sources(${target} PRIVATE ${embedded})
  endfunction()
  return()
endif()

set(table "")
foreach(path IN LISTS FILES)
  get_filename_component(name ${path} NAME)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND table "    {\"${PREFIX}${name}\", \"${escaped}\", ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n\n"
                     "const ${TYPE} ${ARRAY}[] = {\n${table}    {0},\n};\n")
