# What is installed beside the programs, and the packages: `cpack` in the build folder makes them.
add_custom_command(OUTPUT sonde.1 COMMAND sonde manual > sonde.1 DEPENDS sonde)
add_custom_command(OUTPUT sonde.1.gz COMMAND gzip -9nc sonde.1 > sonde.1.gz DEPENDS sonde.1)
add_custom_command(OUTPUT sonde-viewer.1.gz DEPENDS sonde-viewer.1
    COMMAND gzip -9nc ${CMAKE_CURRENT_SOURCE_DIR}/sonde-viewer.1 > sonde-viewer.1.gz)
add_custom_target(man-pages ALL DEPENDS sonde.1.gz sonde-viewer.1.gz)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sonde.1.gz DESTINATION share/man/man1)
install(FILES sonde.bash DESTINATION share/bash-completion/completions RENAME sonde)
install(FILES sonde.zsh DESTINATION share/zsh/vendor-completions RENAME _sonde)
install(FILES ../LICENSE DESTINATION share/doc/sonde RENAME copyright)
install(FILES ../NOTICES.md ../README.md ../CHANGELOG.md DESTINATION share/doc/sonde)
install(DIRECTORY ../docs DESTINATION share/doc/sonde)
# From scripts/build-musl.
install(FILES ${PROJECT_BINARY_DIR}/lib/sonde/libsonde-musl.so DESTINATION lib/sonde OPTIONAL)

# The terms of the libraries that are linked into the agent, as this system's packages state them.
foreach(package libuv1-dev libzstd-dev libprotobuf-c-dev libmbedtls-dev libiberty-dev)
    get_filename_component(terms /usr/share/doc/${package}/copyright REALPATH)
    install(FILES ${terms} DESTINATION share/doc/sonde/licenses RENAME ${package} OPTIONAL)
endforeach()

if(SONDE_VIEWER)
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME viewer)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sonde-viewer.1.gz DESTINATION share/man/man1)
    install(FILES sonde-viewer.desktop DESTINATION share/applications)
    install(FILES sonde.svg DESTINATION share/icons/hicolor/scalable/apps)
    install(FILES sonde-mime.xml DESTINATION share/mime/packages RENAME sonde.xml)
    install(FILES dev.sonde.viewer.metainfo.xml DESTINATION share/metainfo)
    install(FILES ../LICENSE DESTINATION share/doc/sonde-viewer RENAME copyright)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Sonde authors <sonde@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "JVM profiler")
set(CPACK_PACKAGE_FILE_NAME sonde-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME sonde)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "sonde-viewer, openssh-client")
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The agent, the command line, and the plugins. It needs no GTK.")
set(CPACK_DEBIAN_VIEWER_PACKAGE_NAME sonde-viewer)
set(CPACK_DEBIAN_VIEWER_PACKAGE_DEPENDS
    "sonde (= ${PROJECT_VERSION}), adwaita-icon-theme, librsvg2-common")
set(CPACK_DEBIAN_VIEWER_DESCRIPTION "The window, for running JVMs, snapshots and heap dumps.")
include(CPack)
