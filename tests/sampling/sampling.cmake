# Native libraries for the sampler's tests and benchmark. None has frame pointers.
function(sonde_test_library name source)
    add_library(test-${name} MODULE sampling/${source})
    target_compile_options(test-${name} PRIVATE -fomit-frame-pointer -fno-optimize-sibling-calls)
    target_link_libraries(test-${name} PRIVATE jni ${CMAKE_DL_LIBS})
    set_target_properties(test-${name} PROPERTIES OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
    add_dependencies(workloads test-${name})
endfunction()

sonde_test_library(mill mill.c)
sonde_test_library(empty-handler empty-handler.c)
sonde_test_library(other-layout other-layout.c)
sonde_test_library(empty-allocation-sampler empty-allocation-sampler.c)
foreach(name north south)
    sonde_test_library(${name} plugin.c)
    target_compile_definitions(test-${name} PRIVATE NAME=${name})
endforeach()
