package org.quern.record;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.quern.wire.ByteReader;
import org.quern.wire.Bytes;

/** Any class that one of the job's serializations accepts. */
public final class SerializedField implements Field {
  private final Serializer<Object> serializer;
  private final Deserializer<Object> deserializer;
  private final ByteReader reader = new ByteReader();
  private Bytes target;

  @SuppressWarnings("unchecked")
  public SerializedField(Class<?> type, Configuration conf) throws IOException {
    SerializationFactory factory = new SerializationFactory(conf);
    if (factory.getSerialization(type) == null) {
      throw new IOException(
          type.getName() + " is no Writable, and nothing in io.serializations accepts it");
    }
    serializer = factory.getSerializer((Class<Object>) type);
    deserializer = factory.getDeserializer((Class<Object>) type);
    deserializer.open(reader.data);
  }

  @Override
  public int write(Object object, Bytes to) throws IOException {
    if (to != target) {
      target = to;
      serializer.open(to.data);
    }
    int start = to.size;
    serializer.serialize(object);
    return to.size - start;
  }

  @Override
  public Object read(Object reused, byte[] bytes, int start, int length) throws IOException {
    reader.reset(bytes, start, length);
    return deserializer.deserialize(reused);
  }
}
