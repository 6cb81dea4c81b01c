# Finds LLVM through llvm-config, and the clang of the same installation: bitcode from any
# other clang may be unreadable. Pass -DLLVM_CONFIG=PATH to choose an installation.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config-22 llvm-config REQUIRED)

function(llvm_query variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

llvm_query(LLVM_VERSION --version)
llvm_query(LLVM_INCLUDE_DIR --includedir)
llvm_query(LLVM_BIN_DIR --bindir)
llvm_query(LLVM_LIBRARY --link-shared --libfiles)
if(LLVM_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "whither needs LLVM 19 or later; ${LLVM_CONFIG} is ${LLVM_VERSION}")
endif()
find_program(WHITHER_CLANG clang HINTS ${LLVM_BIN_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
target_link_libraries(llvm INTERFACE ${LLVM_LIBRARY})
add_compile_definitions(WHITHER_CLANG="${WHITHER_CLANG}" WHITHER_VERSION="${PROJECT_VERSION}")
