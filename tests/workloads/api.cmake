# The workloads that use the Java API.
set(api ${PROJECT_BINARY_DIR}/share/sonde/sonde-api.jar)
file(GLOB api_workloads CONFIGURE_DEPENDS workloads/api/*.java)
add_custom_command(OUTPUT api-classes.stamp
    COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -encoding UTF-8 -Xlint:all,-options,-try -Werror -g
            -cp ${api} -d classes ${api_workloads}
    COMMAND ${CMAKE_COMMAND} -E touch api-classes.stamp
    DEPENDS ${api_workloads} sonde-api ${api})
add_custom_target(api-workloads ALL DEPENDS api-classes.stamp)
