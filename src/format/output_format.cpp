#include "format/output_format.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "config/class_name.hpp"
#include "config/keys/format.hpp"
#include "format/keyed_folders.hpp"
#include "format/stock_outputs.hpp"

namespace quern {
namespace {

class NullOutput final : public OutputFormat {
 public:
  std::unique_ptr<RecordWriter> open(const Path& /*folder*/, const std::string& /*name*/) override {
    return std::make_unique<Writer>();
  }

 private:
  class Writer final : public RecordWriter {
   public:
    void write(RecordSpan /*records*/) override {}
    void close() override {}
    [[nodiscard]] std::uint64_t bytes_written() const override { return 0; }
  };
};

bool is_lazy_wrapper(std::string_view name) { return stock_class_name(name) == "LazyOutputFormat"; }

std::string unwrapped_name(const Configuration& conf) {
  const std::string name = keys::kOutputFormat.get(conf);
  return is_lazy_wrapper(name) ? keys::kLazyOutputFormat.get(conf) : name;
}

/// Null if there is none.
const StockOutput* find_stock(std::string_view name) {
  const auto* stock = std::ranges::find(kStockOutputs, stock_class_name(name), &StockOutput::name);
  return stock == kStockOutputs.end() ? nullptr : stock;
}

}  // namespace

std::unique_ptr<OutputFormat> make_null_output(const OutputChoices& /*choices*/) {
  return std::make_unique<NullOutput>();
}

bool is_native_output_format(std::string_view name) {
  return is_lazy_wrapper(name) || find_stock(name) != nullptr;
}

bool has_typed_output(const Configuration& conf) {
  const std::string name = unwrapped_name(conf);
  const StockOutput* stock = find_stock(name);
  // Of a Java class, such as SequenceFileAsBinaryOutputFormat, only the name is known.
  return stock != nullptr ? stock->is_typed : name.find("SequenceFile") != std::string::npos;
}

std::unique_ptr<OutputFormat> make_output_format(const Configuration& conf, RecordTypes types,
                                                 const PartTypes& parts,
                                                 FileSystems& file_systems) {
  const std::string name = unwrapped_name(conf);
  const StockOutput* stock = find_stock(name);
  if (stock == nullptr) {
    std::array<std::string, kStockOutputs.size()> known;
    std::ranges::transform(kStockOutputs, known.begin(), &StockOutput::name);
    fail(
        "the output format {} has no native version; Quern has {} and LazyOutputFormat, and -D "
        "{}=true chooses folders by key. To use a Java class, ship its jar with -libjars",
        in_quotes(name), joined(known, ", "), keys::kOutputByKey.name);
  }
  const bool is_wrapped = is_lazy_wrapper(keys::kOutputFormat.get(conf));
  auto files = stock->make({conf, types, parts, file_systems,
                            is_wrapped || stock->is_lazy || keys::kLazyOutput.get(conf)});
  const bool by_key = keys::kOutputByKey.get(conf) && stock->name != "NullOutputFormat";
  return by_key ? make_keyed_folders(std::move(files), types.key) : std::move(files);
}

}  // namespace quern
