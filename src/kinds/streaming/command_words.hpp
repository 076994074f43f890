#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quern {

/// Splits a command as Hadoop does: at spaces and at every quote, with no escapes and no empty
/// words.
std::vector<std::string> command_words(std::string_view command);

}  // namespace quern
