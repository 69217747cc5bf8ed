# The probe is compiled for the oldest JDK and linked into the agent as bytes.
file(GLOB probe_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/probe/*.java)
set(probe_class ${CMAKE_CURRENT_BINARY_DIR}/probe/sonde/probe/Probe.class)
add_custom_command(OUTPUT ${probe_class}
    COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -encoding UTF-8 -Xlint:all,-options -Werror -g:none
            -d ${CMAKE_CURRENT_BINARY_DIR}/probe ${probe_sources}
    DEPENDS ${probe_sources})
target_sources(sonde-agent-core PRIVATE ${probe_class})
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/probe.c PROPERTIES
    OBJECT_DEPENDS ${probe_class} COMPILE_DEFINITIONS SONDE_PROBE_FILE="${probe_class}")
