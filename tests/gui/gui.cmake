add_library(reader-warnings MODULE gui/reader-warnings.c)
set_target_properties(reader-warnings PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
target_link_libraries(reader-warnings PRIVATE PkgConfig::GLIB ${CMAKE_DL_LIBS})
