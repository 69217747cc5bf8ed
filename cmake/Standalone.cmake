# Attach copies the agent into containers, so it should be one file that needs only the C library.
# Each library below is linked into it where the system has an archive that allows it. The others
# stay shared and are listed in SONDE_AGENT_NEEDS; attach then copies those along with the agent.
option(SONDE_STATIC_AGENT "Link the agent's libraries into it, where that is possible" ON)

set(standalone ${PROJECT_BINARY_DIR}/standalone)
set(imports ${PROJECT_SOURCE_DIR}/cmake/standalone-imports.c)
file(MAKE_DIRECTORY ${standalone})
file(WRITE ${standalone}/hidden.map "{ local: *; };\n")

# Sets RESULT to a copy of the archive that links into a shared library, or to nothing.
# Debian compiles archives for executables, which reach the C library's variables directly. The
# copies use the agent's own variables instead: see standalone-imports.c.
function(sonde_prepare_archive result stem)
    set(${result} "" PARENT_SCOPE)
    find_library(SONDE_ARCHIVE_${stem} NAMES lib${stem}.a lib${stem}_a.a HINTS ${ARGN})
    set(original ${SONDE_ARCHIVE_${stem}})
    set(copy ${standalone}/lib${stem}.a)
    if(NOT original OR NOT CMAKE_OBJCOPY)
        return()
    endif()

    if(${original} IS_NEWER_THAN ${copy})
        execute_process(ERROR_QUIET COMMAND ${CMAKE_OBJCOPY}
            --redefine-sym environ=sonde_import_environ
            --redefine-sym stderr=sonde_import_stderr
            --redefine-sym in6addr_any=sonde_import_in6addr_any ${original} ${copy})
    endif()
    if(EXISTS ${copy})
        set(${result} ${copy} PARENT_SCOPE)
    endif()
endfunction()

# Defines the target sonde::NAME, which gives the agent the archives of these STEMS, and everything
# else the SHARED libraries.
function(sonde_agent_library name)
    cmake_parse_arguments(arg "" "" "STEMS;SHARED;HINTS" ${ARGN})
    set(archives "")
    set(failed NOT-TRIED)
    foreach(stem ${arg_STEMS})
        sonde_prepare_archive(archive ${stem} ${arg_HINTS})
        list(APPEND archives "${archive}")
    endforeach()
    if(SONDE_STATIC_AGENT AND archives AND NOT "" IN_LIST archives)
        execute_process(RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET
            COMMAND ${CMAKE_C_COMPILER} -shared -fPIC -o ${standalone}/trial.so ${imports}
                    -Wl,-z,text -Wl,--version-script=${standalone}/hidden.map
                    -Wl,--whole-archive ${archives} -Wl,--no-whole-archive)
    endif()

    add_library(sonde::${name} INTERFACE IMPORTED GLOBAL)
    if(failed)
        message(STATUS "The agent will use the shared ${name}")
        target_link_libraries(sonde::${name} INTERFACE ${arg_SHARED})
        list(TRANSFORM arg_STEMS PREPEND lib)
        set(SONDE_AGENT_NEEDS ${SONDE_AGENT_NEEDS} ${arg_STEMS} PARENT_SCOPE)
        return()
    endif()
    set(is_agent $<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>)
    foreach(archive ${archives})
        target_link_libraries(sonde::${name} INTERFACE $<${is_agent}:${archive}>)
    endforeach()
    foreach(library ${arg_SHARED})
        target_link_libraries(sonde::${name} INTERFACE $<$<NOT:${is_agent}>:${library}>)
    endforeach()
endfunction()

sonde_agent_library(uv STEMS uv SHARED PkgConfig::UV HINTS ${UV_LIBDIR})
sonde_agent_library(zstd STEMS zstd SHARED PkgConfig::ZSTD HINTS ${ZSTD_LIBDIR})
sonde_agent_library(protobuf STEMS protobuf-c SHARED PkgConfig::PROTOBUF HINTS ${PROTOBUF_LIBDIR})
sonde_agent_library(mbedtls STEMS mbedtls mbedx509 mbedcrypto
                    SHARED ${MBEDTLS_LIBRARY} ${MBEDCRYPTO_LIBRARY})
