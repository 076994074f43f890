set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Most of a source's time goes into its headers, so several are compiled together.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

if(QUERN_SANITIZE)
  add_compile_options(-fsanitize=${QUERN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${QUERN_SANITIZE})
endif()

# The engine is optimised even inside a project that has set no build type.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O2)
endif()

# For everything that this project compiles.
add_library(quern_warnings INTERFACE)
target_compile_options(quern_warnings INTERFACE
  -Wall -Wextra -Wshadow -Wconversion -Wsign-conversion -Wnon-virtual-dtor -Woverloaded-virtual
  -Wno-missing-field-initializers
  # GCC 12 reports overlaps inside std::string that cannot happen (its bug 105329).
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  # It also takes each source of a unity build for a header.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
  $<$<BOOL:${QUERN_WARNINGS_AS_ERRORS}>:-Werror>)

# For code that sees the engine's own headers.
add_library(quern_internal INTERFACE)
target_include_directories(quern_internal INTERFACE include src)
target_compile_definitions(quern_internal INTERFACE QUERN_VERSION="${PROJECT_VERSION}")
target_compile_options(quern_internal INTERFACE -ffunction-sections -fdata-sections -fno-plt)
target_link_libraries(quern_internal INTERFACE quern_warnings)

# For programs. Linked statically, they start faster and need only the C library on a cluster's nodes.
add_library(quern_program INTERFACE)
target_link_options(quern_program INTERFACE -Wl,--gc-sections)
if(NOT QUERN_SANITIZE)
  target_link_options(quern_program INTERFACE -static-libstdc++ -static-libgcc)
endif()
