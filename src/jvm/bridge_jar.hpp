#pragma once

#include <string_view>

namespace quern {

/// The jar made of java/; empty if this build had no Java. The build writes the definition.
std::string_view bridge_jar();

}  // namespace quern
