# A folder laid out like Hadoop's home, whose `hadoop`, `hdfs`, `mapred` and `yarn` are links to Quern.
# It is build/hadoop in the build tree, and libexec/quern/hadoop once installed.
function(quern_make_hadoop_home home program)
  file(MAKE_DIRECTORY ${home}/bin ${home}/share/hadoop/tools/lib)
  foreach(name IN ITEMS hadoop hdfs mapred yarn)
    file(CREATE_LINK ${program} ${home}/bin/${name} SYMBOLIC)
  endforeach()
  # mrjob and scripts look for a jar of this name, and only pass its path on.
  file(TOUCH ${home}/share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar)
  # With this as HADOOP_CONF_DIR, paths with no scheme are in the stand-in for HDFS.
  file(WRITE ${home}/etc/stand-in/core-site.xml
    "<configuration>\n"
    "  <property><name>fs.defaultFS</name><value>hdfs:///</value></property>\n"
    "</configuration>\n")
endfunction()

quern_make_hadoop_home(${PROJECT_BINARY_DIR}/hadoop ../../quern)

set(installed_home ${CMAKE_INSTALL_LIBEXECDIR}/quern/hadoop)
file(RELATIVE_PATH installed_program
  ${CMAKE_INSTALL_FULL_LIBEXECDIR}/quern/hadoop/bin ${CMAKE_INSTALL_FULL_BINDIR}/quern)
quern_make_hadoop_home(${PROJECT_BINARY_DIR}/to-install/hadoop ${installed_program})
install(DIRECTORY ${PROJECT_BINARY_DIR}/to-install/hadoop/ DESTINATION ${installed_home})
