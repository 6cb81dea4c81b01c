pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# unit/LAYER_TOPIC_test.c is a cmocka program linked with that layer.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCH "^[a-z]+" layer ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${layer} PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# cli/test_TOPIC.py drives the built program as a user would.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${cli_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_property(TEST ${name} PROPERTY ENVIRONMENT WHITHER=${CMAKE_BINARY_DIR}/whither
               WHITHER_TEST_CLANG=${WHITHER_CLANG} WHITHER_SANITIZE=${WHITHER_SANITIZE})
endforeach()

# fuzz/NAME_fuzz.c is a target of libFuzzer. As a test, it gets the files in fuzz/inputs/NAME.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*_fuzz.c)
add_library(fuzz OBJECT fuzz/fuzz.c)
target_link_libraries(fuzz PUBLIC cli)
foreach(source ${fuzz_targets})
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE _fuzz "" folder fuzz/inputs/${name})
  file(GLOB inputs CONFIGURE_DEPENDS ${folder}/*)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz)
  if(WHITHER_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name} PRIVATE fuzz/replay.c)
  endif()
  add_test(NAME ${name} COMMAND ${name} ${inputs} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/fuzz)
endforeach()
