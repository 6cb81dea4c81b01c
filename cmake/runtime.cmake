# Embeds runtime/ in the executable.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

file(GLOB runtime_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/*.[ch])
whither_embed(instrument instrument/runtime_files.h RuntimeFile RUNTIME_FILES "" ${runtime_files})
target_include_directories(instrument PRIVATE runtime)
# Nothing links these objects: building them gives the runtime our warnings and linters.
add_library(runtime OBJECT ${runtime_files})
