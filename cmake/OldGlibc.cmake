# Lets an agent that is built on a new glibc load on 2.28, as attach into old containers needs.
#
# glibc 2.32 to 2.34 moved functions into libc.so and gave them new versions, and 2.29 did that to
# some of libm. It still serves the old versions. So the agent is linked against empty stand-ins
# for the old libraries, which define those. old-glibc.c has the functions that are wholly new.
function(sonde_link_for_old_glibc target)
    set(folder ${PROJECT_BINARY_DIR}/old-glibc)
    set(symbols "")
    foreach(library libc.so.6 libm.so.6)
        execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${library}
                        OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
        list(APPEND symbols ${path})
    endforeach()
    check_symbol_exists(__GLIBC__ features.h SONDE_HAS_GLIBC)
    if(NOT SONDE_HAS_GLIBC OR SONDE_SANITIZE)
        return()
    endif()

    set(stand_ins libpthread.so.0 libdl.so.2 librt.so.1 libm.so.6)
    list(TRANSFORM stand_ins PREPEND ${folder}/)
    add_custom_command(OUTPUT ${stand_ins} DEPENDS ${PROJECT_SOURCE_DIR}/cmake/stand-ins ${symbols}
        COMMAND ${PROJECT_SOURCE_DIR}/cmake/stand-ins ${CMAKE_C_COMPILER} ${folder} ${symbols})
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/old-glibc.c ${stand_ins})
    # They must come before the real libraries, and so before it is known that they are needed.
    target_link_options(${target} PRIVATE -Wl,--push-state,--no-as-needed ${stand_ins}
                        -Wl,--pop-state)
endfunction()

include(CheckSymbolExists)
