# Clang builds the fuzz targets, and the agent for another CPU.
if(NOT (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
    message(FATAL_ERROR "Sonde needs GCC 16 or Clang 22, and ${CMAKE_C_COMPILER} is version "
                        "${CMAKE_C_COMPILER_VERSION}. Name another in CC, for a new build folder.")
endif()

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Assertions stay on, and line tables keep Sonde itself easy to profile.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an installed one, so programs find the agent the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde)

# CMake would pad a search path with empty entries, which the loader takes for the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# Callbacks from JVMTI, libuv and GTK have fixed signatures, hence the unused parameters.
add_compile_options(-Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
add_compile_definitions(_GNU_SOURCE SONDE_VERSION="${PROJECT_VERSION}")
add_link_options(-Wl,--gc-sections -Wl,--as-needed -Wl,--build-id)
include_directories(${PROJECT_SOURCE_DIR}/include)

if(SONDE_SANITIZE_THREADS)
    set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
    add_compile_options(-fsanitize=thread)
    add_link_options(-fsanitize=thread)
endif()
if(SONDE_SANITIZE OR SONDE_FUZZ)
    set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()
if(SONDE_FUZZ)
    # Clang would reject casting a function to GDestroyNotify, which GLib is built on.
    add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=function)
endif()

# Sets VARIABLE to the C files in and below the current folder.
function(sonde_sources variable)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS *.c)
    set(${variable} ${found} PARENT_SCOPE)
endfunction()
