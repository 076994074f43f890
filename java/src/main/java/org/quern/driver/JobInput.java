package org.quern.driver;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.split.JobSplit;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.quern.fs.LocalFiles;
import org.quern.host.Splits;
import org.quern.wire.ByteReader;
import org.quern.wire.Bytes;

/** Tells the engine a job's splits, and whether it can read them itself. */
final class JobInput {
  private JobInput() {}

  static void describe(JobConf conf, JobID id, Path folder, JsonObject message)
      throws IOException, ReflectiveOperationException {
    boolean usesNewApi = conf.getUseNewMapper();
    Class<?> format = usesNewApi
        ? conf.getClass(MRJobConfig.INPUT_FORMAT_CLASS_ATTR, TextInputFormat.class)
        : conf.getClass(
            "mapred.input.format.class", org.apache.hadoop.mapred.TextInputFormat.class);
    String reader = ownerOf(format, usesNewApi ? "createRecordReader" : "getRecordReader");
    boolean isText = reader.matches("org\\.apache\\.hadoop\\.(mapred|mapreduce\\.lib\\.input)"
        + "\\.(KeyValue)?TextInputFormat");
    JsonArray splits = Json.array();
    CompressionCodecFactory codecs = isText ? new CompressionCodecFactory(conf) : null;
    FileSystem staging = folder.getFileSystem(conf);
    Path file = JobSubmissionFiles.getJobSplitFile(folder);
    JobSplit.TaskSplitMetaInfo[] places =
        SplitMetaInfoReader.readSplitMetaInfo(id, staging, conf, folder);
    long end = staging.getFileStatus(file).getLen();
    try (FSDataInputStream in = staging.open(file)) {
      for (int task = 0; task < places.length; task++) {
        long start = places[task].getStartOffset();
        Bytes bytes = new Bytes();
        bytes.extend(
            (int) ((task + 1 < places.length ? places[task + 1].getStartOffset() : end) - start));
        in.readFully(start, bytes.array, 0, bytes.size);
        JsonArray ranges = rangesOf(bytes, conf);
        isText = isText && ranges.size() == 1 && canEngineRead(ranges.get(0), codecs, conf);
        splits.add(Json.object().add("serialized", bytes.toBase64()).add("ranges", ranges));
      }
    }
    message.add("splits", splits).add("input_format", format.getName())
        .add("uses_new_api", usesNewApi).add("text_format", isText ? reader : "")
        .add("cuts_files", ownerOf(format, "getSplits")
            .matches("org\\.apache\\.hadoop\\..*\\.FileInputFormat"));
  }

  /** Only splits of files are deserialized here: another class may have side effects. */
  private static JsonArray rangesOf(Bytes split, JobConf conf)
      throws IOException, ReflectiveOperationException {
    ByteReader reader = new ByteReader();
    Class<?> type =
        conf.getClassByName(Text.readString(reader.reset(split.array, 0, split.size).data));
    boolean isOfFiles = FileSplit.class.isAssignableFrom(type)
        || org.apache.hadoop.mapred.FileSplit.class.isAssignableFrom(type)
        || CombineFileSplit.class.isAssignableFrom(type)
        || type.getName().endsWith(".TaggedInputSplit");
    return !isOfFiles ? Json.array()
        : Splits.rangesOf(Splits.read(reader.reset(split.array, 0, split.size), conf), conf);
  }

  private static boolean canEngineRead(
      JsonValue range, CompressionCodecFactory codecs, JobConf conf) throws IOException {
    Path path = new Path(range.asObject().get("path").asString());
    CompressionCodec codec = codecs.getCodec(path);
    return (codec == null || JobOutput.isStockCodec(codec.getClass().getName()))
        && LocalFiles.onDisk(path, conf) != null;
  }

  /** The name of the class that a format has its method of this name from. */
  private static String ownerOf(Class<?> format, String method) {
    for (Class<?> type = format; type != null; type = type.getSuperclass()) {
      if (Arrays.stream(type.getDeclaredMethods())
          .anyMatch(each -> each.getName().equals(method) && !each.isBridge())) {
        return type.getName();
      }
    }
    return "";
  }
}
