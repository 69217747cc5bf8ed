set(generated ${CMAKE_CURRENT_BINARY_DIR}/sonde.pb-c.c ${CMAKE_CURRENT_BINARY_DIR}/sonde.pb-c.h)
add_custom_command(OUTPUT ${generated}
    COMMAND ${PROTOC_C} -I${CMAKE_CURRENT_SOURCE_DIR} --c_out=. sonde.proto
    DEPENDS sonde.proto)

sonde_sources(sources)
add_library(sonde-protocol STATIC ${sources} ${generated})
target_include_directories(sonde-protocol SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sonde-protocol PUBLIC
    sonde::uv
    sonde::zstd
    sonde::protobuf
    sonde::mbedtls
    Threads::Threads
    m)
