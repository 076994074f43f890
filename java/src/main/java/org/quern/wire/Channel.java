package org.quern.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Frames to and from the engine; src/jvm/frames.hpp gives their form. Any thread may send. */
public final class Channel {
  public static final int HEADER_SIZE = 5;
  private static final byte MESSAGE = 0;
  private static final byte RECORDS = 1;

  private final DataInputStream in;
  private final OutputStream out;
  private final byte[] header = new byte[HEADER_SIZE];

  public Channel(InputStream in, OutputStream out) {
    this.in = new DataInputStream(in);
    this.out = out;
  }

  public static JsonObject message(String op) {
    return Json.object().add("op", op);
  }

  public static String opOf(JsonObject message) {
    return message.get("op").asString();
  }

  public static JsonArray array(Collection<String> texts) {
    return Json.array(texts.toArray(new String[0]));
  }

  public static List<String> texts(JsonValue array) {
    List<String> texts = new ArrayList<>();
    for (JsonValue text : array.asArray()) {
      texts.add(text.asString());
    }
    return texts;
  }

  public void send(JsonObject message) throws IOException {
    Bytes frame = new Bytes();
    frame.extend(HEADER_SIZE);
    frame.write(message.toString().getBytes(UTF_8));
    send(MESSAGE, frame);
  }

  /** The frame starts with room for its header. */
  public void sendRecords(Bytes frame) throws IOException {
    send(RECORDS, frame);
  }

  private synchronized void send(byte kind, Bytes frame) throws IOException {
    frame.array[0] = kind;
    frame.putNumber(1, frame.size - HEADER_SIZE, Integer.BYTES);
    out.write(frame.array, 0, frame.size);
    out.flush();
  }

  public JsonObject receive() throws IOException {
    Bytes text = new Bytes();
    receive(MESSAGE, text);
    return Json.parse(new String(text.array, 0, text.size, UTF_8)).asObject();
  }

  public void receiveRecords(Bytes into) throws IOException {
    receive(RECORDS, into);
  }

  private void receive(byte kind, Bytes into) throws IOException {
    in.readFully(header);
    if (header[0] != kind) {
      throw new IOException("Quern's engine sent a frame of the wrong kind");
    }
    into.size = 0;
    into.extend((int) Bytes.numberAt(header, 1, Integer.BYTES));
    in.readFully(into.array, 0, into.size);
  }
}
