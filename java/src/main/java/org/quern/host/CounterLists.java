package org.quern.host;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonValue;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter;

/** Counters as the engine holds them: Hadoop's own by the names that it prints. */
public final class CounterLists {
  private static final Map<String, Enum<?>> BUILT_IN = new HashMap<>();

  private CounterLists() {}

  public static JsonArray write(Counters counters) {
    JsonArray list = Json.array();
    for (CounterGroup group : counters) {
      boolean isBuiltIn = group.getName().matches("org\\.apache\\.hadoop\\.mapreduce\\..*Counter");
      for (Counter counter : group) {
        list.add(Json.object()
            .add("group", isBuiltIn ? group.getDisplayName() : group.getName())
            .add("name", isBuiltIn ? counter.getDisplayName() : counter.getName())
            .add("value", counter.getValue()));
      }
    }
    return list;
  }

  public static void addTo(Counters counters, JsonValue list) {
    for (JsonValue item : list.asArray()) {
      String group = item.asObject().get("group").asString();
      String name = item.asObject().get("name").asString();
      Enum<?> builtIn = builtIn(group + "\n" + name);
      (builtIn != null ? counters.findCounter(builtIn) : counters.findCounter(group, name))
          .increment(item.asObject().get("value").asLong());
    }
  }

  private static synchronized Enum<?> builtIn(String groupAndName) {
    if (BUILT_IN.isEmpty()) {
      for (Enum<?>[] keys : new Enum<?>[][] {TaskCounter.values(), JobCounter.values(),
          FileInputFormatCounter.values(), FileOutputFormatCounter.values()}) {
        Counters names = new Counters();
        String group = names.getGroup(keys[0].getDeclaringClass().getName()).getDisplayName();
        for (Enum<?> key : keys) {
          BUILT_IN.put(group + "\n" + names.findCounter(key).getDisplayName(), key);
        }
      }
    }
    return BUILT_IN.get(groupAndName);
  }
}
