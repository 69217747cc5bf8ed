# Dependencies run one way: gui and cli -> client -> analysis -> protocol <- agent.
# Each layer is linked whole, with only what lies below it, so a call upwards fails the build.
# The agent and the programs are linked in that way anyhow.
file(CONFIGURE OUTPUT layers/main.c CONTENT "int main(void) { return 0; }\n")
foreach(layer protocol analysis client)
    add_executable(layer-${layer} ${PROJECT_BINARY_DIR}/layers/main.c)
    set_target_properties(layer-${layer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY layers)
    target_link_options(layer-${layer} PRIVATE -Wl,--no-gc-sections)
    target_link_libraries(layer-${layer} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,sonde-${layer}>)
endforeach()

# No layer has another's folder on its include path, which leaves only a path through "..".
add_custom_target(layer-includes ALL VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND sh -c "! grep -rnE '^#include \"([.][.]/)+(agent|protocol|viewer|analysis|client|cli|gui)/' agent protocol viewer include")
