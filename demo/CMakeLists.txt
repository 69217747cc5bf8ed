# The web application goes to demo/shop, and what runs beside it to demo/tools.
set(TOMCAT_HOME /usr/share/tomcat10 CACHE PATH "The Tomcat 10 that the demo is built for")
if(NOT EXISTS ${TOMCAT_HOME}/lib/catalina.jar)
    return()
endif()

file(GLOB jars ${TOMCAT_HOME}/lib/*.jar)
string(REPLACE ";" ":" classpath "${jars}")
file(GLOB shop CONFIGURE_DEPENDS shop/*.java)
file(GLOB tools CONFIGURE_DEPENDS tools/*.java)
set(javac ${Java_JAVAC_EXECUTABLE} --release 11 -encoding UTF-8 -Xlint:all,-path,-classfile -Werror
          -g -cp ${classpath})
add_custom_command(OUTPUT classes.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf shop tools
    COMMAND ${javac} -d shop/WEB-INF/classes ${shop}
    COMMAND ${javac} -d tools ${tools}
    COMMAND ${CMAKE_COMMAND} -E touch classes.stamp
    DEPENDS ${shop} ${tools})
add_custom_target(demo ALL DEPENDS classes.stamp)
