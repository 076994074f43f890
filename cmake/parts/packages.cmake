# The .deb and the tarball that CPack makes of what is installed.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Quern maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs Hadoop Streaming command lines and C++ jobs natively, on one machine or on YARN.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, cmake, pkg-config, python3-pip, default-jdk-headless, maven")

# libcurl is always the machine's own, for its certificates, its Kerberos and its security updates.
set(depends "libcurl4 | libcurl4t64")
if(QUERN_BUNDLE)
  set(CPACK_PACKAGE_FILE_NAME quern-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  list(APPEND depends "libc6 (>= 2.28)")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # First the others that are loaded on demand, then those that a C++ job links.
  list(APPEND depends libisal2 "libarchive13 | libarchive13t64" ${QUERN_LINK_PACKAGES})
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
