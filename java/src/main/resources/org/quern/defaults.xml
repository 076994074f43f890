<?xml version="1.0"?>
<!-- Where Quern's JVMs differ from Hadoop's defaults. Defaults.undo knows these too. -->
<configuration>
  <property><name>fs.file.impl</name><value>org.quern.fs.LocalFiles</value></property>
  <!-- A small job ends well within a second, and each poll blocks briefly by itself. -->
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>2</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>2</value></property>
  <!-- The engine has told of each failed attempt. -->
  <property><name>mapreduce.client.output.filter</name><value>NONE</value></property>
</configuration>
