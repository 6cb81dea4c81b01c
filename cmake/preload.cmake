# Builds the library that makes clang a server, and embeds it in the executable.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

add_library(preload MODULE preload/server.c)
# It runs inside clang, which has no sanitizer's library.
target_compile_options(preload PRIVATE -fno-sanitize=all)
target_link_options(preload PRIVATE -fno-sanitize=all -s)
whither_embed(front front/server_library.h ServerLibrary SERVER_LIBRARIES "" $<TARGET_FILE:preload>)
target_include_directories(front PRIVATE .)
