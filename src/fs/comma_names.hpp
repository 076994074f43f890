#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace quern {

/// A name that holds a comma falls apart when a list is cut into `pieces` at its commas. This gives
/// the names that `piece` may have been part of, by joining it to a few of its neighbours again.
inline std::vector<std::string> rejoined_at_commas(std::span<const std::string> pieces,
                                                   std::string_view piece) {
  constexpr std::size_t kMostCommas = 4;
  const auto place =
      static_cast<std::size_t>(std::ranges::find(pieces, trimmed(piece), trimmed) - pieces.begin());
  std::vector<std::string> names;
  for (std::size_t commas = 1; commas <= kMostCommas && place < pieces.size(); ++commas) {
    for (std::size_t first = place - std::min(place, commas);
         first <= place && first + commas < pieces.size(); ++first) {
      names.push_back(joined(pieces.subspan(first, commas + 1), ","));
    }
  }
  return names;
}

}  // namespace quern
