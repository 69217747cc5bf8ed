# The demanglers of C++ and Rust. Distributions ship libiberty only as an archive.
find_library(IBERTY_LIBRARY iberty REQUIRED)
target_link_libraries(sonde-agent-core PUBLIC ${IBERTY_LIBRARY})
