sonde_sources(sources)
add_library(sonde-analysis STATIC ${sources})
target_include_directories(sonde-analysis PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sonde-analysis PUBLIC
    sonde-protocol
    PkgConfig::ARCHIVE
    PkgConfig::GLIB)

# The HTML pages' style and scripts.
find_program(COMPILE_RESOURCES glib-compile-resources REQUIRED)
file(GLOB page_parts html/*.css html/*.js html/*.xml)
add_custom_command(OUTPUT html-resources.c
    COMMAND ${COMPILE_RESOURCES} --generate-source --internal --c-name sonde_html
            --sourcedir ${CMAKE_CURRENT_SOURCE_DIR}/html --target html-resources.c
            ${CMAKE_CURRENT_SOURCE_DIR}/html/html.gresource.xml
    DEPENDS ${page_parts})
target_sources(sonde-analysis PRIVATE html-resources.c)
