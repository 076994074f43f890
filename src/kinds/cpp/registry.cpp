#include "kinds/cpp/registry.hpp"

#include "base/error.hpp"
#include "base/exception_text.hpp"

namespace quern {
namespace {

using detail::Role;
using detail::UserClass;

/// Filled before `main`, in an order that is the same in every run of an executable.
std::vector<UserClass (*)()>& registered_classes() {
  static std::vector<UserClass (*)()> classes;
  return classes;
}

/// Job records store these names.
const char* name_of(Role role) {
  static constexpr std::array kNames{"reader",      "mapper",   "combiner",
                                     "partitioner", "sort.key", "reducer"};
  return kNames.at(static_cast<std::size_t>(role));
}

}  // namespace

std::string label_of(std::size_t class_number) {
  return formatted("{} {}", class_number, name_of_class(class_number));
}

std::size_t detail::register_class(UserClass (*describe)()) noexcept {
  registered_classes().push_back(describe);
  return registered_classes().size() - 1;
}

std::string name_of_class(std::size_t class_number) {
  return type_name(*registered_classes().at(class_number)().identity);
}

void assign_class(JobSpec::Classes& classes, Role role, std::size_t class_number) {
  classes[name_of(role)] = label_of(class_number);
}

std::optional<UserClass> find_class(const JobSpec& spec, Role role) {
  const auto found = spec.classes.find(name_of(role));
  if (found == spec.classes.end()) return std::nullopt;
  return class_labelled(found->second);
}

UserClass class_labelled(const std::string& label) {
  const auto number = parse_number<std::size_t>(label.substr(0, label.find(' ')));
  if (!number || *number >= registered_classes().size() || label_of(*number) != label) {
    fail("the class {} is not in this executable; link a job's classes in, and do not dlopen them",
         in_quotes(label.substr(label.find(' ') + 1)));
  }
  return registered_classes()[*number]();
}

std::string type_name(const std::type_info& type) {
  return type == typeid(Text) ? "Text" : name_of_type(type);
}

}  // namespace quern
