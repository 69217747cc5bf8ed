# Each unit/test-NAME.c is a program and a test; the other C files there are shared by all of them.
file(GLOB tests CONFIGURE_DEPENDS unit/test-*.c)
file(GLOB support CONFIGURE_DEPENDS unit/*.c)
list(FILTER support EXCLUDE REGEX "/test-[^/]*$")

add_library(sonde-test-support STATIC ${support})
target_include_directories(sonde-test-support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sonde-test-support PUBLIC sonde-client sonde-agent-core)

# CTest gives the property tests a fixed seed. Run by hand, they draw a new one and print it.
set(seed R02S5eed5eed5eed5eed5eed5eed5eed5eed)

add_custom_target(unit-tests)
foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE sonde-test-support)
    add_dependencies(unit-tests ${name})
    # Tests name their input files relative to the project's root.
    add_test(NAME ${name} COMMAND ${name} --seed=${seed} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

# Workloads go to tests/classes. Those in workloads/jdkN need JDK N, and the tests compile them.
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.java)
add_custom_command(OUTPUT classes.stamp
    COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -encoding UTF-8 -Xlint:all,-options -Werror -g
            -d classes ${workloads}
    COMMAND ${CMAKE_COMMAND} -E touch classes.stamp
    DEPENDS ${workloads})
add_custom_target(workloads ALL DEPENDS classes.stamp)

file(GLOB steps CONFIGURE_DEPENDS */*.cmake)
foreach(step ${steps})
    include(${step})
endforeach()
