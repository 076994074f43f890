import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.util.ToolRunner;

/** Jobs whose tasks write static fields that main, or a later job, reads. */
public class Results extends Scenarios {
  static class Tally {
    int count;
  }

  private static boolean converged;
  private static int lastReducer;
  private static int lines;
  private static final Set<String> SEEN = new TreeSet<>();
  private static final Map<String, List<String>> GROUPS = new TreeMap<>();
  static final AtomicLong BYTES = new AtomicLong();
  static final Tally TALLY = new Tally();
  static int[] lengths = new int[2];
  static int documents;
  static int left;
  static int width;
  static Configuration settings;
  static final List<String> SCRATCH = new ArrayList<>();
  static final List<String> LENT = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Results(), arguments));
  }

  public static class Moves extends Reducer<Text, Text, Text, Text> {
    @Override
    public void run(Context context) {
      int reducer = context.getTaskAttemptID().getTaskID().getId();
      lastReducer = reducer;
      if (reducer == 0 && context.getConfiguration().getInt("round", 0) < 2) {
        converged = false;
      }
    }
  }

  public void converges() throws Exception {
    int round = 0;
    do {
      converged = true;
      getConf().setInt("round", ++round);
      output = output.suffix("+");
      Job job = job(Words.class, Moves.class);
      job.setNumReduceTasks(2);
      job.waitForCompletion(true);
    } while (!converged);
    System.out.println(round + " rounds, ended by reducer " + lastReducer);
  }

  public static class Gathers extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text word, Iterable<Text> offsets, Context context) {
      GROUPS.get("all").add(word.toString());
    }
  }

  public static class Measures extends Words {
    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      lines++;
      SEEN.add("task " + context.getTaskAttemptID().getTaskID().getId());
      BYTES.addAndGet(context.getInputSplit().getLength());
      TALLY.count += 2;
      lengths[1]++;
      if (context.getTaskAttemptID().getTaskID().getId() == 1
          && context.getTaskAttemptID().getId() < context.getConfiguration().getInt("fails", 0)) {
        throw new IOException("this attempt must not count");
      }
    }
  }

  public void gathers() throws Exception {
    lines = 10;
    SEEN.add("main");
    GROUPS.put("all", new ArrayList<>());
    Set<String> alias = SEEN;
    job(Measures.class, Gathers.class).waitForCompletion(true);
    System.out.println(
        lines + " " + alias + " " + GROUPS + " " + BYTES + " " + TALLY.count + " " + lengths[1]);
  }

  public static class CountsDocuments extends Words {
    @Override
    protected void setup(Context context) {
      documents++;
    }
  }

  public static class ShowsDocuments extends Reports {
    @Override
    Object report(Context context) {
      return documents;
    }
  }

  public Job jobToJob() throws Exception {
    job(CountsDocuments.class, null).waitForCompletion(true);
    output = output.suffix("2");
    return job(ShowsDocuments.class, null);
  }

  /** Each task counts down its own copy, and prepares fields that main has too. */
  public static class CountsDown extends Reports {
    @Override
    protected void setup(Context context) {
      width = context.getConfiguration().getInt("width", 0);
    }

    @Override
    Object report(Context context) {
      setup(context);
      settings = context.getConfiguration();
      SCRATCH.add("task");
      return --left + " " + width + " " + SCRATCH.size();
    }
  }

  private void countDown() throws Exception {
    left = 5;
    width = 8;
    settings = getConf();
    settings.setInt("width", width + left - 5);
    job(CountsDown.class, null).waitForCompletion(true);
  }

  public void resets() throws Exception {
    countDown();
    left = 1;
    SCRATCH.clear();
    System.out.println(left + " " + width + " " + SCRATCH + " " + settings.get("width"));
  }

  public void readsOn() throws Exception {
    countDown();
    System.out.println(left);
  }

  public static class Lends extends Reports {
    @Override
    Object report(Context context) {
      return Collections.addAll(LENT, context.getConfiguration().getTrimmedStrings("adds"));
    }
  }

  public void lends() throws Exception {
    job(Lends.class, null).waitForCompletion(true);
    System.out.println(LENT);
  }
}
