# The jars go to share/sonde, in the build tree as in an installed one.
set(jars ${PROJECT_BINARY_DIR}/share/sonde)

# Builds NAME.jar from the Java sources in FOLDER, with the files of FOLDER/resources, where
# @PROJECT_VERSION@ is filled in. It is left out if any jar that it NEEDS from a host is missing.
function(sonde_jar name folder)
    cmake_parse_arguments(arg "" "RELEASE" "NEEDS;USES" ${ARGN})
    foreach(jar ${arg_NEEDS})
        if(NOT EXISTS ${jar})
            message(STATUS "Leaving out ${name}.jar, which needs ${jar}")
            return()
        endif()
    endforeach()

    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    set(work ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source}/*.java)
    file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${source}/resources ${source}/resources/*)
    foreach(resource ${resources})
        configure_file(${source}/resources/${resource} ${work}/resources/${resource} @ONLY)
    endforeach()
    list(TRANSFORM resources PREPEND ${work}/resources/)

    set(used ${arg_USES})
    list(TRANSFORM used REPLACE "(.+)" "${jars}/\\1.jar")
    string(JOIN ":" classpath ${work}/classes ${used} ${arg_NEEDS})
    add_custom_command(OUTPUT ${jars}/${name}.jar
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${work}/classes
        COMMAND ${CMAKE_COMMAND} -E make_directory ${jars}
        COMMAND ${CMAKE_COMMAND} -E copy_directory ${work}/resources ${work}/classes
        COMMAND ${Java_JAVAC_EXECUTABLE} --release ${arg_RELEASE} -encoding UTF-8 -proc:none -g
                -Xlint:all,-options,-path,-classfile -Werror -cp ${classpath} -d ${work}/classes
                ${sources}
        COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jars}/${name}.jar
                --manifest ${work}/resources/META-INF/MANIFEST.MF -C ${work}/classes .
        DEPENDS ${sources} ${resources} ${used})
    add_custom_target(${name} ALL DEPENDS ${jars}/${name}.jar)
    if(arg_USES)
        add_dependencies(${name} ${arg_USES})
    endif()
    install(FILES ${jars}/${name}.jar DESTINATION share/sonde)
endfunction()

sonde_jar(sonde-api api RELEASE 8)

set(HOST_JARS /usr/share/java CACHE PATH "Where Debian keeps Maven's and Eclipse's jars")
set(maven maven3-artifact maven3-core maven3-model maven3-plugin-api)
list(TRANSFORM maven REPLACE "(.+)" "${HOST_JARS}/\\1.jar")
sonde_jar(sonde-maven-plugin maven RELEASE 8 NEEDS ${maven})

set(eclipse swt4 equinox-common equinox-registry eclipse-osgi eclipse-core-commands
    eclipse-core-jobs eclipse-core-resources eclipse-core-runtime eclipse-debug-core
    eclipse-debug-ui eclipse-jdt-core eclipse-jdt-junit-core eclipse-jdt-launching eclipse-jdt-ui
    eclipse-jface eclipse-jface-text eclipse-text eclipse-ui-workbench
    eclipse-ui-workbench-texteditor)
list(TRANSFORM eclipse REPLACE "(.+)" "${HOST_JARS}/\\1.jar")
sonde_jar(sonde-eclipse eclipse RELEASE 17 NEEDS ${eclipse})

# Debian has no JMH; scripts/install-libraries fetches it.
find_file(JMH_JAR jmh-core.jar NO_DEFAULT_PATH
          PATHS $ENV{XDG_CACHE_HOME}/sonde/libraries $ENV{HOME}/.cache/sonde/libraries)
sonde_jar(sonde-jmh jmh RELEASE 8 NEEDS ${JMH_JAR} USES sonde-api)
