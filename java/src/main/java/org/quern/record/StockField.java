package org.quern.record;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.quern.wire.Bytes;

/**
 * Hadoop's own Writables, as bytes that sort as they do. They come in the order of FieldType in
 * include/quern/detail/record.hpp, which describes those bytes.
 */
public enum StockField implements Field {
  TEXT(Text.class) {
    @Override
    public int write(Object object, Bytes to) {
      Text text = (Text) object;
      int length = text.getLength();
      to.write(text.getBytes(), 0, length);
      return length + WritableUtils.getVIntSize(length);
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      Text text = reused != null ? (Text) reused : new Text();
      text.set(bytes, start, length);
      return text;
    }
  },
  BYTES(BytesWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      BytesWritable value = (BytesWritable) object;
      to.write(value.getBytes(), 0, value.getLength());
      return value.getLength() + Integer.BYTES;
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      BytesWritable value = reused != null ? (BytesWritable) reused : new BytesWritable();
      value.set(bytes, start, length);
      return value;
    }
  },
  NULL(NullWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      return 0;
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      return NullWritable.get();
    }
  },
  BOOLEAN(BooleanWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      to.write(((BooleanWritable) object).get() ? 1 : 0);
      return 1;
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      BooleanWritable value = reused != null ? (BooleanWritable) reused : new BooleanWritable();
      value.set(bytes[start] != 0);
      return value;
    }
  },
  BYTE(ByteWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      return writeSigned(((ByteWritable) object).get(), Byte.BYTES, to);
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      ByteWritable value = reused != null ? (ByteWritable) reused : new ByteWritable();
      value.set((byte) readSigned(bytes, start, Byte.BYTES));
      return value;
    }
  },
  SHORT(ShortWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      return writeSigned(((ShortWritable) object).get(), Short.BYTES, to);
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      ShortWritable value = reused != null ? (ShortWritable) reused : new ShortWritable();
      value.set((short) readSigned(bytes, start, Short.BYTES));
      return value;
    }
  },
  INT(IntWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      return writeSigned(((IntWritable) object).get(), Integer.BYTES, to);
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      IntWritable value = reused != null ? (IntWritable) reused : new IntWritable();
      value.set((int) readSigned(bytes, start, Integer.BYTES));
      return value;
    }
  },
  LONG(LongWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      return writeSigned(((LongWritable) object).get(), Long.BYTES, to);
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      LongWritable value = reused != null ? (LongWritable) reused : new LongWritable();
      value.set(readSigned(bytes, start, Long.BYTES));
      return value;
    }
  },
  VINT(VIntWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      writeSigned(((VIntWritable) object).get(), Integer.BYTES, to);
      return WritableUtils.getVIntSize(((VIntWritable) object).get());
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      VIntWritable value = reused != null ? (VIntWritable) reused : new VIntWritable();
      value.set((int) readSigned(bytes, start, Integer.BYTES));
      return value;
    }
  },
  VLONG(VLongWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      writeSigned(((VLongWritable) object).get(), Long.BYTES, to);
      return WritableUtils.getVIntSize(((VLongWritable) object).get());
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      VLongWritable value = reused != null ? (VLongWritable) reused : new VLongWritable();
      value.set(readSigned(bytes, start, Long.BYTES));
      return value;
    }
  },
  FLOAT(FloatWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      int bits = Float.floatToIntBits(((FloatWritable) object).get());
      return writeSigned(bits < 0 ? bits ^ Integer.MAX_VALUE : bits, Integer.BYTES, to);
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      FloatWritable value = reused != null ? (FloatWritable) reused : new FloatWritable();
      int bits = (int) readSigned(bytes, start, Integer.BYTES);
      value.set(Float.intBitsToFloat(bits < 0 ? bits ^ Integer.MAX_VALUE : bits));
      return value;
    }
  },
  DOUBLE(DoubleWritable.class) {
    @Override
    public int write(Object object, Bytes to) {
      long bits = Double.doubleToLongBits(((DoubleWritable) object).get());
      return writeSigned(bits < 0 ? bits ^ Long.MAX_VALUE : bits, Long.BYTES, to);
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) {
      DoubleWritable value = reused != null ? (DoubleWritable) reused : new DoubleWritable();
      long bits = readSigned(bytes, start, Long.BYTES);
      value.set(Double.longBitsToDouble(bits < 0 ? bits ^ Long.MAX_VALUE : bits));
      return value;
    }
  };

  private final Class<? extends WritableComparable<?>> type;

  StockField(Class<? extends WritableComparable<?>> type) {
    this.type = type;
  }

  public Class<? extends WritableComparable<?>> type() {
    return type;
  }

  /** Null unless it is exactly one of these classes, and the job serializes it as a Writable. */
  public static StockField of(Class<?> type, Configuration conf) {
    for (StockField field : values()) {
      if (field.type == type) {
        return isWrittenAsWritable(type, conf) ? field : null;
      }
    }
    return null;
  }

  private static boolean isWrittenAsWritable(Class<?> type, Configuration conf) {
    String first = conf.getTrimmedStrings("io.serializations", "")[0];
    return first.equals(WritableSerialization.class.getName())
        || new SerializationFactory(conf).getSerialization(type) instanceof WritableSerialization;
  }

  private static int writeSigned(long number, int width, Bytes to) {
    to.writeNumber(number ^ 1L << 8 * width - 1, width);
    return width;
  }

  private static long readSigned(byte[] bytes, int start, int width) {
    return Bytes.numberAt(bytes, start, width) ^ 1L << 8 * width - 1;
  }
}
