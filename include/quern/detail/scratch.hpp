#pragma once

#include <forward_list>
#include <quern/types.hpp>
#include <string>
#include <vector>

/// Memory for the text of decoded keys and values.
namespace quern::detail {

/// Holds the text that a decoded view cannot take from the encoded bytes.
using Scratch = std::forward_list<std::string>;

/// The same for a reducer's values. A local variable of `reduce` may outlast the value that it was
/// given, so their text is copied, into memory that is used again unless someone has kept it.
class ValueScratch : public Scratch {
 public:
  void clear() {
    Scratch::clear();
    copies_used_ = 0;
  }

  Text copy_of(std::string_view text) {
    if (copies_used_ == copies_.size()) copies_.emplace_back();
    SharedBytes& copy = copies_[copies_used_++];
    const std::string_view copied = copy.assign(text);
    return TextAccess::make(copied, {copy});
  }

 private:
  std::vector<SharedBytes> copies_;
  std::size_t copies_used_ = 0;
};

inline Text text_of(std::string_view text, Scratch& /*scratch*/) { return TextAccess::make(text); }
inline Text text_of(std::string_view text, ValueScratch& scratch) { return scratch.copy_of(text); }

}  // namespace quern::detail
