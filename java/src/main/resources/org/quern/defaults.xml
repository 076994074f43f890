<?xml version="1.0"?>
<!-- Where Quern's JVMs differ from Hadoop's defaults. Defaults.undo knows these too. -->
<configuration>
  <property><name>fs.file.impl</name><value>org.quern.fs.LocalFiles</value></property>
  <!-- A look at a job on this machine costs nothing, and a small job ends within one second. -->
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>10</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>10</value></property>
</configuration>
