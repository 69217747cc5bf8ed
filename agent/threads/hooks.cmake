# The hooks are compiled for the oldest JDK and linked into the agent as bytes.
set(hooks_source ${CMAKE_CURRENT_LIST_DIR}/hooks/Hooks.java)
set(hooks_class ${CMAKE_CURRENT_BINARY_DIR}/hooks/sonde/hooks/Hooks.class)
add_custom_command(OUTPUT ${hooks_class}
    COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -Xlint:all,-options -Werror -g:none
            -d ${CMAKE_CURRENT_BINARY_DIR}/hooks ${hooks_source}
    DEPENDS ${hooks_source})
target_sources(sonde-agent-core PRIVATE ${hooks_class})
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/hooks.c PROPERTIES
    OBJECT_DEPENDS ${hooks_class} COMPILE_DEFINITIONS SONDE_HOOKS_FILE="${hooks_class}")
