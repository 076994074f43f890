# A script: builds the bridge's jar in FOLDER with MAVEN, if that is given, and writes it out as C++.
set(jar "")
file(REMOVE_RECURSE ${FOLDER}/target)
if(MAVEN)
  set(ENV{MAVEN_OPTS} "-XX:TieredStopAtLevel=1 $ENV{MAVEN_OPTS}")
  execute_process(
    COMMAND ${MAVEN} --batch-mode --quiet --file ${POM} -Dquern.target=${FOLDER}/target
            -Dmaven.compiler.failOnWarning=${STRICT}
            resources:resources compiler:compile jar:jar shade:shade
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${log}\nMaven could not build Quern's Java classes. For a Quern that runs "
                        "no jar and nothing on YARN, configure with -DQUERN_BUILD_BRIDGE=OFF.")
  endif()
  file(READ ${FOLDER}/target/quern-bridge.jar jar HEX)
endif()

string(REGEX REPLACE "(..)" "\\\\x\\1" jar "${jar}")
file(WRITE ${FOLDER}/bridge_jar.cpp "#include <string_view>
namespace quern {
std::string_view bridge_jar() {
  using namespace std::string_view_literals;
  return \"${jar}\"sv;
}
}  // namespace quern
")
