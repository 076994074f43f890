// Adds up the amounts for each city in a table, whose format is csv or parquet.
#include <quern/quern.hpp>
#include <quern/rows.hpp>

using namespace quern;

struct AmountByCity : Mapper<None, Row, Text, Double> {
  void map(None, Row row, Context& context) {
    context.write(row["city"].text(), row["amount"].as_or<Double>(0));
  }
};

struct Total : Reducer<Text, Double, Text, Double> {
  void reduce(Text city, Values amounts, Context& context) {
    Double total = 0;
    for (Double amount : amounts) total += amount;
    context.write(city, total);
  }
};

int main(int argc, char** argv) {
  return run_tool(argc, argv, "FORMAT IN OUT", [](Configuration& conf, Arguments args) {
    if (args.at(0) != "csv" && args.at(0) != "parquet") throw Error("FORMAT is csv or parquet");
    const auto format = args.at(0) == "parquet" ? read_as::parquet : read_as::csv;
    Job(conf, "sales")
        .input(args.at(1))
        .input_format(format({"city", "amount"}))
        .output(args.at(2))
        .mapper<AmountByCity>()
        .reducer<Total>()
        .run();
  });
}
