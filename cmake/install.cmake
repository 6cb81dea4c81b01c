# What `cmake --install` copies, and the Debian package that `cpack` makes of it. The executable
# holds its models and runtime, so it reads no file of ours.
include(GNUInstallDirs)

set(manual ${PROJECT_BINARY_DIR}/whither.1)
set(manual_template ${PROJECT_SOURCE_DIR}/packaging/whither.1.in)
set_property(TARGET whither APPEND PROPERTY LINK_DEPENDS ${manual_template})
add_custom_command(
  TARGET whither POST_BUILD
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:whither> -DTEMPLATE=${manual_template}
          -DOUTPUT=${manual} -DVERSION=${PROJECT_VERSION} -DCLANG=${WHITHER_CLANG}
          -P ${CMAKE_CURRENT_LIST_DIR}/manual.cmake
  BYPRODUCTS ${manual}
  VERBATIM)

# An LLVM outside the system's folders must still be found after installing.
set_target_properties(whither PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS whither)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/whither.bash DESTINATION ${data}/bash-completion/completions RENAME whither)
install(FILES packaging/whither.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# Debian's zsh looks for a package's completions in another folder than zsh does elsewhere.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/)usr$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${PROJECT_SOURCE_DIR}/packaging/whither.zsh\"
       DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${data}/zsh/\${folder}\" RENAME _whither)")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The whither maintainers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "whole-program analyzer for C")
set(CPACK_PACKAGE_DESCRIPTION "whither tells where every pointer can point and what every number
can be. It proves operations safe or shows how they fail, holds its answers
against real runs, and rewrites pointers into the variables they point to.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps finds what is linked. Clang and dot are run, and libclang is opened at run time.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_MAJOR}, libclang1-${LLVM_MAJOR}, graphviz")
include(CPack)
