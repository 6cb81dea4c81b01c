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
if(LLVM_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "whither needs LLVM 19 or later; ${LLVM_CONFIG} is ${LLVM_VERSION}")
endif()
# What was found beside another llvm-config does not fit this one.
if(DEFINED LLVM_CONFIG_IN_USE AND NOT LLVM_CONFIG STREQUAL LLVM_CONFIG_IN_USE)
  unset(WHITHER_CLANG CACHE)
  unset(WHITHER_LIBCLANG CACHE)
endif()
set(LLVM_CONFIG_IN_USE ${LLVM_CONFIG} CACHE INTERNAL "")
find_program(WHITHER_CLANG clang HINTS ${LLVM_BIN_DIR} NO_DEFAULT_PATH REQUIRED)

# libclang is opened at run time, by the name that needs no development package.
llvm_query(LLVM_LIBRARY_DIR --libdir)
string(REGEX MATCH "^[0-9]+" LLVM_MAJOR ${LLVM_VERSION})
find_library(WHITHER_LIBCLANG NAMES libclang-${LLVM_MAJOR}.so.1 clang HINTS ${LLVM_LIBRARY_DIR}
             NO_DEFAULT_PATH REQUIRED)

add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})

# Loading the shared library takes 20 ms and 23 MB, so we link the few parts that we use, where
# the installation has them as archives.
set(LLVM_PARTS core analysis bitreader bitwriter irreader linker target)
execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles ${LLVM_PARTS}
                RESULT_VARIABLE LLVM_LACKS_ARCHIVES OUTPUT_VARIABLE LLVM_LIBRARIES
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(LLVM_LACKS_ARCHIVES)
  llvm_query(LLVM_LIBRARIES --link-shared --libfiles)
  target_link_libraries(llvm INTERFACE ${LLVM_LIBRARIES})
else()
  separate_arguments(LLVM_LIBRARIES UNIX_COMMAND "${LLVM_LIBRARIES}")
  # LLVM's packages bring these libraries, but not always the links without a version.
  find_library(ZLIB_LIBRARY NAMES z libz.so.1 REQUIRED)
  find_library(ZSTD_LIBRARY NAMES zstd libzstd.so.1 REQUIRED)
  target_link_libraries(llvm INTERFACE ${LLVM_LIBRARIES} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY} stdc++ m)
  target_link_options(llvm INTERFACE LINKER:--gc-sections,--as-needed)
  # This would also hide the malloc of clang's sanitizers, which come as archives.
  if(NOT (WHITHER_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang))
    target_link_options(llvm INTERFACE LINKER:--exclude-libs=ALL)
  endif()
endif()
add_compile_definitions(WHITHER_CLANG="${WHITHER_CLANG}" WHITHER_VERSION="${PROJECT_VERSION}")
