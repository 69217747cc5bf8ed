# CPack runs this before it packs. The tarball gets the command line's libraries, other than the C
# library, in a folder that only the command line searches. The window uses the desktop's own.
if(NOT CPACK_GENERATOR STREQUAL TGZ)
    return()
endif()

set(root ${CPACK_TEMPORARY_DIRECTORY})
set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/bin/sonde RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|resolv)\\.so)")
file(MAKE_DIRECTORY ${root}/lib/sonde/cli ${root}/share/doc/sonde/licenses)
foreach(library ${libraries})
    get_filename_component(name ${library} NAME)
    get_filename_component(real ${library} REALPATH)
    configure_file(${real} ${root}/lib/sonde/cli/${name} COPYONLY)

    execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    if(EXISTS /usr/share/doc/${package}/copyright)
        configure_file(/usr/share/doc/${package}/copyright
                       ${root}/share/doc/sonde/licenses/${package} COPYONLY)
    endif()
endforeach()
