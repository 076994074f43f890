package org.quern.host;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import java.io.IOException;
import java.lang.reflect.Method;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.quern.wire.ByteReader;
import org.quern.wire.Bytes;

/** A job's splits, as the engine holds them. */
public final class Splits {
  private Splits() {}

  /** The name of the split's class, then the split: the form that Hadoop's job.split has. */
  @SuppressWarnings("unchecked")
  public static Bytes write(Object split, Configuration conf) throws IOException {
    Bytes bytes = new Bytes();
    Text.writeString(bytes.data, split.getClass().getName());
    Serializer<Object> serializer =
        new SerializationFactory(conf).getSerializer((Class<Object>) split.getClass());
    serializer.open(bytes.data);
    serializer.serialize(split);
    return bytes;
  }

  public static Object read(ByteReader from, Configuration conf)
      throws IOException, ClassNotFoundException {
    Class<?> type = conf.getClassByName(Text.readString(from.data));
    Deserializer<?> deserializer = new SerializationFactory(conf).getDeserializer(type);
    deserializer.open(from.data);
    return deserializer.deserialize(null);
  }

  /** The parts of files that a split stands for; none if its class does not tell. */
  public static JsonArray rangesOf(Object split, Configuration conf)
      throws IOException, ReflectiveOperationException {
    if (split.getClass().getName().matches("org\\.apache\\.hadoop\\..*\\.TaggedInputSplit")) {
      Method inner = split.getClass().getMethod("getInputSplit");
      inner.setAccessible(true);
      return rangesOf(inner.invoke(split), conf);
    }
    JsonArray ranges = Json.array();
    if (split instanceof FileSplit) {
      FileSplit file = (FileSplit) split;
      addRange(ranges, file.getPath(), file.getStart(), file.getLength(), conf);
    } else if (split instanceof org.apache.hadoop.mapred.FileSplit) {
      org.apache.hadoop.mapred.FileSplit file = (org.apache.hadoop.mapred.FileSplit) split;
      addRange(ranges, file.getPath(), file.getStart(), file.getLength(), conf);
    } else if (split instanceof CombineFileSplit) {
      CombineFileSplit files = (CombineFileSplit) split;
      for (int at = 0; at < files.getNumPaths(); at++) {
        addRange(ranges, files.getPath(at), files.getOffset(at), files.getLength(at), conf);
      }
    }
    return ranges;
  }

  private static void addRange(
      JsonArray ranges, Path path, long start, long length, Configuration conf) throws IOException {
    if (path != null && start >= 0 && length >= 0) {
      Path qualified = path.toUri().getScheme() != null ? path
          : path.getFileSystem(conf).makeQualified(path);
      ranges.add(Json.object().add("path", qualified.toString()).add("start", start)
          .add("length", length));
    }
  }
}
