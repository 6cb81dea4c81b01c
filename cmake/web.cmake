# Embeds web/ in the executable.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

file(GLOB web_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*.html
     ${PROJECT_SOURCE_DIR}/web/*.css ${PROJECT_SOURCE_DIR}/web/*.js)
whither_embed(page page/web_files.h WebFile WEB_FILES "" ${web_files})
