# Dependencies run one way: gui and cli -> client -> analysis -> protocol <- agent.
# Each layer is linked whole, with only what lies below it, so a call upwards fails the build.
# The agent and the programs are linked in that way anyhow, and see no other layer's private headers.
file(CONFIGURE OUTPUT layers/main.c CONTENT "int main(void) { return 0; }\n")
foreach(layer protocol analysis client)
    add_executable(layer-${layer} ${PROJECT_BINARY_DIR}/layers/main.c)
    set_target_properties(layer-${layer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY layers)
    target_link_options(layer-${layer} PRIVATE -Wl,--no-gc-sections)
    target_link_libraries(layer-${layer} PRIVATE
        -Wl,--whole-archive $<TARGET_FILE:sonde-${layer}> -Wl,--no-whole-archive sonde-${layer})
endforeach()
