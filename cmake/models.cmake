# Embeds models/*.model in the executable.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

file(GLOB model_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.model)
# The other files use the memory that this one declares.
list(REMOVE_ITEM model_files ${PROJECT_SOURCE_DIR}/models/process.model)
list(PREPEND model_files ${PROJECT_SOURCE_DIR}/models/process.model)
whither_embed(models models/parser.h ModelFile MODELS_BUILT_IN models/ ${model_files})
