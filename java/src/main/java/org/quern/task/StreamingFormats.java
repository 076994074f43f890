package org.quern.task;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.quern.host.Splits;
import org.quern.record.Batch;
import org.quern.record.BatchRecords;
import org.quern.record.Layout;
import org.quern.record.Records;
import org.quern.record.StockField;
import org.quern.wire.Bytes;

/** The Java formats of a Streaming job, whose records the engine's commands read and write. */
final class StreamingFormats {
  private StreamingFormats() {}

  static void serve(String role, Attempt attempt, JsonObject report) throws Exception {
    if (role.equals("input format") && attempt.order.get("split") == null) {
      report.add("splits", plan(attempt.conf));
    } else if (role.equals("input format")) {
      read(attempt);
    } else {
      write(attempt);
    }
  }

  private static JsonArray plan(JobConf conf) throws Exception {
    JsonArray splits = Json.array();
    for (Object split : conf.getInputFormat().getSplits(conf, conf.getNumMapTasks())) {
      splits.add(Json.object().add("serialized", Splits.write(split, conf).toBase64())
          .add("ranges", Splits.rangesOf(split, conf)));
    }
    return splits;
  }

  private static void read(Attempt attempt) throws Exception {
    MapInput input = MapTask.openInput(attempt, false);
    org.apache.hadoop.mapred.RecordReader<Object, Object> reader = input.forOldApi();
    Batch batch = new Batch(attempt.link::write);
    Object key = reader.createKey();
    Object value = reader.createValue();
    while (reader.next(key, value)) {
      batch.beginKey();
      writeForCommand(key, batch.bytes);
      batch.beginValue();
      writeForCommand(value, batch.bytes);
      batch.end();
    }
    batch.flush();
    input.close();
  }

  private static void writeForCommand(Object field, Bytes to) throws IOException {
    if (field instanceof BytesWritable) {
      StockField.BYTES.write(field, to);
    } else {
      LineOutput.writeText(field, to);
    }
  }

  private static void write(Attempt attempt) throws Exception {
    attempt.conf.setOutputKeyClass(Text.class);
    attempt.conf.setOutputValueClass(Text.class);
    Output output = new FormatOutput(attempt, attempt.reporter.tally(attempt.isMap()
        ? TaskCounter.MAP_OUTPUT_RECORDS : TaskCounter.REDUCE_OUTPUT_RECORDS), false);
    Text key = new Text();
    Text value = new Text();
    for (Records records = new BatchRecords(Layout.PLAIN, attempt.link::read);
        records.advance(); ) {
      key.set(records.bytes, records.keyStart, records.keyLength);
      value.set(records.bytes, records.valueStart, records.valueLength);
      output.write(key, value);
    }
    output.close(attempt.context);
  }
}
