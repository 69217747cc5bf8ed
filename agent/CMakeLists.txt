# Everything but the entry points is a static library, so that unit tests can link any part.
sonde_sources(sources)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/entry.c)
add_library(sonde-agent-core STATIC ${sources})
target_include_directories(sonde-agent-core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sonde-agent-core PUBLIC sonde-protocol jni ${CMAKE_DL_LIBS})

add_library(sonde-agent MODULE entry.c ${PROJECT_SOURCE_DIR}/cmake/standalone-imports.c)
set_target_properties(sonde-agent PROPERTIES OUTPUT_NAME sonde)
target_link_libraries(sonde-agent PRIVATE sonde-agent-core)
# nodelete: the JVM closes the library after a failed attach, even under live threads.
# now: lazy binding would run the dynamic linker inside signal handlers.
target_link_options(sonde-agent PRIVATE -Wl,-z,nodelete -Wl,-z,now -Wl,-z,defs
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(SONDE_AGENT_NEEDS)
    # Attach puts them beside its copy. Unlike RUNPATH, RPATH also serves what they need in turn.
    target_link_options(sonde-agent PRIVATE -Wl,--disable-new-dtags)
    set_target_properties(sonde-agent PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
sonde_link_for_old_glibc(sonde-agent)
install(TARGETS sonde-agent LIBRARY DESTINATION lib/sonde)

# Compiles the Java in the folder NAME for the oldest JDK. NAME.c embeds it as SONDE_CLASS_FILE.
function(sonde_embed_class name class)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name}/*.java)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}/${class}.class)
    add_custom_command(OUTPUT ${output} DEPENDS ${sources}
        COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -encoding UTF-8 -Xlint:all,-options -Werror
                -g:none -d ${CMAKE_CURRENT_BINARY_DIR}/${name} ${sources})
    target_sources(sonde-agent-core PRIVATE ${output})
    set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/${name}.c PROPERTIES
        OBJECT_DEPENDS ${output} COMPILE_DEFINITIONS SONDE_CLASS_FILE="${output}")
endfunction()

# A collector with build steps of its own keeps them in its folder.
file(GLOB steps CONFIGURE_DEPENDS */*.cmake)
foreach(step ${steps})
    include(${step})
endforeach()
