# Puts Apache Arrow's headers and libraries into QUERN_ARROW_FOLDER, from the pyarrow wheel, since
# Debian 12 has no package of them. This also runs as a script, for the linter.
set(QUERN_ARROW_VERSION 27.0.0)
set(QUERN_ARROW_ABI 2700)
if(CMAKE_SCRIPT_MODE_FILE)
  cmake_host_system_information(RESULT CMAKE_SYSTEM_PROCESSOR QUERY OS_PLATFORM)
endif()
set(QUERN_ARROW_PIP_ARGUMENTS --quiet --disable-pip-version-check --no-deps --only-binary=:all:
  --python-version=3.11 --platform=manylinux_2_28_${CMAKE_SYSTEM_PROCESSOR}
  pyarrow==${QUERN_ARROW_VERSION})

function(quern_fetch_arrow folder)
  file(LOCK ${folder}.lock GUARD FUNCTION TIMEOUT 1200)
  if(EXISTS ${folder}/libparquet.so.${QUERN_ARROW_ABI})
    return()
  endif()
  message(STATUS "Fetching Apache Arrow ${QUERN_ARROW_VERSION} through pip into ${folder}")
  set(draft ${folder}.draft)
  file(REMOVE_RECURSE ${draft})
  # When pip itself runs this build, it hides its own package with these variables.
  set(plainly ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE PIP_REQUIRE_VIRTUALENV=0)
  # Under `pip install`, Python_EXECUTABLE is the Python of that pip.
  foreach(python IN ITEMS ${Python_EXECUTABLE} python3 /usr/bin/python3)
    set(pip ${plainly} ${python} -m pip)
    execute_process(COMMAND ${pip} --version RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      break()
    endif()
  endforeach()
  execute_process(COMMAND ${pip} download --dest ${draft} ${QUERN_ARROW_PIP_ARGUMENTS}
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${log}\nCould not fetch Apache Arrow, which needs PyPI or a mirror, and pip:\n"
                        "  sudo apt install python3-pip\n"
                        "For a Quern that reads no Parquet, configure with -DQUERN_BUILD_PARQUET=OFF.")
  endif()
  file(GLOB wheel ${draft}/*.whl)
  file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${draft} PATTERNS pyarrow/include
    pyarrow/libarrow.so.${QUERN_ARROW_ABI} pyarrow/libparquet.so.${QUERN_ARROW_ABI})
  file(COPY ${draft}/pyarrow/include ${draft}/pyarrow/libarrow.so.${QUERN_ARROW_ABI} DESTINATION ${folder})
  file(RENAME ${draft}/pyarrow/libparquet.so.${QUERN_ARROW_ABI} ${folder}/libparquet.so.${QUERN_ARROW_ABI})
  file(REMOVE_RECURSE ${draft})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  quern_fetch_arrow(${QUERN_ARROW_FOLDER})
endif()
