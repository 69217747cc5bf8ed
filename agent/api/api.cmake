# Only the JVM calls the API's native methods, so the linker has to be told to take them.
target_link_options(sonde-agent PRIVATE -Wl,--undefined=Java_sonde_api_Agent_active)
