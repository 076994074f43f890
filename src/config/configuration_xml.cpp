#include <fcntl.h>

#include <array>
#include <filesystem>
#include <quern/configuration.hpp>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "config/resources.hpp"
#include "config/setting.hpp"
#include "config/xml_reader.hpp"

namespace quern {
namespace {

constexpr int kDeepestInclude = 16;
/// These two limits are for a file together with all that it includes.
constexpr int kMostIncludes = 1000;
constexpr std::size_t kMostXmlBytes = 64 << 20;

struct Property {
  std::string name;
  std::optional<std::string> value;
  bool is_final = false;
};

/// What a settings file shares with the files that it includes.
struct Inclusion {
  std::filesystem::path first_folder;
  bool from_site = false;
  int includes = 0;
  std::size_t bytes = 0;
  std::vector<Property> properties;

  void count_bytes(std::size_t count, const std::string& path) {
    bytes += count;
    if (bytes <= kMostXmlBytes) return;
    fail("{} takes the settings past the limit of {}; ship such data with -files", in_quotes(path),
         human_bytes(kMostXmlBytes));
  }
};

/// Reads a file as Hadoop does: an element counts wherever it stands, and of two the later wins.
class SettingsFile final : public XmlHandler {
 public:
  SettingsFile(std::string path, int depth, Inclusion& inclusion)
      : path_(std::move(path)), depth_(depth), inclusion_(inclusion) {}

  void read() {
    const Descriptor file = Descriptor::open(path_, O_RDONLY);
    std::string content;
    std::array<char, 16 << 10> block;
    while (const std::size_t count = file.read(block)) {
      inclusion_.count_bytes(count, path_);
      content.append(block.data(), count);
    }
    read_xml(content, path_, *this);
    // Entities can make the properties larger than the file.
    if (property_bytes_ > content.size()) {
      inclusion_.count_bytes(property_bytes_ - content.size(), path_);
    }
  }

  void start_element(std::string_view name, const Attributes& attributes) override {
    const auto attribute = [&](std::string_view key) {
      const auto found = attributes.find(key);
      return found == attributes.end() ? std::nullopt : std::optional<std::string>(found->second);
    };
    if (!std::exchange(has_root_, true) && depth_ == 0 && name != "configuration") {
      fail("it must hold a <configuration> element, not {}", in_quotes(name));
    }
    if (unused_depth_ > 0 || (name == "fallback" && missing_include_.empty())) {
      ++unused_depth_;
    } else if (name == "fallback") {
      missing_include_.clear();
    } else if (name == "include") {
      if (const auto href = attribute("href")) include(*href);
    } else if (name == "property") {
      refuse_unused_fields();
      property_ = {std::string(trimmed(attribute("name").value_or(""))), attribute("value"),
                   attribute("final") == "true"};
    } else if (name == "name" || name == "value" || name == "final") {
      text_.clear();
    }
  }

  void add_text(std::string_view text) override {
    if (unused_depth_ == 0) text_ += text;
  }

  void end_element(std::string_view name) override {
    if (unused_depth_ > 0) {
      --unused_depth_;
    } else if (name == "include" && !missing_include_.empty()) {
      fail("it includes {}, which does not exist", in_quotes(missing_include_));
    } else if (name == "name" && !text_.empty()) {
      if (!property_.name.empty() && property_.name != trimmed(text_)) refuse_unused_fields();
      property_.name = trimmed(text_);
    } else if (name == "value" && !text_.empty()) {
      property_.value = text_;
    } else if (name == "final") {
      property_.is_final = text_ == "true";
    } else if (name == "property" && !property_.name.empty()) {
      property_bytes_ += property_.name.size() + property_.value.value_or("").size();
      inclusion_.properties.push_back(std::exchange(property_, {}));
    } else if (name == "property" || name == "configuration") {
      refuse_unused_fields();
    }
  }

 private:
  /// Hadoop drops a value that has no property of its own. A job's author is told of it, but may
  /// have no right to mend the site's files.
  void refuse_unused_fields() const {
    if (inclusion_.from_site || !property_.value) return;
    fail("{} would be lost; each setting needs a <property> with one <name> and its <value>",
         property_.name.empty() ? "a value with no name" : in_quotes(property_.name));
  }

  /// Hadoop looks in its own settings' folder, and then beside the file that it was given.
  [[nodiscard]] std::filesystem::path locate(const std::string& href) const {
    for (const std::string_view start : {"file://localhost/", "file:///", "file:/"}) {
      if (href.starts_with(start)) return uri_unescaped(href.substr(start.size() - 1));
    }
    if (href.find("://") != std::string::npos) {
      fail("it includes {}, but only local files can be included", in_quotes(href));
    }
    const std::filesystem::path site = site_folder().value_or(inclusion_.first_folder);
    for (const std::filesystem::path& folder : {site, inclusion_.first_folder}) {
      if (may_exist(folder / href)) return folder / href;
    }
    return std::filesystem::path(path_).parent_path() / href;
  }

  /// A file that cannot be examined is not missing, and opening it will say what is wrong.
  static bool may_exist(const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::exists(path, error) || error;
  }

  void include(const std::string& href) {
    if (depth_ == kDeepestInclude || ++inclusion_.includes > kMostIncludes) {
      fail("{} is included more than {} deep, or is one of over {} included files", in_quotes(href),
           kDeepestInclude, with_commas(kMostIncludes));
    }
    const std::filesystem::path included = locate(href);
    if (may_exist(included)) {
      SettingsFile(included, depth_ + 1, inclusion_).read();
    } else {
      missing_include_ = included;
    }
  }

  std::string path_;
  int depth_;
  Inclusion& inclusion_;
  Property property_;
  std::string text_;             ///< Since the last of a property's fields began.
  std::string missing_include_;  ///< Until its fallback begins.
  int unused_depth_ = 0;         ///< Inside the fallback of a file that exists.
  std::size_t property_bytes_ = 0;
  bool has_root_ = false;
};

}  // namespace

Configuration Configuration::from_site_files() {
  Configuration conf;
  if (const auto folder = site_folder()) {
    for (const char* part : {"core", "hdfs", "yarn", "mapred"}) {
      const std::string path = formatted("{}/{}-site.xml", *folder, part);
      if (std::filesystem::exists(path)) conf.load_file(path, true);
    }
  }
  return conf;
}

void Configuration::load(const std::string& xml_path) { load_file(xml_path, false); }

void Configuration::load_file(const std::string& xml_path, bool from_site) {
  Inclusion inclusion{std::filesystem::path(xml_path).parent_path(), from_site};
  SettingsFile(xml_path, 0, inclusion).read();
  for (auto& [name, value, is_final] : inclusion.properties) {
    if (const DeclaredSetting* setting = DeclaredSetting::find(name)) name = setting->name;
    if (!value && !entries_.contains(name)) continue;
    Entry& entry = entries_[name];
    if (entry.is_final) continue;
    if (value) entry = {std::move(*value), from_site};
    entry.is_final = is_final;
  }
}

}  // namespace quern
