<?xml version="1.0"?>
<!-- Read only where no cluster is configured. -->
<configuration>
  <property><name>fs.hdfs.impl</name><value>org.quern.fs.HdfsOrStandIn</value></property>
</configuration>
