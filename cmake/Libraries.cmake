find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(PROTOBUF REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
# mbedTLS 2 has no pkg-config file.
find_library(MBEDTLS_LIBRARY mbedtls REQUIRED)
find_library(MBEDCRYPTO_LIBRARY mbedcrypto REQUIRED)

if(SONDE_CLI)
    pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET gio-2.0 gio-unix-2.0 json-glib-1.0 zlib)
    pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
    if(SONDE_VIEWER)
        pkg_check_modules(GTK REQUIRED IMPORTED_TARGET gtk+-3.0 gtksourceview-4)
        pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET libgvc)
    endif()
endif()

# CMake's FindJNI wants AWT, which headless JDKs lack; the headers beside javac are enough.
find_package(Java 25 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(SET jdk NORMALIZE ${javac}/../..)
add_library(jni INTERFACE)
target_include_directories(jni SYSTEM INTERFACE ${jdk}/include ${jdk}/include/linux)
