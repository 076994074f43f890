if(QUERN_BUILD_TESTS)
  find_package(GTest REQUIRED)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS tests/*_test.cpp)
  add_executable(quern_tests ${sources})
  # Unoptimised, tests compile several times faster, and they spend their time in the library anyway.
  target_compile_options(quern_tests PRIVATE -O0)
  target_include_directories(quern_tests PRIVATE tests)
  target_link_libraries(quern_tests PRIVATE quern_library quern_internal GTest::gtest_main)
endif()
